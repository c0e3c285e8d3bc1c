"""What a family must know of a pass over frames: how they are read, and that a line has a mean.

The kernel's numbers `frames_...` are the fields of `Framing`. In a pass that sums, `frame` counts
the frames of a bundle.
"""

from dataclasses import dataclass

from clbench.fft.model.frames import UNPACKED
from clbench.fft.model.operations.operation import AccessSite, LineOperation
from clbench.fft.model.operations.stored import Stored


@dataclass(frozen=True)
class Framed(Stored):
    """A signal is a frame of a stream. A step sees the stream's number, and a position in it."""

    summed: bool = False
    overhangs: bool = False

    def place(self, site: AccessSite) -> str:
        number, is_there = "own", "true"
        if self.summed:
            within = "(count)(own % (ucount)frames_bundles) * (count)frames_bundle + frame"
            # A short bundle repeats its last frame with no weight, so that no load needs a branch.
            last = f"least({within}, (count)frames_group - 1)"
            number = f"(own / (ucount)frames_bundles * frames_group + {last})"
            is_there = f"{within} < (count)frames_group"
        size, lanes = self.positions.stored, max(1, site.lanes)
        from_at, left = "0", f"{size}"
        if self.overhangs:
            from_at = f"begin >= 0 ? 0 : -begin < {size} ? -begin : {size}"
            left = "frames_samples - begin"
        if lanes > 1:
            left = f"is_there ? {left} : 0"
        inside = "low < high" if self.overhangs or lanes > 1 else f"(ucount)at < {size}"
        return f"""\
{UNPACKED}
const ucount stream = (ucount)signal / (ucount)frames_lines;
const ucount own = (ucount)signal - stream * (ucount)frames_lines;
const long begin = frames_start + {number} * frames_hop, sample = begin + at;
const long i = frames_first + stream * frames_pitch + sample * {self.positions.stride};
const bool is_there = {is_there};
// The positions of the frame that the stream has.
const long left = {left};
const count from_at = {from_at}, to_at = left >= {size} ? {size} : left > 0 ? left : 0;
const count low = -least(at - from_at, 0), high = least({lanes}, to_at - at);
const bool inside = {inside};"""

    def _stepped(self, z: str, lane: str) -> str:
        place = f"with_steps, stream, frames_origin + sample + {lane}"
        stepped = self.step.step.call(z, place) if self.step else z
        return f"(real)is_there * {stepped}" if self.summed else stepped

    def _all_stepped(self, z: str) -> str:
        return f"load_steps(ALL_BUFFERS, {z}, stream, frames_origin + sample)" if self.step else z


@dataclass(frozen=True)
class Mean(LineOperation):
    """Before the transform, the family sums a line's points, and puts their mean in `spare[0]`."""

    samples: int  # the rest of the line is padding
    packed: bool  # the parts of a point are two samples of one real frame

    @property
    def spares(self) -> int:
        return 1

    def of(self, total: str) -> str:
        both = f"POINT({total}.x + {total}.y, {total}.x + {total}.y)" if self.packed else total
        return f"POINT(({both}).x / R({self.samples}.0), ({both}).y / R({self.samples}.0))"
