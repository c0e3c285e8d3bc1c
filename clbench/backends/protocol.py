"""What an FFT library must offer to be measured. `docs/backends.md` says it for plug-ins."""

import contextlib
import importlib.metadata
import importlib.util
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from clbench.fft.model.kinds import TRANSFORMS
from clbench.fft.model.problem import Problem

Memory = Literal["opencl", "cuda", "host"]

BUILTIN = "builtin", "builtin-cuda"  # clbench's own FFT, under each runtime


@dataclass
class Planned:
    """A plan, bound to its arrays."""

    # Starts one transform. A host library that allocates its output returns that array.
    execute: Callable[[], Any]
    details: dict[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    destroys_input: bool = False  # though out of place
    # The name, FLOPs and bytes of each kernel, if `execute` returns their events in this order.
    kernels: Sequence[tuple[str, float, float]] = ()
    release: Callable[[], object] = lambda: None
    late_details: Callable[[], dict[str, Any]] = dict  # those known after the first execution
    # Gives the kernels' events in place of `execute`, which then need not pay for them.
    with_events: Callable[[], Any] | None = None
    # If `execute` returns a new array of the library's: that array as one like `dst`, in C order.
    output: Callable[[Any], Any] | None = None
    scaled: bool = False  # whether it divides its result by the number of points


class Callback(NamedTuple):
    code: str  # CUDA that defines `L` for a load, or `S` for a store
    data: Any  # the CuPy array that it is handed, or None


class Frames(NamedTuple):
    """Of one stream, whose array has a row for each hop. Each row of the result is a mean power."""

    window: Any
    hop: int
    number: int
    group: int  # the frames in a row

    @property
    def samples(self) -> int:
        return (self.number - 1) * self.hop + len(self.window)


class Slab(NamedTuple):
    """A rank's part of an array that is cut along its slowest axis."""

    first: int  # where along that axis it starts
    array: Any  # in NumPy, and in the order of its memory


@dataclass(frozen=True)
class Backend:
    """One library. Making this object must not import it."""

    name: str
    # (problem, src, dst). The arrays are `DeviceArray`s, CuPy arrays or NumPy arrays, as
    # `memory` says, and one and the same in place. Planning may overwrite them. A planar complex
    # array on the host is the pair `(real, imag)`.
    plan: Callable[[Problem, Any, Any], Planned]
    memory: Memory = "opencl"
    layouts: Sequence[str] = ("interleaved",)
    transforms: Sequence[str] = TRANSFORMS  # it is never asked about another, nor given one
    # Why a problem cannot be done, or nothing. Asked before anything is allocated.
    unsupported: Callable[[Problem], str | None] = lambda problem: None
    # The most temporary memory that a plan takes, in bytes. None is one more complex array.
    scratch: Callable[[Problem], int] | None = None
    missing: Callable[[], str] = lambda: ""  # what to install, if the library is absent
    versions: Callable[[], dict[str, str]] = dict
    load: Callable[[], object] = lambda: None  # imports it, so that no plan is charged for that
    # What `--option` may set: each name's values, the default first.
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    is_plugin: bool = False
    by_default: bool = True  # whether it runs when no backend is named
    computes_in: Memory | None = None  # if it takes host arrays to a device by itself
    on_cuda: "Backend | None" = None  # a host library's other self, for NVIDIA's cards
    # Like `plan`, for a library that has its own convolution, spectrum, frames or half precision.
    # Without the first three, its FFT runs between the steps of `benchmarks/pipelines`.
    convolve: Callable[[Problem, Any, str, Any, Any], Planned] | None = None  # filter, mode
    spectrum: Callable[[Problem, Any, Any, Any], Planned] | None = None  # the window or None
    frames: Callable[[Problem, Frames, Any, Any], Planned] | None = None
    half: Callable[[Problem, Any, Any], Planned] | None = None  # a complex number is a last axis
    # Like `plan`, with a `load` or a `store` callback, or both.
    with_callbacks: Callable[[Problem, Any, Any, Mapping[str, Callback]], Planned] | None = None
    # (problem, hop, src, dst), where the signals of `src` start `hop` samples apart.
    overlapping: Callable[[Problem, int, Any, Any], Planned] | None = None
    # (problem, communicator, a function like `numpy.empty`), for a library that spreads a transform
    # over ranks by itself. It gives its input and output too, with the spectrum transposed.
    distributed: Callable[[Problem, Any, Any], tuple[Planned, Slab, Slab]] | None = None

    def option(self, name: str, problem: Problem) -> str:
        return problem.params.get(f"{self.name}.{name}", self.options[name][0])


@cache
def has_module(name: str) -> bool:
    """Without importing it."""
    return importlib.util.find_spec(name) is not None


def versions_of(module: str, *distributions: str) -> dict[str, str]:
    """`{module: version}`, from the first of the distributions that is installed."""
    for distribution in distributions or (module,):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            return {module: importlib.metadata.version(distribution)}
    return {}
