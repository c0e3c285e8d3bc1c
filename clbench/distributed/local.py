"""A stage's transform on one rank: by any backend, or by the built-in FFT with no packing."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from clbench.backends.protocol import Backend, Planned
from clbench.base.errors import UnsupportedError
from clbench.distributed.boxes import Block, Stage
from clbench.distributed.memory import Memory, reorder, reshaped
from clbench.fft.model.problem import Problem
from clbench.fft.model.transforms import transform_of
from clbench.fft.runtime.on_device import view_of
from clbench.fft.runtime.prepare import prepare
from clbench.fft.runtime.program import Launcher
from clbench.opencl.arrays.array import DeviceArray

Calls = list[tuple[str, Callable[[], object]]]  # each with the phase that its time counts for


def problem_of(whole: Problem, stage: Stage) -> Problem:
    """That of a stage whose two ends have one order."""
    signal = stage.dst if stage.transform == "c2r" else stage.src
    axes = signal.places(stage.axes)
    return replace(whole, shape=signal.shape, axes=axes, transform=stage.transform)


class Fused:
    """The built-in FFT loads a chunk from where it lies, and stores it as its messages."""

    in_chunks = True

    def __init__(self, whole: Problem, gain: float = 1.0, verify: bool | None = False) -> None:
        self.whole, self.gain, self._verify = whole, gain, verify
        self.plans: Sequence[Planned] = ()
        self._launchers: dict[object, Launcher] = {}

    def works_in_place(self, stage: Stage) -> bool:
        return stage.src == stage.dst and stage.transform == "c2c"

    def calls(
        self, memory: Memory, stage: Stage, chunk: Stage, src: DeviceArray, dst: DeviceArray
    ) -> Calls:
        """`src` is the stage's whole input. `dst` may be longer than the chunk's output."""
        read = src[stage.src.region(chunk.src)].transpose(stage.src.places(stage.dst.order))
        view, start = view_of(read, self.whole.precision)
        local = replace(problem_of(self.whole, chunk.ordered(stage.dst.order)), in_place=src is dst)
        problem = transform_of(local, 1.0 if stage.peers else self.gain)
        # The first chunk too is taken as shifted, so that it needs no kernels of its own.
        problem = replace(problem, src=view._replace(shifted=chunk != stage))
        if problem not in self._launchers:
            how = self.whole.params.get("family"), self.whole.tuned, self._verify
            made = self._launchers[problem] = prepare(src.device, problem, *how)[0]
            memory.owned.callback(made.release)
            memory.nbytes += made.nbytes
        launch = self._launchers[problem].enqueue
        return [("transform", partial(launch, src.pointers, dst.pointers, (start, 0)))]


class Plain:
    """Any backend transforms a whole block between plain arrays, and a copy reorders its axes.

    One that refuses that problem gets batches of rows, an axis at a time.
    """

    in_chunks = False

    def __init__(self, whole: Problem, backend: Backend) -> None:
        self.whole, self._backend = whole, backend
        self.plans: list[Planned] = []
        self.gain = 1.0  # what the backend's own scaling makes of the result

    def works_in_place(self, stage: Stage) -> bool:
        """A plug-in cannot be asked before it has its arrays."""
        if stage.src != stage.dst or stage.transform != "c2c" or self._backend.is_plugin:
            return False
        return not self._backend.unsupported(replace(self.problem(stage), in_place=True))

    def problem(self, stage: Stage) -> Problem:
        """With one axis for the batch. It is the spectrum that is reordered, never real data."""
        order = (stage.dst if stage.transform == "c2r" else stage.src).order
        local = problem_of(self.whole, stage.ordered(order))
        lead = min(local.axes)
        shape = math.prod(local.shape[:lead]), *local.shape[lead:]
        return replace(local, shape=shape, axes=tuple(sorted(a - lead + 1 for a in local.axes)))

    def calls(self, memory: Memory, stage: Stage, chunk: Stage, src: Any, dst: Any) -> Calls:
        spectrum, other = (stage.src, stage.dst)[:: 1 if stage.transform == "c2r" else -1]
        spare = cache(lambda number: memory.empty(spectrum.shape, self.whole.complex_dtype))
        chain = partial(self._chain, memory, stage, src, dst, spare)
        try:
            return chain([stage.ordered(other.order)])
        except UnsupportedError:
            return chain(stage.by_rows())

    def _chain(
        self,
        memory: Memory,
        stage: Stage,
        src: Any,
        dst: Any,
        spare: Callable[[int], Any],
        parts: Sequence[Stage],
    ) -> Calls:
        """Each part is a transform, with a copy before it unless the data is in its order."""
        calls: Calls = []
        results: list[Any] = []  # of the transform that ran last, which may be a new array

        def transform(plan: Planned, out: Any) -> None:
            results[:] = [_result(plan, out)]

        def pack(into: Any, block: Block, wanted: Block) -> None:
            made = results.pop() if results else src
            if made is not into:
                reorder(into, reshaped(made, block.shape), block.places(wanted.order))

        block, read = stage.src, src
        for part in parts:
            if calls or part.src.order != block.order:
                read = reshaped(spare(0), part.src.shape)
                calls.append(("packing", partial(pack, read, block, part.src)))
            block = part.dst
            out = dst if part is parts[-1] and block == stage.dst else spare(1)
            plan = self._plan(part, read, out)
            memory.owned.callback(plan.release)
            calls.append(("transform", partial(transform, plan, out)))
        return [*calls, ("packing", partial(pack, dst, block, stage.dst))]

    def _plan(self, stage: Stage, src: Any, dst: Any) -> Planned:
        problem = replace(self.problem(stage), in_place=src is dst)
        if reason := self._backend.unsupported(problem):
            raise UnsupportedError(reason)
        read = reshaped(src, problem.array("src")[0])
        written = read if src is dst else reshaped(dst, problem.array("dst")[0])
        self.plans.append(plan := self._backend.plan(problem, read, written))
        self.gain /= problem.points if plan.scaled else 1
        return plan


def _result(plan: Planned, out: Any) -> Any:
    """Executes, and gives `out`, or the array that the library made for itself."""
    made = plan.execute()
    if plan.output:
        return plan.output(made)
    is_new = isinstance(made, np.ndarray) and isinstance(out, np.ndarray)
    return made if is_new and not np.may_share_memory(made, out) else out
