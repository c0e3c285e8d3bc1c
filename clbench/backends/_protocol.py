"""What an FFT library must offer to be measured. `docs/backends.md` says it for plug-ins."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from clbench.opencl._layout import COMPLEX_DTYPES, REAL_DTYPES

Memory = Literal["opencl", "cuda", "host"]


@dataclass(frozen=True)
class Problem:
    """A batch of unscaled transforms. Shapes and axes are the whole array's: axis 0 is the batch.

    In place, real samples live in the complex array: along the last transformed axis, samples
    2j and 2j + 1 are the real and the imaginary part of element j.
    """

    shape: tuple[int, ...]  # in real space
    axes: tuple[int, ...]  # ascending; a real transform halves the last
    transform: str = "c2c"
    direction: str = "forward"  # always forward for r2c and inverse for c2r
    precision: str = "single"
    layout: str = "interleaved"
    in_place: bool = False
    threads: int = 1  # for host libraries
    plan_time_limit: float = math.inf
    tuned: bool = True
    params: Mapping[str, str] = field(default_factory=dict)  # the case's

    @property
    def lengths(self) -> tuple[int, ...]:
        """Of the transformed axes."""
        return tuple(self.shape[axis] for axis in self.axes)

    @property
    def complex_shape(self) -> tuple[int, ...]:
        if self.transform == "c2c":
            return self.shape
        halved = self.axes[-1]
        return tuple(n // 2 + 1 if axis == halved else n for axis, n in enumerate(self.shape))

    @property
    def complex_dtype(self) -> np.dtype[Any]:
        return COMPLEX_DTYPES[self.precision]

    @property
    def real_dtype(self) -> np.dtype[Any]:
        return REAL_DTYPES[self.precision]


@dataclass
class Planned:
    """A plan, bound to its arrays. A backend may return a bare `execute` function instead."""

    # Starts one transform. A host library that allocates its output returns that array.
    execute: Callable[[], Any]
    details: dict[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    destroys_input: bool = False  # though out of place
    # The name, FLOPs and bytes of each kernel, if `execute` returns their events in this order.
    kernels: Sequence[tuple[str, float, float]] = ()
    release: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Backend:
    """One library. Making this object must not import it."""

    name: str
    # (problem, source, target). The arrays are `DeviceArray`s, CuPy arrays or NumPy arrays, as
    # `memory` says, and one and the same in place. Planning may overwrite them.
    plan: Callable[[Problem, Any, Any], Planned | Callable[[], Any]]
    memory: Memory = "opencl"
    layouts: Sequence[str] = ("interleaved",)
    # Why a problem cannot be done, or nothing. Asked before anything is allocated.
    unsupported: Callable[[Problem], str | None] = lambda problem: None
    # The most temporary memory that a plan takes, in bytes. None is one more complex array.
    scratch: Callable[[Problem], int] | None = None
    missing: Callable[[], str] = lambda: ""  # what to install, if the library is absent
    versions: Callable[[], dict[str, str]] = dict
    load: Callable[[], object] = lambda: None  # imports it, so that no plan is charged for that
