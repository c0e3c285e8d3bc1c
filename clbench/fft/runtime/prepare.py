"""The one way from a problem to its launcher: tuning, the cache, a build and the self-check."""

import math
import threading
from collections.abc import Sequence
from typing import Any

from clbench.fft.codegen.blueprint import designed_for
from clbench.fft.model.convolution import AnyProblem, ConvolutionProblem
from clbench.fft.model.target import Knobs
from clbench.fft.planning.cyclic import cyclic
from clbench.fft.runtime import cache, self_check
from clbench.fft.runtime.cuda import runtime_of
from clbench.fft.runtime.opencl import Buffer
from clbench.fft.runtime.program import Launcher, Program
from clbench.fft.runtime.tuned import Tuning, look_up
from clbench.opencl.arrays.array import DeviceArray, pooled
from clbench.opencl.arrays.strided_copy import strided_copy
from clbench.opencl.arrays.strides import Shape, c_strides, is_contiguous
from clbench.opencl.devices.device import Device


def prepare(
    device: Device,
    problem: AnyProblem,
    family: str | None = None,
    tuned: bool | Knobs = True,
    verify: bool | None = None,
    arguments: Sequence[Any] = (),
) -> tuple[Launcher, Tuning]:
    """`tuned` may be the knobs to use. `arguments` are those of the problem's steps."""
    device.require(problem.precision)
    runtime = runtime_of(device)
    target = runtime.target(family)
    if isinstance(tuned, Knobs):
        tuning = Tuning(tuned)
    else:
        tuning = look_up(device, problem, target) if tuned else Tuning()
    key = device, designed_for(problem, target), target, tuning.knobs
    program = cache.find(key) or cache.keep(key, Program(runtime, problem, target, tuning.knobs))
    if self_check.is_wanted(verify):
        self_check.check(program, problem, arguments, spectrum_of)
    return Launcher(program, problem.batch), tuning


def kept(device: Device, problem: AnyProblem, verify: bool | None = None) -> Launcher:
    """The launcher that stays in the cache, for a function's next call."""
    key = device, problem.key
    return cache.find(key) or cache.keep(key, prepare(device, problem, verify=verify)[0])


def spectrum_of(
    launcher: Launcher, problem: ConvolutionProblem, taps: Sequence[Buffer], verify: bool | None
) -> DeviceArray:
    """The spectrum of a filter, arranged as the convolution's kernels read it."""
    device = launcher.device
    made: list[DeviceArray] = []  # they must not return to the pool before their readers start
    for forward in cyclic(problem)[1]:
        source = made[-1].pointers if made else taps
        made.append(natural := pooled(device, forward.dst.shape, forward.dst.dtype, "interleaved"))
        kept(device, forward, verify).enqueue(source, natural.pointers)

    (wanted,) = (kernel.spectrum for kernel in launcher.blueprint.kernels if kernel.spectrum)
    counts, strides = zip(*wanted.digits, strict=True)
    tables = natural.size // (math.prod(counts) * wanted.rows)
    shape, strides = (tables, *counts, wanted.rows), (wanted.size, *strides, wanted.pitch)
    if is_contiguous(shape, strides) and natural.size == tables * wanted.size:
        return natural
    arranged = pooled(device, (tables * wanted.size,), natural.dtype, "interleaved")
    key = device, shape, strides, natural.dtype
    copy = cache.find(key) or cache.keep(key, _Arranging(arranged, natural, shape, strides))
    copy.enqueue(arranged, natural)
    return arranged


class _Arranging:
    """A strided copy that is kept, as making one takes the host longer than most convolutions."""

    nbytes = 0

    def __init__(self, dst: DeviceArray, src: DeviceArray, shape: Shape, strides: Shape) -> None:
        views = dst.strided_view(shape, strides, 0), src.strided_view(shape, c_strides(shape), 0)
        self._launch, self._lock = strided_copy(*views), threading.Lock()

    def enqueue(self, dst: DeviceArray, src: DeviceArray) -> None:
        with self._lock:
            self._launch.rebind([*dst.pointers, *src.pointers])
            self._launch()
