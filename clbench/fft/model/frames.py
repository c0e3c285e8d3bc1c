"""The transforms of overlapping frames of some streams, which are read where they lie."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.fft.model.transforms import FourierProblem
from clbench.fft.model.views import View

MOST_TERMS = 64  # of one plain sum of powers, so that its rounding stays small
WINDOW_MARGIN = 16  # zeros on both sides of a window, as many as a vector has lanes
_FULL_POINTS = 2**25  # so many are in the last size class of any family


@dataclass(frozen=True)
class Window:
    digest: str
    weights: NDArray[np.float64] = field(compare=False, repr=False)

    @property
    def size(self) -> int:
        return self.weights.size

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes


def window_of(weights: NDArray[Any]) -> Window:
    own = np.array(weights, np.float64)
    return Window(hashlib.sha256(own.data).hexdigest(), own)


class Framing(NamedTuple):
    """Where the frames lie. Each call gives these, so one build serves streams of any length.

    Frame f of a stream has its samples from `start + f hop` on, and zeros where it overhangs. A
    stream's frames fall into groups, and a group into bundles. A line of the problem is one bundle.
    """

    first: int  # the element of the buffer that is sample 0 of stream 0
    pitch: int  # the elements from one stream to the next
    samples: int  # of each stream
    start: int
    hop: int
    origin: int = 0  # the position of sample 0, as a step sees it
    group: int = 1  # frames
    bundles: int = 1  # in a group
    bundle: int = 1  # frames, of which a group's last bundle may have fewer
    lines: int = 1  # of each stream

    @property
    def arguments(self) -> list[Any]:
        """The first eight go as two vectors, since each argument takes the host time to set."""
        numbers = np.array(self, np.int64)
        return [numbers[:4], numbers[4:8], *numbers[8:]]


_VECTORS, _SCALARS = ("frames_low", "frames_high"), [f"frames_{n}" for n in Framing._fields[8:]]
# Gives the numbers in those vectors their names.
UNPACKED = "const long {};".format(
    ", ".join(
        f"frames_{name} = {_VECTORS[at // 4]}.s{at % 4}"
        for at, name in enumerate(Framing._fields[:8])
    )
)


@dataclass(frozen=True, kw_only=True)
class FramesProblem(FourierProblem):
    """The shape is (lines, points). `src` has one frame's samples, and the stride between them."""

    # With none, each call gives `frames_window`: a weight for each point, between the margins.
    window: Window | None
    # A frame's mean may be taken off first. It is found on the chip, or given in `frames_means`.
    mean: Literal["kept", "found", "given"] = "kept"
    power: bool = False  # the result is the squared magnitude
    doubled: bool = False  # where a bin of a half spectrum stands for its mirror too
    summed: bool = False  # over a bundle. If not, a bundle is one frame
    overhangs: bool = False  # a frame may reach past an end of its stream

    def view(self, buffer: str) -> View | None:
        return self.src if buffer == "src" else super().view(buffer)

    @property
    def least_batch(self) -> int:
        return max(2, _FULL_POINTS // self.points)

    @property
    def parameters(self) -> list[tuple[str, str]]:
        means = [("__global const cplx *", "frames_means")] * (self.mean == "given")
        window = [("__global const real *", "frames_window")] * (self.window is None)
        numbers = [("long4", name) for name in _VECTORS] + [("long", name) for name in _SCALARS]
        return [*numbers, *means, *window, *super().parameters]

    def __str__(self) -> str:
        what = "summed powers" if self.summed else "powers" if self.power else "spectra"
        return (
            f"{what} of frames of {self.src.shape[1]} samples, by {self.transform} of "
            f"{self.points}, {self.precision}, {self.layout}"
        )
