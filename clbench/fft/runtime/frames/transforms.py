"""Run a `FramesProblem` on streams of any length."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clbench.base.errors import UnsupportedError
from clbench.fft.model.frames import FramesProblem, Framing, window_of
from clbench.fft.model.views import plain
from clbench.fft.runtime import cache
from clbench.fft.runtime.opencl import Buffer
from clbench.fft.runtime.prepare import prepare
from clbench.fft.runtime.program import Launcher
from clbench.opencl.arrays.array import DeviceArray, pooled
from clbench.opencl.devices.device import Device


class Streams(NamedTuple):
    """An array of (stream, sample), and of the two parts if those are narrow."""

    array: DeviceArray
    start: int = 0  # the first sample of the first frame, which may lie before the array
    origin: int = 0  # the position of the array's first sample in the whole stream
    window: Buffer | None = None  # its table, if the problem has none

    def framing(self, hop: int, lines: int) -> Framing:
        array, parts = self.array, self.array.ndim - 1
        first, pitch = array.element_offset // parts, array.element_strides[0] // parts
        return Framing(first, pitch, array.shape[1], self.start, hop, self.origin, lines=lines)


class Transforms:
    """`problem` is the one that was asked for, or the nearest that this device can do.

    Where a frame does not fit on the chip, nothing is summed, and a transform finds the means.
    """

    nbytes = 0  # its launchers have their own places in the cache

    def __init__(
        self,
        device: Device,
        problem: FramesProblem,
        family: str | None = None,
        verify: bool | None = None,
        arguments: Sequence[Any] = (),
    ) -> None:
        """`arguments` are those of the problem's steps."""
        self.device, self.problem, self._arguments = device, problem, arguments
        self._family, self.verify, self._means = family, verify, None
        try:
            self.launcher(1)
        except UnsupportedError:
            centres = problem.mean == "found"
            self.problem = replace(problem, summed=False, mean="given" if centres else "kept")
            self.launcher(1)
            if centres:
                loads = arguments[: len(problem.src.step.parameters) if problem.src.step else 0]
                self._means = Transforms(device, _means_of(problem), family, verify, loads)

    def launcher(self, lines: int) -> Launcher:
        key = self.device, self.problem.key, self._family, lines
        if found := cache.find(key):
            return found  # type: ignore[no-any-return]
        problem = self.problem.with_batch(lines)
        made, _ = prepare(self.device, problem, self._family, False, self.verify, self._arguments)
        return cache.keep(key, made)

    def enqueue(self, streams: Streams, framing: Framing, dst: DeviceArray) -> None:
        """`dst` is plain, and gets a row for each line."""
        src, given = streams.array, framing.arguments
        lines = src.shape[0] * framing.lines
        if self._means:
            means = pooled(self.device, (lines,), self.problem.complex_dtype, "interleaved")
            self._means.enqueue(streams, framing, means)
            given.append(means.pointers[0])
        if self.problem.window is None and streams.window is not None:
            given.append(streams.window)
        given += self._arguments
        self.launcher(lines).enqueue(src.base_pointers, dst.pointers, None, given)


def _means_of(problem: FramesProblem) -> FramesProblem:
    """They are the first bin of each frame, under a flat window."""
    size, bins = problem.src.shape[1], plain((problem.batch, 1), problem.complex_dtype)
    window = window_of(np.full(size, 1 / size))
    bare: dict[str, Any] = {"mean": "kept", "power": False, "doubled": False, "summed": False}
    return replace(problem, window=window, dst=bins, layout="interleaved", **bare)
