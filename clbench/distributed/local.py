"""A stint's transform on one rank: by any backend, or by the built-in FFT with no packing."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from clbench.backends.protocol import Backend, Planned
from clbench.base.errors import UnsupportedError
from clbench.distributed.boxes import Portion, Stint
from clbench.distributed.memory import Memory, reorder, reshaped
from clbench.fft.model.problem import Problem
from clbench.fft.model.transforms import transform_of
from clbench.fft.runtime.on_device import view_of
from clbench.fft.runtime.prepare import prepare
from clbench.fft.runtime.program import Launcher
from clbench.opencl.arrays.array import DeviceArray

Calls = list[tuple[str, Callable[[], object]]]  # each with the phase that its time counts for


def problem_of(whole: Problem, stint: Stint) -> Problem:
    """That of a stint whose two ends have one order."""
    signal = stint.dst if stint.transform == "c2r" else stint.src
    axes = signal.places(stint.axes)
    return replace(whole, shape=signal.shape, axes=axes, transform=stint.transform)


class Fused:
    """The built-in FFT loads a parcel from where it lies, and stores it as its messages."""

    in_parcels = True

    def __init__(self, whole: Problem, gain: float = 1.0, verify: bool | None = False) -> None:
        self.whole, self.gain, self._verify = whole, gain, verify
        self.plans: Sequence[Planned] = ()
        self._launchers: dict[object, Launcher] = {}

    def works_in_place(self, stint: Stint) -> bool:
        return stint.src == stint.dst and stint.transform == "c2c"

    def calls(
        self, memory: Memory, stint: Stint, parcel: Stint, src: DeviceArray, dst: DeviceArray
    ) -> Calls:
        """`src` is the stint's whole input. `dst` may be longer than the parcel's output."""
        read = src[stint.src.region(parcel.src)].transpose(stint.src.places(stint.dst.order))
        view, start = view_of(read, self.whole.precision)
        local = replace(
            problem_of(self.whole, parcel.ordered(stint.dst.order)), in_place=src is dst
        )
        problem = transform_of(local, 1.0 if stint.peers else self.gain)
        # The first parcel too is taken as shifted, so that it needs no kernels of its own.
        problem = replace(problem, src=view._replace(shifted=parcel != stint))
        if problem not in self._launchers:
            how = self.whole.params.get("family"), self.whole.tuned, self._verify
            made = self._launchers[problem] = prepare(src.device, problem, *how)[0]
            memory.owned.callback(made.release)
            memory.nbytes += made.nbytes
        launch = self._launchers[problem].enqueue
        return [("transform", partial(launch, src.pointers, dst.pointers, (start, 0)))]


class Plain:
    """Any backend transforms a whole portion between plain arrays, and a copy reorders its axes.

    One that refuses that problem gets batches of rows, an axis at a time.
    """

    in_parcels = False

    def __init__(self, whole: Problem, backend: Backend) -> None:
        self.whole, self._backend = whole, backend
        self.plans: list[Planned] = []
        self.gain = 1.0  # what the backend's own scaling makes of the result

    def works_in_place(self, stint: Stint) -> bool:
        """A plug-in cannot be asked before it has its arrays."""
        if stint.src != stint.dst or stint.transform != "c2c" or self._backend.is_plugin:
            return False
        return not self._backend.unsupported(replace(self.problem(stint), in_place=True))

    def problem(self, stint: Stint) -> Problem:
        """With one axis for the batch. It is the spectrum that is reordered, never real data."""
        order = (stint.dst if stint.transform == "c2r" else stint.src).order
        local = problem_of(self.whole, stint.ordered(order))
        lead = min(local.axes)
        shape = math.prod(local.shape[:lead]), *local.shape[lead:]
        return replace(local, shape=shape, axes=tuple(sorted(a - lead + 1 for a in local.axes)))

    def calls(self, memory: Memory, stint: Stint, parcel: Stint, src: Any, dst: Any) -> Calls:
        spectrum, other = (stint.src, stint.dst)[:: 1 if stint.transform == "c2r" else -1]
        spare = cache(lambda number: memory.empty(spectrum.shape, self.whole.complex_dtype))
        chain = partial(self._chain, memory, stint, src, dst, spare)
        try:
            return chain([stint.ordered(other.order)])
        except UnsupportedError:
            return chain(stint.by_rows())

    def _chain(
        self,
        memory: Memory,
        stint: Stint,
        src: Any,
        dst: Any,
        spare: Callable[[int], Any],
        parts: Sequence[Stint],
    ) -> Calls:
        """Each part is a transform, with a copy before it unless the data is in its order."""
        calls: Calls = []
        results: list[Any] = []  # of the transform that ran last, which may be a new array

        def transform(plan: Planned, out: Any) -> None:
            results[:] = [_result(plan, out)]

        def pack(into: Any, portion: Portion, wanted: Portion) -> None:
            made = results.pop() if results else src
            if made is not into:
                reorder(into, reshaped(made, portion.shape), portion.places(wanted.order))

        portion, read = stint.src, src
        for part in parts:
            if calls or part.src.order != portion.order:
                read = reshaped(spare(0), part.src.shape)
                calls.append(("packing", partial(pack, read, portion, part.src)))
            portion = part.dst
            out = dst if part is parts[-1] and portion == stint.dst else spare(1)
            plan = self._plan(part, read, out)
            memory.owned.callback(plan.release)
            calls.append(("transform", partial(transform, plan, out)))
        return [*calls, ("packing", partial(pack, dst, portion, stint.dst))]

    def _plan(self, stint: Stint, src: Any, dst: Any) -> Planned:
        problem = replace(self.problem(stint), in_place=src is dst)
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
