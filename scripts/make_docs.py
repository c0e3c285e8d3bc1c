"""Makes every picture and table in the README and docs again, from results/reference/.

    python scripts/make_docs.py [--check]

A table stands between the lines `<!-- begin NAME -->` and `<!-- end NAME -->`, and a picture is
any `img/NAME.png` that a page shows. `--list` prints the names.
"""

import argparse
import contextlib
import io
import os
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import docs_tables as tables

import clbench
from clbench.report.text.markdown import escaped
from clbench.results.frame.columns import RunInfo, rows, run_infos
from clbench.results.frame.row import Row

_BLOCK = re.compile(r"(<!-- begin ([\w-]+) -->\n)(.*?)(<!-- end \2 -->)", re.DOTALL)
_PICTURE = re.compile(r"img/([\w-]+)\.png")
_DEVICES = ("gpu", "xeon")  # of the README
_MACHINES = (
    *_DEVICES,
    "cpu",
)  # the last is an AMD EPYC, on which FFTW and MKL are not at their best
_WORK = {
    "standard": "Standard suite",
    "random": "Random suite",
    "16mib": "Standard suite, 16 MiB",
    "batch1": "Standard suite, batch 1",
}
_CALLED_MIB = {2: "gpu-calls-small", 32: "gpu-calls", 512: "gpu-calls"}
_GPU_ONLY = ("16mib",)
_FRAMES = {
    "spectrogram-real": "Spectrogram, real",
    "spectrogram-iq": "Spectrogram, 16-bit I/Q",
    "welch-real": "Mean of all frames, real",
    "welch-iq": "Mean of all frames, 16-bit I/Q",
}
_DISTRIBUTED = [f"distributed-{ranks}" for ranks in (2, 4, 8, 16)]
_PIPELINES = {
    "convolve": "Circular convolution",
    "filter": "A short real filter",
    "spectrum": "A power spectrum",
}
_HEADLINE_SHAPES = ("1024", "65536", "1048576", "1000", "1009", "1080x1920", "256x256x256")
_ONE_RUNTIME = f"backend!={tables.UNDER_CUDA}"  # whose curves would lie on `builtin`'s
_PLAIN = [_ONE_RUNTIME, *(f"{column}={value}" for column, value in tables.PLAIN.items())]
_SINGLE = [*_PLAIN, "precision=single"]
_LIBRARIES = ("pyvkfft", "cupy", "pyfftw", "mkl", "ducc0")

# Name -> its runs, and the options of `clbench.plot`.
PICTURES: dict[str, tuple[list[str], dict[str, Any]]] = {
    "gpu-vs-cpu": (["gpu-standard", "xeon-standard"], {"where": [*_SINGLE, "ndim=1"]}),
    "winners": (
        ["gpu-standard", "xeon-standard", "gpu-transfer"],
        {"kind": "winners", "where": [_ONE_RUNTIME, "precision=single"]},
    ),
    "gpu-paper": (
        ["gpu-pow2"],
        {"size": "3.4x2.4in", "order": "builtin,cufft", "rename": {"builtin": "Ours"}},
    ),
    "gpu-pow2": (["gpu-pow2"], {"where": _SINGLE}),
    "gpu-data": (["gpu-data"], {"kind": "working-set"}),
    "gpu-roofline": (["gpu-standard"], {"kind": "roofline", "where": _PLAIN}),
    "gpu-speedup": (["gpu-standard"], {"baseline": "vkfft", "where": _PLAIN}),
    "scaling": (_DISTRIBUTED, {}),
    "gpu-transfer": (["gpu-transfer"], {"where": "ndim=1"}),
}


class Reference:
    """The folder of runs, and the text that is made from them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._cases: Callable[[str], list[Row]] = cache(lambda n: rows(clbench.load(self.path(n))))

    def path(self, run: str) -> Path:
        return self._folder / f"{run}.jsonl"

    def blocks(self) -> dict[str, Callable[[], str]]:
        def of(table: Callable[..., str], *runs: str) -> Callable[[], str]:
            return lambda: table(*map(self._cases, runs))

        standard = "gpu-standard", "xeon-standard"
        return {
            "headline": self._headline,
            "gpu-calls": lambda: tables.calls(self._calls()),
            "gpu-cuda": self._under_cuda,
            "gpu-vs-cpu": of(partial(tables.gpu_against_cpu, shapes=_HEADLINE_SHAPES), *standard),
            "gpu-variants": of(tables.variants, "gpu-variants"),
            "gpu-sustained": of(tables.energy, "gpu-sustained"),
            "gpu-ops": of(tables.rates, "gpu-ops"),
            "gpu-portable": lambda: tables.summary({"Portable": self._cases("gpu-portable")}),
            "cpu-avx2": lambda: tables.summary({"Standard suite": self._cases("cpu-avx2")}),
            "gpu-half": of(tables.half, "gpu-half"),
            "gpu-streamed": of(tables.streamed, "gpu-streamed"),
            "pipelines": lambda: tables.pipelines_in_brief(list(map(self._pipelines, _DEVICES))),
            **{f"{d}-frames": partial(self._frames_table, d) for d in ("gpu", "cpu")},
            "gpu-primes": of(tables.by_transform, "gpu-primes"),
            "xeon-16-cores": lambda: tables.summary({"Batch 1": self._cases("xeon-16-cores")}),
            "distributed": of(tables.distributed, *_DISTRIBUTED),
            "gpu-output": self._output,
            "peak": of(tables.peaks, "gpu-peak", "cpu-peak"),
            **{
                f"{device}-dct": of(tables.by_transform, f"{device}-dct")
                for device in ("gpu", "cpu")
            },
            **{
                f"{device}-pipelines": partial(self._pipeline_table, device) for device in _MACHINES
            },
            **{f"{device}-summary": partial(self._summary, device) for device in _MACHINES},
            **{f"{device}-hardware": partial(self._hardware, device) for device in _MACHINES},
        }

    def _runs(self, device: str) -> tables.Runs:
        names = (name for name in _WORK if device == "gpu" or name not in _GPU_ONLY)
        return {_WORK[name]: self._cases(f"{device}-{name}") for name in names}

    def _calls(self) -> tables.Runs:
        runs = _CALLED_MIB.items()
        return {f"{size} MiB": tables.up_to(self._cases(run), size * 2**20) for size, run in runs}

    def _under_cuda(self) -> str:
        runs = {**self._runs("gpu"), **self._pipelines("gpu"), **self._frames("gpu")}
        return tables.under_cuda({k: tables.having(v, precision="single") for k, v in runs.items()})

    def _headline(self) -> str:
        gpu, cpu = ([(w, tables.OURS, c) for w, c in self._runs(d).items()] for d in _DEVICES)
        cuda = "Standard suite, batch 1, CUDA", tables.UNDER_CUDA, self._cases("gpu-batch1")
        calls = [(f"`y = fft(x)`, {size}", tables.OURS, c) for size, c in self._calls().items()]
        return tables.headline([*gpu, cuda, *calls, *cpu])

    def _pipelines(self, device: str) -> tables.Runs:
        return {title: self._cases(f"{device}-{name}") for name, title in _PIPELINES.items()}

    def _pipeline_table(self, device: str) -> str:
        return tables.pipelines(self._pipelines(device))

    def _frames(self, device: str) -> tables.Runs:
        return {title: self._cases(f"{device}-{name}") for name, title in _FRAMES.items()}

    def _frames_table(self, device: str) -> str:
        return tables.pipelines(self._frames(device))

    def _summary(self, device: str) -> str:
        return tables.summary(self._runs(device))

    def _header(self, device: str) -> tuple[RunInfo, dict[str, Any]]:
        (info,) = run_infos(clbench.load(self.path(f"{device}-standard"))).values()
        return info, next(iter(info["devices"].values()))

    def _driver(self, device: str) -> str:
        _, facts = self._header(device)
        return escaped(f"the OpenCL driver {facts['platform']} {facts['driver']}")

    def _hardware(self, device: str) -> str:
        info, facts = self._header(device)
        versions = [f"{name} {v}" for name, v in info["versions"].items() if name in _LIBRARIES]
        model = escaped(f"{facts['name']} ({facts['compute_units']} compute units)")
        software = f"{self._driver(device)}, with {', '.join(versions)}"
        return f"{model} on {software}. Date: {info['date'][:10]}.\n"

    def _output(self) -> str:
        where = [*_SINGLE, "shape=256,1024,4096,16384,65536"]
        with contextlib.redirect_stdout(io.StringIO()) as text:
            clbench.show(self.path("gpu-pow2"), where=where)
        return f"```text\n{text.getvalue()}```\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--root", type=Path, default=Path(__file__).parents[1], help="the checkout")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one is stale")
    parser.add_argument("--list", action="store_true", help="print the names, and do nothing else")
    args = parser.parse_args()
    os.environ["COLUMNS"] = "100"  # the width of the terminal whose table the README shows
    reference = Reference(args.root / "results" / "reference")
    blocks = reference.blocks()
    if args.list:
        print("Tables:", *blocks, "\nPictures:", *PICTURES)
        return 0

    problems = []
    pictures: set[str] = set()

    def refill(match: re.Match[str]) -> str:
        try:
            return match[1] + blocks[match[2]]() + match[4] if match[2] in blocks else match[0]
        except clbench.InputError as error:
            problems.append(f"{match[2]}: {error}")
            return match[0]

    for page in (args.root / "README.md", *sorted(args.root.glob("docs/*.md"))):
        old = page.read_text(encoding="utf-8")
        pictures.update(_PICTURE.findall(old))
        fillable = {match[2] for match in _BLOCK.finditer(old)} & blocks.keys()
        unknown = set(re.findall(r"<!-- begin ([\w-]+) -->", old)) - fillable
        problems += [f"{page.name}: {name} is unknown, or has no end" for name in sorted(unknown)]
        new = _BLOCK.sub(refill, old)
        if new != old and args.check:
            problems.append(f"{page.name} is stale: run scripts/make_docs.py")
        elif new != old:
            page.write_text(new, encoding="utf-8", newline="\n")
            print(f"Wrote {page}")

    for name in sorted(pictures):
        target = args.root / "docs" / "img" / f"{name}.png"
        if name not in PICTURES or (args.check and not target.exists()):
            problems.append(f"the picture {name} is {'missing' if name in PICTURES else 'unknown'}")
        elif not args.check:
            runs, options = PICTURES[name]
            try:
                clbench.plot(*map(reference.path, runs), output=target, **options)
                print(f"Wrote {target}")
            except clbench.InputError as error:
                problems.append(f"the picture {name}: {error}")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
