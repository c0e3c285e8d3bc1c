"""The mean power of groups of frames.

The transform's own pass sums bundles of frames, and a small kernel then adds up the bundles. Every
sum has a fixed order and few terms, so it is the same each time, and its error does not pile up.
"""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clbench.base.integers import ceil_div
from clbench.fft.model.frames import MOST_TERMS
from clbench.fft.model.operations.step import StepCode
from clbench.fft.runtime.frames.check import check_sums
from clbench.fft.runtime.frames.transforms import Streams, Transforms
from clbench.fft.runtime.self_check import is_wanted
from clbench.opencl.arrays.array import DeviceArray, pooled, upload
from clbench.opencl.devices.launch import Launch, fitted_kernel
from clbench.opencl.devices.templates import render

_UNIT_POINTS = 2**16  # in the lines that keep a compute unit busy; only frames beyond make bundles
_SUMMED_POINTS = 2**24  # in the lines of one launch, which bounds the memory for their sums
_WAYS = 8  # the sums that a work-item keeps
_LONGEST_PIECE = _WAYS * MOST_TERMS  # bundles
_CHECKED_SUMS = 2**19  # of a stream in the self-check, unless one row is longer


@dataclass
class OpenGroup:
    """The frames of a group that has not ended. Until there is one, `sums` holds nothing."""

    sums: DeviceArray
    frames: int = 0


class Averages:
    nbytes = 0

    def __init__(
        self,
        transforms: Transforms,
        is_half: bool = False,
        step: StepCode | None = None,
        arguments: Sequence[Any] = (),
    ) -> None:
        """`transforms` gives powers. The means are stored through `step`, with its `arguments`."""
        self._transforms, self._arguments, self._lock = transforms, arguments, threading.Lock()
        self._device, self._problem = transforms.device, transforms.problem
        self._bins = self._problem.dst.shape[1]
        target = transforms.launcher(1).blueprint.target
        self._longest_bundle = MOST_TERMS if self._problem.summed and not target.short_loops else 1
        how = {"precision": self._problem.precision, "ways": _WAYS, "is_half": is_half}

        def source(group: int) -> str:
            return render(
                "fft/frames/add_bundles.cl",
                self._device.dialect,
                group=group,
                steps=[step] * bool(step),
                **how,
            )

        self._kernel, self._group = fitted_kernel(self._device, "add_bundles", source, 64)
        self._with_steps = False
        if is_wanted(transforms.verify):
            self._check(np.float16 if is_half else self._problem.real_dtype)
        self._with_steps = True

    def open(self, streams: int) -> OpenGroup:
        shape, dtype = (streams, self._bins), self._problem.complex_dtype
        return OpenGroup(pooled(self._device, shape, dtype, "interleaved"))

    def add(
        self,
        streams: Streams,
        hop: int,
        frames: int,
        group: float,
        state: OpenGroup,
        out: DeviceArray | None,
    ) -> None:
        """`out` is (stream, group, bin), for the groups that these frames end."""
        points, row = streams.array.shape[0] * self._problem.points, 0
        most = max(1, _SUMMED_POINTS // points) * self._longest_bundle
        while frames:
            count = int(min(frames, most, group - state.frames))
            groups = min(frames // count, max(1, most // max(count, self._longest_bundle)))
            groups = groups if count == group else 1
            sums = self._sums_of_bundles(streams, hop, groups, count)
            self._add_bundles(
                sums, groups, count, state, out if state.frames + count == group else None, row
            )
            row += groups * (not state.frames)
            frames -= groups * count
            streams = streams._replace(start=streams.start + groups * count * hop)

    def close(self, state: OpenGroup, out: DeviceArray) -> None:
        """Ends the open group early. `out` gets the mean of the frames that it has."""
        self._add_bundles(None, 1, 0, state, out, 0)

    def _check(self, dtype: Any) -> None:
        """Two streams add the same bundles twice: to an open group, and then to close it."""
        bundles = max(1, min(_LONGEST_PIECE + 3, _CHECKED_SUMS // self._bins))
        shape, state = (2, 1, bundles, self._bins), self.open(2)
        given = np.random.default_rng(0).random(shape, self._problem.real_dtype) + 1
        sums = upload(self._device, given)
        out = upload(self._device, np.zeros((2, 1, self._bins), dtype))
        for ending in (None, out):
            self._add_bundles(sums, 1, bundles, state, ending, 0)
        check_sums("means of frames", out, given.mean(axis=2, dtype=float))

    def _sums_of_bundles(self, streams: Streams, hop: int, groups: int, count: int) -> DeviceArray:
        """(stream, group, bundle, bin)"""
        number, units = streams.array.shape[0], self._device.info.compute_units
        busy = number * groups * count * self._problem.points // (units * _UNIT_POINTS)
        bundles = ceil_div(count, max(1, min(busy, self._longest_bundle)))
        framing = streams.framing(hop, groups * bundles)
        framing = framing._replace(group=count, bundles=bundles, bundle=ceil_div(count, bundles))
        sums = self._real((number, groups, bundles, self._bins))
        self._transforms.enqueue(streams, framing, sums)
        return sums

    def _add_bundles(
        self,
        sums: DeviceArray | None,
        groups: int,
        count: int,
        state: OpenGroup,
        out: DeviceArray | None,
        row: int,
    ) -> None:
        """With no `out`, the group stays open."""
        streams, bundles = state.sums.shape[0], sums.shape[2] if sums is not None else 0
        rows = out.size // (streams * self._bins) if out is not None else 0
        ending = np.array((row, rows, state.frames > 0, out is not None), np.int64)
        scale = self._problem.real_dtype.type(1 / (state.frames + count))
        rest = ending, np.int32(self._with_steps), scale, *self._arguments
        self._device.keep_for_graph(*self._arguments)
        while True:
            # Two launches share the work evenly, as a third would take the host too long.
            least = ceil_div(bundles, _LONGEST_PIECE)
            pieces = max(least, math.isqrt(bundles)) if least > 1 else 1
            fewer = self._real((streams, groups, pieces, self._bins)) if pieces > 1 else None
            arrays = (state.sums if a is None else a for a in (sums, fewer, state.sums, out))
            counts = np.array((self._bins, bundles, pieces, groups), np.int64)
            items = streams * groups * pieces * ceil_div(self._bins, self._group) * self._group
            arguments = [*(array.pointers[0] for array in arrays), counts, *rest]
            with self._lock:
                Launch(self._device, self._kernel, arguments, (items,), (self._group,))()
            if fewer is None:
                break
            sums, bundles = fewer, pieces
        state.frames = state.frames + count if out is None else 0

    def _real(self, shape: tuple[int, ...]) -> DeviceArray:
        return pooled(self._device, shape, self._problem.real_dtype, "interleaved")
