"""One case of an FFT library, on any backend: its arrays, its plan and its checks."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from clbench.backends.protocol import Backend, Planned
from clbench.backends.threads import thread_notes
from clbench.base.errors import UnsupportedError
from clbench.base.own_scipy import own_scipy
from clbench.benchmarks.fft.data import Data, DataCache
from clbench.benchmarks.fft.work import Operand, Work
from clbench.fft.model.kinds import TRIGONOMETRIC
from clbench.measure.harness import Errors, Harness, KernelEvent, WrongResultError
from clbench.measure.session import Session
from clbench.measure.spaces.arrays import CudaSpace, HostSpace, PlanarHostSpace
from clbench.measure.spaces.opencl import OpenCLSpace
from clbench.measure.spaces.space import DeviceSpace, Space
from clbench.measure.spaces.transfers import HostCopy, Slot, Stream, block_size, transfer_seconds
from clbench.measure.stopping import finite_repeats
from clbench.opencl.arrays.array import DeviceArray
from clbench.ops.prepare import elementwise
from clbench.results.case import Case


def _space(backend: Backend, layout: str, session: Session) -> Space:
    if backend.memory == "host":
        return PlanarHostSpace() if layout == "planar" else HostSpace()
    return CudaSpace(session) if backend.memory == "cuda" else OpenCLSpace(session)


def _with_conversions(
    make: Callable[[Any, Any], Planned], space: Space, src: DeviceArray, dst: DeviceArray
) -> Planned:
    """The interleaved plan that `make` gives, between conversions of any complex array."""

    def interleaved(array: DeviceArray) -> DeviceArray:
        is_real = array.dtype.kind != "c"
        return array if is_real else space.empty(array.shape, array.dtype, "interleaved")

    given = interleaved(src)
    made = given if dst is src else interleaved(dst)
    plan = make(given, made)
    steps = [plan.execute]
    if given is not src:
        steps.insert(0, elementwise("convert", given, (src,)))
    if made is not dst:
        steps.append(elementwise("convert", dst, (made,)))

    def execute() -> None:
        for step in steps:
            step()

    return replace(
        plan,
        execute=execute,
        notes=(*plan.notes, "converted: the time includes conversion to and from interleaved"),
        destroys_input=plan.destroys_input and given is src,
        kernels=(),
    )


class FftHarness(Harness):
    def __init__(self, backend: Backend, work: Work, case: Case, session: Session) -> None:
        super().__init__()
        self._backend = backend
        self._work = work
        self._problem = problem = work.problem
        self._case = case
        self._session = session
        self._space = _space(backend, case.layout, session)
        self._plans = ExitStack()
        self._plan = Planned(lambda: None)
        self._src: Any = None
        self._dst: Any = None
        self._returned: Any = None  # by the last execution
        self._data = self._data_of(work)
        self._input_checked = False
        self._downloaded: HostCopy | None = None
        self.timer = self._space.timer
        self.flops = work.flops
        if case.benchmark == "spectrum":
            # Powers have a longer tail, which makes it (ln(N) / 1.5)^1.5 / sqrt(2), or 56.
            self.element_tolerances = 60
        self.bytes = sum(operand.nbytes for operand in work.moved)
        self.resident_bytes = work.operands[0].nbytes if problem.in_place else int(self.bytes)
        self.phases.update(upload=None, download=None)

    def feed(self, work: Work) -> Data:
        """Take the data of this work, which has the case's problem. `restore` puts it in place."""
        del self._data  # first, so that the next has its room
        self._space.drop_tiles()
        self._data = self._data_of(work)
        self._input_checked = False
        return self._data

    def _data_of(self, work: Work) -> Data:
        make = partial(work.data, self._session.settings.seed)
        cache = self._session.keep(DataCache, DataCache)
        with own_scipy():
            data = cache.made(work.data_key, 3 * work.row_bytes, make)
        return data.scaled(1 / self._problem.points) if self._plan.scaled else data

    def allocate(self) -> None:
        self._src, self._dst = self._arrays(self._work)

    def _arrays(self, work: Work) -> tuple[Any, Any]:
        src = self._touched(work.operands[0])
        return src, src if work.problem.in_place else self._touched(work.operands[1])

    def _touched(self, operand: Operand) -> Any:
        """Allocation is lazy, so it has only happened once the memory is written."""
        array = self._space.empty(*operand, self._case.layout)
        self._space.poison(array)
        return array

    def _planned(self, work: Work, src: Any, dst: Any) -> Planned:
        make = partial(work.plan, self._backend, self._space)
        if work.problem.layout == self._case.layout:
            plan = make(src, dst)
        else:
            plan = _with_conversions(make, self._space, src, dst)
        self._plans.callback(plan.release)
        return plan

    def plan(self) -> None:
        self._plan = self._planned(self._work, self._src, self._dst)
        if self._plan.output and self._is_streamed and isinstance(self._space, DeviceSpace):
            raise UnsupportedError("a call that allocates its output is not streamed")
        if self._plan.scaled:
            self._data = self._data_of(self._work)
        self.details.update(self._plan.details)
        self.notes.extend(map(str, self._plan.notes))
        if self._plan.destroys_input and not self._problem.in_place:
            self.notes.append("may destroy its input")
        if self._backend.memory == "host":
            self.notes.extend(thread_notes(self._problem.threads, self._backend.is_plugin))
        if self._plan.destroys_input or self._problem.in_place:
            # Along each axis, a DCT or DST gains at most what an FFT of four times its length does.
            axes = len(self._problem.axes) * (self._problem.transform in TRIGONOMETRIC)
            self.max_repeats = finite_repeats(
                self._problem.points * 4**axes,
                max(self._data.input.factors),
                float(np.finfo(self._range_dtype).max),
            )

    @property
    def _is_streamed(self) -> bool:
        return self._case.param("end_to_end") == "streamed"

    @property
    def _range_dtype(self) -> np.dtype[Any]:
        return np.dtype(np.float16) if self._case.precision == "half" else self._problem.real_dtype

    def upload(self) -> None:
        self._time_transfer("upload", self._src)
        self.restore()

    def download(self) -> None:
        self._time_transfer("download", self._dst)

    def _time_transfer(self, phase: str, array: Any) -> None:
        if isinstance(self._space, DeviceSpace):
            seconds = transfer_seconds(self._session, self._space, array, upload=phase == "upload")
            self.phases[phase] = seconds

    def restore(self) -> None:
        self._space.fill(self._src, self._data.input)

    def poison(self) -> None:
        output = self._output()
        if not (self._problem.in_place and output is self._dst):
            self._space.poison(output)
        self._returned = None

    def execute(self) -> None:
        self._returned = None  # a library that allocates may then use the same memory again
        self._returned = self._plan.execute()

    def _output(self) -> Any:
        """`dst`, or the array that the library made for itself."""
        made, dst = self._returned, self._dst
        if self._plan.output and made is not None:
            made = self._plan.output(made)
        elif isinstance(made, np.ndarray) and isinstance(dst, np.ndarray):
            made = dst if np.may_share_memory(made, dst) else np.ascontiguousarray(made)
        else:
            return dst
        if (made.shape, made.dtype) != (dst.shape, dst.dtype):
            raise WrongResultError(
                f"the output is {made.shape} {made.dtype}, not {dst.shape} {dst.dtype}"
            )
        return made

    def error(self) -> Errors:
        if self._downloaded:  # check the bytes that reached the host
            self._space.poison(self._dst)
            self._downloaded.upload()
            self._returned = None
        output = self._output()
        if not self._input_checked:
            # Damage that comes later shows in the output of the second verification.
            self._input_checked = True
            self._complete_details()
            if output is not self._dst:
                self.notes.append("allocates its output")
            if self.max_repeats is None and self._space.errors(self._src, self._data.input).l2:
                raise WrongResultError("the out-of-place transform changed its input")
        errors = self._space.errors(output, self._data.output)
        if self._case.precision == "half" and not math.isfinite(errors.l2):
            raise WrongResultError("overflow: a value is past half's range, or was never written")
        return errors

    def _complete_details(self) -> None:
        self.details.update(self._plan.late_details())
        if self._backend.scratch and "scratch_bytes" not in self.details:
            estimate = self._work.scratch(self._backend)
            self.details.update(scratch_bytes=estimate, scratch_estimated=True)

    def launches(self) -> Sequence[KernelEvent]:
        if not self._plan.kernels:
            return ()
        execute = self._plan.with_events or self._plan.execute
        pairs = zip(self._plan.kernels, execute(), strict=True)
        return [KernelEvent(name, event, flops, moved) for (name, flops, moved), event in pairs]

    def round_trip(self) -> Callable[[], None] | None:
        memory = self._case.param("end_to_end")
        if not memory:
            return None
        if not isinstance(self._space, DeviceSpace):
            return self.execute  # the data is already where it is needed
        memory = "pinned" if self._is_streamed else memory
        self.restore()
        given = HostCopy(self._space, self._src, memory)
        given.download()
        result = self._downloaded = HostCopy(self._space, self._dst, memory)
        self._space.poison(self._dst)
        if self._is_streamed:
            return self._stream(given, result)

        def trip() -> None:
            given.upload()
            self.execute()
            result.download_from(self._output())

        return trip

    def _stream(self, given: HostCopy, result: HostCopy) -> Callable[[], None]:
        def slot(entries: int) -> Slot:
            work = self._work.with_batch(entries)
            src, dst = self._arrays(work)
            return Slot(src, dst, self._planned(work, src, dst).execute)

        batch = self._problem.shape[0]
        block = block_size(batch, self._work.operands[0].nbytes, self._case.layout)
        shares = np.diff([*range(0, batch, block), batch]).astype(np.float32) / batch
        self.details["streamed_blocks"] = shares.size
        stream = partial(
            Stream, slot, batch, block, given.contents, overlap=self._work.overlap_bytes
        )
        if not self._work.is_batch_averaged:
            return stream(result.contents)
        assert isinstance(self._space, DeviceSpace)
        (mean,) = result.contents
        of_blocks = stream([means := self._space.pinned(shares.size * mean.size)])

        def trip() -> None:
            of_blocks()
            np.dot(shares, means.view("f4").reshape(shares.size, -1), out=mean.view("f4"))

        return trip

    def finish(self) -> None:
        self._space.finish()

    def release(self) -> None:
        self._space.finish()
        self._returned = None  # first, so that a library can give that memory back
        self._plans.close()
        self._plan = Planned(lambda: None)
        self._src = self._dst = self._downloaded = None
        self._space.release()
