"""The options of `kernel`, and the cases that they make."""

from __future__ import annotations

import hashlib
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clbench.api.options import values
from clbench.api.options.option import Section
from clbench.api.options.shared import CASES, MpiOptions, SizeOptions
from clbench.api.options.values import Setting
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.base.user_source import define_lines, read_sources
from clbench.sweep.request import SweepRequest, cases_of, each, each_param
from clbench.sweep.sizes import Shape, Size, parse_sizes, shape_text

if TYPE_CHECKING:
    from clbench.benchmarks.kernel.spec import KernelSpec

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(\*/|\Z)", re.DOTALL)
_KERNEL = re.compile(r"\b(?:__)?kernel\b[^;{}]{0,400}?\bvoid\s+(\w+)\s*\(")
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
_PRECISE = re.compile(r"(?i)real|cplx|CLBENCH_(SINGLE|DOUBLE)|complex|interleaved|planar|blocked")
_SECTION = Section(
    0,
    "the kernel",
    "Arithmetic may use n (the elements in the size), n0 n1 n2 (its axes), l l0 l1 l2 (the "
    "local size), real_bytes, the defines, and ceil floor log2 max min roundup sqrt.",
)


def _local_sizes(value: Any) -> list[Shape | None]:
    return [None] if values.is_auto(value) else [*parse_sizes(values.size(value))]


def _defines(value: Any) -> list[Setting]:
    """From a name and its values, or from text, where a comma inside brackets splits nothing."""
    if isinstance(value, str):
        name, equals, listed = (part.strip() for part in value.partition("="))
        choices, depth = [""], 0
        for character in listed if equals else "1":
            depth += (character in "([{") - (character in ")]}")
            if character == "," and depth == 0:
                choices.append("")
            else:
                choices[-1] += character
        if depth:
            raise InputError("its brackets do not match")
    else:
        name, choices = values.named(value)
    if name == "local":
        raise InputError("local is a keyword of OpenCL C; for the size, use --local")
    found = [(name, str(int(one) if isinstance(one, bool) else one).strip()) for one in choices]
    for pair in found:
        define_lines(dict([pair]))
    return found


class KernelOptions(MpiOptions, SizeOptions):
    command = "kernel"

    files: tuple[Path, ...] = _SECTION.repeated(
        Path, (), "FILE.cl", "none: an example", nargs="*", positional=True
    )
    name: str = _SECTION.value(values.text, "", "NAME", "the kernel to run, if there are several")
    arg: tuple[str, ...] = _SECTION.repeated(
        values.text,
        (),
        "ARG",
        "one for each argument, in order: a scalar like uint=n or real=0.5, or a buffer "
        "in|out|inout|local:TYPE[:SHAPE][=FILE.npy|zeros] like in:complex or local:float:l; "
        "types are OpenCL's, real, complex, or the name of a layout",
    )
    global_size: str = _SECTION.value(values.text, "n", "ARITHMETIC,...", "", flags=("--global",))
    flops: str = _SECTION.value(values.text, "", "ARITHMETIC", "of one launch, like 8*n")
    bytes: str = _SECTION.value(values.text, "", "ARITHMETIC", "default: the sum of the buffers")
    check: tuple[str, ...] = _SECTION.repeated(
        values.text,
        (),
        "FILE.npy|FILE.py:FUNCTION|numpy.FUNCTION",
        "the right output: a function, or a file for each output",
    )
    no_prelude: bool = _SECTION.switch("define no real, cplx or CPLX_")
    sizes: tuple[Size, ...] = ("2^22",)
    local: tuple[Shape | None, ...] = CASES.values(
        _local_sizes,
        (None,),
        "auto|SIZE,...",
        "like 64,256 or 32..512 or 16x16,32x8; auto is the driver's choice",
    )
    define: tuple[Setting, ...] = CASES.repeated(
        _defines, (), "NAME[=VALUE,...]", "values are swept", flags=("-D",)
    )
    precision: tuple[str, ...] = CASES.choices(values.PRECISIONS)
    layout: tuple[str, ...] = CASES.choices(values.LAYOUTS)

    def request(self) -> SweepRequest:
        from clbench.benchmarks.kernel.spec import LOCAL, resolve

        if not self.files:
            return self._example().request()
        spec = self._spec()
        self._check_used(spec)
        follows_layout = "CPLX_" in spec.source or any(a.type == "complex" for a in spec.arguments)
        lists = [
            [{"operation": self.name or _only_kernel(spec.source), "backend": "user", "batch": 1}],
            each("shape", self._shapes(spec)),
            each("precision", self.precision),
            each("layout", self.layout if follows_layout else [""]),
            each_param(LOCAL, [size and shape_text(size) for size in self.local]),
        ]
        for name in dict(self.define):
            lists.append(each_param(name, [value for at, value in self.define if at == name]))
        cases = list(cases_of(*lists, benchmark="kernel"))
        for case in cases:
            resolve(spec, case)
        settings = self.settings(extra={"kernel": spec, "kernel_digest": _digest(spec)})
        check = {"user": Path(spec.function.home)} if spec.function else {}
        return SweepRequest(lambda info: cases, settings, code=check)

    def _example(self) -> KernelOptions:
        from clbench.opencl.devices.templates import kernel_dir

        if {"arg", "name", "check", "global_size"}.intersection(self.given):
            raise InputError("no kernel was given: add its .cl file")
        source = kernel_dir() / "user" / "cross_spectrum.cl"
        say(f"No file was given, so this runs the example {source}")
        return replace(
            self,
            files=(source,),
            arg=("out:complex", "in:complex", "in:complex", "real=0.5", "ulong=n"),
            global_size="roundup(ceil(n/STEPS),l)",
            flops=self.flops or "8*n",
            check=(str(source.with_suffix(".py")),),
            local=self.local if "local" in self.given else ((64,), (256,)),
            define=self.define or (("STEPS", "1"), ("STEPS", "4")),
        )

    def _spec(self) -> KernelSpec:
        from clbench.benchmarks.kernel.argument import parse_argument, read_npy
        from clbench.benchmarks.kernel.reference import parse_function
        from clbench.benchmarks.kernel.spec import KernelSpec

        source, arguments = read_sources(self.files), []
        for text in self.arg:
            try:
                arguments.append(parse_argument(text))
            except InputError as error:
                raise InputError(f"--arg {text[:200]}: {error}") from None
        outputs = sum(argument.is_output for argument in arguments)
        files = [Path(check) for check in self.check if check.lower().endswith(".npy")]
        if self.check and not outputs:
            raise InputError("--check has nothing to check: add an out or inout buffer")
        if self.check and (len(files), len(self.check)) not in ((0, 1), (outputs, outputs)):
            raise InputError(
                f"--check takes one function, or one .npy file for each of the {outputs} outputs"
            )
        return KernelSpec(
            source,
            tuple(arguments),
            global_size=self.global_size,
            flops=self.flops,
            bytes=self.bytes,
            prelude=not self.no_prelude,
            function=parse_function(self.check[0]) if self.check and not files else None,
            expected=tuple(map(read_npy, files)),
        )

    def _check_used(self, spec: KernelSpec) -> None:
        """A sweep over what the kernel never mentions would time one kernel many times."""
        texts = [spec.source, spec.global_size, spec.flops, spec.bytes, *self.arg]
        words = " ".join([*texts, *(value for _, value in self.define)])
        for name, _ in self.define:
            if name not in words and "##" not in words:  # which could paste the name together
                raise InputError(f"-D {name} would have no effect: the kernel never uses that name")
        if "precision" in self.given and not _PRECISE.search(words):
            raise InputError("--precision would have no effect: the kernel has no real or cplx")

    def _shapes(self, spec: KernelSpec) -> list[Shape]:
        """Without `--sizes`, the first file that has no shape of its own gives the size."""
        for argument in () if self.has_sizes else spec.arguments:
            if (data := argument.data) is not None and not argument.arithmetic:
                return [data.shape if 0 < data.ndim < 4 else (data.size,)]
        return self.shapes()


def _only_kernel(source: str) -> str:
    names = list(dict.fromkeys(_KERNEL.findall(_ATTRIBUTE.sub(" ", _COMMENT.sub(" ", source)))))
    if len(names) != 1:
        found = f"the kernels {', '.join(names)}" if names else "no `__kernel void` function"
        raise InputError(f"the source has {found}: choose one with --name")
    return str(names[0])


def _digest(spec: KernelSpec) -> str:
    """Kept in the result file, so that `--resume` cannot mix in an edited kernel."""
    forms = [(a.role, a.type, a.arithmetic, a.zeros) for a in spec.arguments]
    digest = hashlib.sha256(repr((spec.source, forms, spec.global_size, spec.prelude)).encode())
    digest.update(repr((spec.flops, spec.bytes)).encode())
    for data in (*(argument.data for argument in spec.arguments), *spec.expected):
        if data is not None:
            digest.update(data.tobytes())
    return digest.hexdigest()[:16]
