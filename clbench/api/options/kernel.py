"""The options of `kernel`, and the cases that they make."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clbench.api.options import values as values_module
from clbench.api.options.option import Section
from clbench.api.options.shared import CASES, MethodOptions, MpiOptions, SizeOptions, sizes_option
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.base.user_source import define_lines, read_sources
from clbench.results.case import Case
from clbench.sweep.job import Job
from clbench.sweep.limits import check_case_count
from clbench.sweep.sizes import parse_sizes

if TYPE_CHECKING:
    from clbench.benchmarks.kernel.argument import Argument
    from clbench.benchmarks.kernel.spec import KernelSpec

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(\*/|\Z)", re.DOTALL)
_KERNEL = re.compile(r"\b(?:__)?kernel\b[^;{}]{0,400}?\bvoid\s+(\w+)\s*\(")
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
_PRECISE = re.compile(r"real|cplx|CPLX_|CLBENCH_(SINGLE|DOUBLE)|complex|interleaved|planar|blocked")
_EXAMPLE_ARGUMENTS = ("out:complex", "in:complex", "in:complex", "real=0.5", "ulong=n")
_SECTION = Section(
    0,
    "the kernel",
    "Arithmetic may use n (the elements in the size), n0 n1 n2 (its axes), l l0 l1 l2 (the "
    "local size), real_bytes, the defines, and ceil floor log2 max min roundup sqrt.",
)


def _local_size(text: str) -> tuple[str, ...]:
    if text.lower() == "auto":
        return ("",)
    return tuple("x".join(map(str, shape)) for shape in parse_sizes(text))


@dataclass(frozen=True, kw_only=True)
class KernelOptions(MpiOptions, MethodOptions, SizeOptions):
    command = "kernel"
    default_sizes = "2^22"

    files: tuple[Path, ...] = _SECTION.repeated(
        Path, (), "FILE.cl", "none: an example", nargs="*", positional=True
    )
    name: str | None = _SECTION.value(str, None, "NAME", "the kernel to run, if there are several")
    arg: tuple[str, ...] | None = _SECTION.repeated(
        str,
        None,
        "ARG",
        "one for each argument, in order: a scalar like uint=n or real=0.5, or a buffer "
        "in|out|inout|local:TYPE[:SHAPE][=FILE.npy|zeros] like in:complex or local:float:l; "
        "types are OpenCL's, real, complex, or the name of a layout",
    )
    global_size: str | None = _SECTION.value(
        str, None, "ARITHMETIC,...", "default: n", flags=("--global",)
    )
    flops: str | None = _SECTION.value(str, None, "ARITHMETIC", "of one launch, like 8*n")
    bytes: str | None = _SECTION.value(str, None, "ARITHMETIC", "default: the sum of the buffers")
    check: tuple[str, ...] | None = _SECTION.repeated(
        str,
        None,
        "FILE.npy|FILE.py:FUNCTION|numpy.FUNCTION",
        "the right output: a function, or a file for each output",
    )
    no_prelude: bool = _SECTION.switch("define no real, cplx or CPLX_")
    sizes: tuple[str, ...] | None = sizes_option(default_sizes)
    local: tuple[tuple[str, ...], ...] | None = CASES.values(
        _local_size,
        None,
        "auto|SIZE,...",
        "like 64,256 or 32..512 or 16x16,32x8; default: auto, the driver's choice",
    )
    define: tuple[str, ...] | None = CASES.repeated(
        str, None, "NAME[=VALUE,...]", "values are swept", flags=("-D",)
    )
    precision: tuple[str, ...] = CASES.choices(values_module.PRECISIONS)
    layout: tuple[str, ...] = CASES.choices(values_module.LAYOUTS)

    def job(self) -> Job:
        return _job(self if self.files else _example(self))


def _job(options: KernelOptions) -> Job:
    from clbench.benchmarks.kernel.spec import LOCAL, resolve

    spec = _spec(options)
    name = options.name or _only_kernel(spec.source)
    follows_layout = "CPLX_" in spec.source or any(a.type == "complex" for a in spec.arguments)
    local_sizes = dict.fromkeys(size for sizes in options.local or [("",)] for size in sizes)
    params = [[(LOCAL, size) for size in local_sizes], *_defines(options.define or ())]
    _check_used(options, spec, [choices[0][0] for choices in params[1:]])
    layouts = options.layout if follows_layout else ("",)
    axes: list[Sequence[Any]] = [_shapes(options, spec), options.precision, layouts, *params]
    check_case_count(math.prod(map(len, axes)), "the options")
    cases = [
        Case(
            "kernel",
            name,
            "user",
            shape,
            batch=1,
            precision=precision,
            layout=layout,
            params=tuple(pair for pair in chosen if pair != (LOCAL, "")),
        )
        for shape, precision, layout, *chosen in product(*axes)
    ]
    for case in cases:
        resolve(spec, case)
    extra = {"kernel": spec, "kernel_digest": _digest(spec)}
    check = {"user": Path(spec.function.home)} if spec.function else {}
    return Job(lambda info: cases, options.settings(extra=extra), code=check)


def _check_used(options: KernelOptions, spec: KernelSpec, defines: Sequence[str]) -> None:
    """A sweep over something that the kernel never mentions would time one kernel many times."""
    texts = [spec.source, spec.global_size, spec.flops, spec.bytes]
    texts += [f"{argument.type} {argument.arithmetic}" for argument in spec.arguments]
    texts += [text.partition("=")[2] for text in options.define or ()]
    words = " ".join(texts)
    for name in defines:
        if name not in words and "##" not in words:  # which could paste the name together
            raise InputError(f"-D {name} would have no effect: the kernel never uses that name")
    if "precision" in options.given and not _PRECISE.search(words):
        raise InputError("--precision would have no effect: the kernel has no real or cplx")


def _example(options: KernelOptions) -> KernelOptions:
    from clbench.opencl.devices.templates import kernel_dir

    if options.arg or options.name or options.check or options.global_size:
        raise InputError("no kernel was given: add its .cl file")
    source = kernel_dir() / "user" / "cross_spectrum.cl"
    say(f"No file was given, so this runs the example {source}")
    return replace(
        options,
        files=(source,),
        arg=_EXAMPLE_ARGUMENTS,
        global_size="roundup(ceil(n/STEPS),l)",
        flops=options.flops or "8*n",
        check=(str(source.with_suffix(".py")),),
        local=options.local or (("64",), ("256",)),
        define=options.define or ("STEPS=1,4",),
    )


def _spec(options: KernelOptions) -> KernelSpec:
    from clbench.benchmarks.kernel.argument import read_npy
    from clbench.benchmarks.kernel.reference import parse_function
    from clbench.benchmarks.kernel.spec import KernelSpec

    source = read_sources(options.files)
    arguments = tuple(map(_argument, options.arg or ()))
    checks, outputs = options.check or (), sum(argument.is_output for argument in arguments)
    files = [Path(check) for check in checks if check.lower().endswith(".npy")]
    if checks and not outputs:
        raise InputError("--check has nothing to check: add an out or inout buffer")
    if checks and (len(files), len(checks)) not in ((0, 1), (outputs, outputs)):
        raise InputError(
            f"--check takes one function, or one .npy file for each of the {outputs} outputs"
        )
    return KernelSpec(
        source,
        arguments,
        global_size=options.global_size or "n",
        flops=options.flops or "",
        bytes=options.bytes or "",
        prelude=not options.no_prelude,
        function=parse_function(checks[0]) if checks and not files else None,
        expected=tuple(map(read_npy, files)),
    )


def _argument(text: str) -> Argument:
    from clbench.benchmarks.kernel.argument import parse_argument

    try:
        return parse_argument(text)
    except InputError as error:
        raise InputError(f"--arg {text[:200]}: {error}") from None


def _shapes(options: KernelOptions, spec: KernelSpec) -> list[tuple[int, ...]]:
    """Without `--sizes`, the first file that has no shape of its own gives the size."""
    if not options.has_sizes:
        for argument in spec.arguments:
            if argument.data is not None and not argument.arithmetic:
                return [
                    argument.data.shape if 0 < argument.data.ndim < 4 else (argument.data.size,)
                ]
    return options.shapes()


def _only_kernel(source: str) -> str:
    names = list(dict.fromkeys(_KERNEL.findall(_ATTRIBUTE.sub(" ", _COMMENT.sub(" ", source)))))
    if len(names) != 1:
        found = f"the kernels {', '.join(names)}" if names else "no `__kernel void` function"
        raise InputError(f"the source has {found}: choose one with --name")
    return str(names[0])


def _defines(texts: Sequence[str]) -> list[list[tuple[str, str]]]:
    """For each name, its `(name, value)` choices. A comma inside brackets splits nothing."""
    values: dict[str, dict[str, None]] = {}
    for text in texts:
        name, equals, listed = (part.strip() for part in text.partition("="))
        if name == "local":
            raise InputError("-D local: that is a keyword of OpenCL C; for the size, use --local")
        depth, start = 0, 0
        for at, character in enumerate(listed := (listed if equals else "1") + ","):
            depth += (character in "([{") - (character in ")]}")
            if character == "," and depth == 0:
                values.setdefault(name, {})[listed[start:at].strip()] = None
                start = at + 1
        if start != len(listed):
            raise InputError(f"-D {text}: its brackets do not match")
        for value in values[name]:
            define_lines({name: value})
    return [[(name, value) for value in choices] for name, choices in values.items()]


def _digest(spec: KernelSpec) -> str:
    """Kept in the result file, so that `--resume` cannot mix in an edited kernel."""
    forms = [(a.role, a.type, a.arithmetic, a.zeros) for a in spec.arguments]
    digest = hashlib.sha256(repr((spec.source, forms, spec.global_size, spec.prelude)).encode())
    digest.update(repr((spec.flops, spec.bytes)).encode())
    for data in (*(argument.data for argument in spec.arguments), *spec.expected):
        if data is not None:
            digest.update(data.tobytes())
    return digest.hexdigest()[:16]
