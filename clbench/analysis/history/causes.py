"""What besides the code may have changed a backend's speed from one run to the next."""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import NamedTuple

from clbench.analysis.differences import setup_of
from clbench.analysis.history.timeline import Line
from clbench.results.frame.columns import RunInfo
from clbench.results.frame.row import Row

# The facts of `setup_of` that are neither of the machine's state nor versions of libraries.
_HARDWARE = ("device", "processor", "host", "compute units")
_DRIVER = ("driver", "platform", "OpenCL version")
_METHOD = ("method version", "working set", "tolerance", "load")
_CAUSES = ("machine", "driver", "library", "method")  # the weightiest first
# A library that only these backends use. A plug-in may use any.
_USERS = {
    "pyvkfft": ("vkfft",),
    "cupy": ("cufft", "cupy", "builtin-cuda"),
    "cuda-bindings": ("builtin-cuda",),
    "torch": ("torch",),
    "clfft": ("clfft",),
    "pyfftw": ("fftw",),
    "mkl": ("mkl",),
    "ducc0": ("ducc",),
    "scipy": ("scipy",),
    "numpy": ("scipy", "numpy"),
}
_OURS = {"builtin", *(backend for users in _USERS.values() for backend in users)}
# A fact that changes more often, as a batch job's cores do, explains nothing that lasts.
_MOST_CHANGES, _MOST_SHARE = 3, 0.25


class Difference(NamedTuple):
    cause: str
    title: str
    old: object
    new: object

    @property
    def is_hardware(self) -> bool:
        return self.title in _HARDWARE

    def __str__(self) -> str:
        return f"{self.title}: {self.old} -> {self.new}"


def setup_changes(line: Line, infos: Mapping[str, RunInfo]) -> dict[int, list[Difference]]:
    """By the run in which they first show, with the weightiest first."""
    setups = {run: setup_of(line.row_in(run), infos) for run in line.runs}
    found: dict[int, list[Difference]] = {}
    for (_, old), (run, new) in pairwise(setups.items()):
        row = line.row_in(run)
        for title in old:
            if old[title] != new.get(title, old[title]):
                cause = _cause(title, infos.get(row.run, {}).get("versions", ()))
                if _bears_on(row, title, cause):
                    found.setdefault(run, []).append(
                        Difference(cause, title, old[title], new[title])
                    )
    counts = Counter(one.title for own in found.values() for one in own)
    most = max(_MOST_CHANGES, _MOST_SHARE * len(setups))
    rare = {run: [one for one in own if counts[one.title] <= most] for run, own in found.items()}
    return {
        run: sorted(own, key=lambda one: (not one.is_hardware, _CAUSES.index(one.cause)))
        for run, own in rare.items()
        if own
    }


def _cause(title: str, libraries: Collection[str]) -> str:
    if title in libraries:
        return "library"
    return "driver" if title in _DRIVER else "method" if title in _METHOD else "machine"


def _bears_on(row: Row, title: str, cause: str) -> bool:
    is_ours = row.backend in _OURS
    if cause == "driver" or title == "pyopencl":
        return row.timer != "host" or row.backend == "builtin" or not is_ours
    return not is_ours or row.backend in _USERS.get(title, (row.backend,))
