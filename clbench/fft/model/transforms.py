"""The built-in FFT's problems that are transforms. Their types are the keys of the solvers."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from clbench.fft.model.kinds import DIRECTIONS, KINDS
from clbench.fft.model.operations.step import StepCode
from clbench.fft.model.problem import Geometry
from clbench.fft.model.views import View, plain


@dataclass(frozen=True, kw_only=True)
class Transform(Geometry):
    src: View
    dst: View
    gain: float = 1.0  # the result is multiplied by it

    @cached_property
    def key(self) -> str:
        """It stands for the problem in the cache, where a string is the quickest to find."""
        return repr(self)

    def view(self, buffer: str) -> View | None:
        """That of `src` or `dst`. None if it is the plain array, which passes take as it lies."""
        view = self.src if buffer == "src" else self.dst
        return None if view.is_like(plain(*self.array(buffer), self.layout)) else view

    @cached_property
    def is_plain(self) -> bool:
        return not (self.view("src") or self.view("dst"))

    @property
    def steps(self) -> list[StepCode]:
        return [view.step for view in (self.src, self.dst) if view.step]

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """The type and the name of each kernel argument whose value the caller gives."""
        return [parameter for step in self.steps for parameter in step.in_kernel]

    @property
    def batch(self) -> int:
        return math.prod(self.shape[: self.batch_axes])

    @property
    def least_batch(self) -> int:
        """A smaller batch takes the kernels of this one."""
        return 1

    @property
    def batch_axes(self) -> int:
        """The leading axes that kernels take as one argument. Those of a view do not merge."""
        return min(self.axes) if self.is_plain else min(1, *self.axes)

    def with_batch(self, batch: int) -> Self:
        """With those axes as one."""
        lead = self.batch_axes

        def merged(view: View) -> View:
            if self.is_plain:
                dense = plain((batch, *view.shape[lead:]), view.dtype, view.layout)
                return dense._replace(shifted=view.shifted)
            return (view if lead else view.with_unit_axis()).with_batch(batch)

        shape, axes = (batch, *self.shape[lead:]), tuple(axis - lead + 1 for axis in self.axes)
        return replace(self, shape=shape, axes=axes, src=merged(self.src), dst=merged(self.dst))

    def bare(self) -> "Transform":
        """Between plain arrays, and unscaled."""
        return transform_of(self)

    @cached_property
    def overwriting(self) -> Self | None:
        """The same in place, if the result can take just the place of the input."""
        fits = self.is_plain and self.src.is_like(self.dst)
        return replace(self, in_place=True) if fits else None


@dataclass(frozen=True, kw_only=True)
class FourierProblem(Transform):
    conjugated: bool = False  # the spectrum of a real transform is, as for `hfft` and `ihfft`


@dataclass(frozen=True, kw_only=True)
class TrigonometricProblem(Transform):
    """Always forward, since the inverse of each type is another type."""

    orthogonal: bool = False  # the samples on an axis of symmetry are weighted, as in SciPy


def transform_of(asked: Geometry, gain: float = 1.0, orthogonal: bool = False) -> Transform:
    """Between plain arrays. A real transform in the other direction has a conjugated spectrum."""
    kind, name, direction = KINDS[asked.transform], asked.transform, DIRECTIONS[asked.inverse]
    src, dst = (plain(*asked.array(buffer), asked.layout) for buffer in ("src", "dst"))
    same: dict[str, Any] = {"shape": asked.shape, "axes": asked.axes, "precision": asked.precision}
    same |= {"in_place": asked.in_place, "src": src, "dst": dst, "gain": gain}
    if kind.type:
        name = kind.inverse if asked.inverse else name
        return TrigonometricProblem(transform=name, orthogonal=orthogonal, **same)
    same |= {"layout": asked.layout, "conjugated": direction != asked.direction}
    return FourierProblem(transform=name, direction=direction, **same)
