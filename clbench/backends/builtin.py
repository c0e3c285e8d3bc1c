"""clbench's own FFT."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from clbench.backends.protocol import Backend, Planned
from clbench.backends.workspace import fft_length
from clbench.fft.model.problem import Problem
from clbench.fft.planning.factors import has_butterflies
from clbench.opencl.arrays.layout import LAYOUTS

if TYPE_CHECKING:
    from clbench.fft.codegen.blueprint import Blueprint
    from clbench.fft.functions.execution import Executable
    from clbench.fft.model.target import Knobs
    from clbench.fft.runtime.program import Program
    from clbench.fft.runtime.tuned import Tuning
    from clbench.opencl.arrays.array import DeviceArray

_ONE_PASS = 1024  # points that fit on the chip of any usual device


def plan(
    problem: Problem, source: DeviceArray, target: DeviceArray, knobs: Knobs | None = None
) -> Planned:
    from clbench.fft.runtime import tuned
    from clbench.fft.runtime.program import Program, target_of

    device = source.device
    setting = problem, target_of(device, problem.params.get("family"))
    tuning = tuned.look_up(device, *setting) if problem.tuned else tuned.UNTUNED
    program = Program(device, *setting, knobs or tuning.knobs)
    execute = partial(program.enqueue, source.pointers, target.pointers)
    return _planned(program, execute, _kernel_shares(program.blueprint), tuning)


def _convolve(
    problem: Problem, taps: Any, mode: str, source: DeviceArray, target: DeviceArray
) -> Planned:
    from clbench.fft import Convolution

    made = Convolution(source.device, problem.shape, source.dtype, taps, mode=mode, **_how(problem))
    return _bound(made, source, target)


def _spectrum(problem: Problem, window: Any, source: DeviceArray, target: DeviceArray) -> Planned:
    from clbench.fft import Step

    load = None if window is None else Step("z *= window[position];", window=window)
    return _fused(problem, source, target, load=load, store=Step("z = z.x * z.x + z.y * z.y;"))


def _fused(problem: Problem, source: DeviceArray, target: DeviceArray, **steps: Any) -> Planned:
    from clbench.fft import Plan

    def stored(array: DeviceArray) -> Any:
        return (array.dtype, 2) if array.ndim > len(problem.shape) else array.dtype

    made = Plan(
        source.device,
        problem.shape,
        problem.complex_dtype,
        axes=problem.axes,
        transform=problem.transform,
        direction=problem.direction,
        scaled=False,
        input_dtype=stored(source),
        output_dtype=stored(target),
        tuned=problem.tuned,
        **steps,
        **_how(problem),
    )
    return _bound(made, source, target, made._tuning)


def _how(problem: Problem) -> dict[str, Any]:
    """The measuring loop is the check."""
    return {"layout": problem.layout, "family": problem.params.get("family"), "verify": False}


def _bound(
    made: Executable, source: DeviceArray, target: DeviceArray, tuning: Tuning | None = None
) -> Planned:
    execute = partial(made.execute, source, target, events=False)
    names = [(kernel.name, 0.0, 0.0) for kernel in made._program.blueprint.kernels]
    return _planned(made._program, execute, names, tuning)


def _planned(
    program: Program,
    execute: partial[Any],
    kernels: list[tuple[str, float, float]],
    tuning: Tuning | None,
) -> Planned:
    blueprint = program.blueprint
    details = {
        "family": blueprint.target.family,
        "algorithm": " ".join(kernel.name for kernel in blueprint.kernels),
        "passes": sum(len(kernel.fused.passes) for kernel in blueprint.kernels),
        "scratch_bytes": blueprint.extra_bytes,
    }
    notes = [f"tuning ignored: {tuning.ignored}"] if tuning and tuning.ignored else []
    if tuning and tuning.knobs:
        details["tuned"] = True
        notes.append("tuned")
    return Planned(
        execute,
        details,
        notes,
        kernels=kernels,
        release=program.release,
        with_events=partial(execute, events=True),
    )


def _kernel_shares(blueprint: Blueprint) -> list[tuple[str, float, float]]:
    """Each kernel's name, its share of the nominal FLOPs, and the bytes in and out of it."""
    problem = blueprint.problem
    work = [sum(step.work for step in kernel.fused.passes) for kernel in blueprint.kernels]
    shares = []
    for kernel, part in zip(blueprint.kernels, work, strict=True):
        first, last = kernel.fused.passes[0], kernel.fused.passes[-1]
        moved = sum(
            step.extent(side) * problem.element_bytes // (2 if side.memory.layout == "real" else 1)
            for step, side in ((first, first.src), (last, last.dst))
        )
        moved = moved // kernel.fused.batch * problem._batch
        shares.append((kernel.name, problem.flops * part / (sum(work) or 1), float(moved)))
    return shares


def _scratch(problem: Problem) -> int:
    """An estimate that needs no device. A plan checks its exact need before it allocates."""
    lengths = [fft_length(problem, length) for length in problem.lengths]
    longest, several = max(lengths), len(problem.axes) > 1
    smooth = all(map(has_butterflies, lengths))
    if longest <= _ONE_PASS // (1 if smooth else 2):
        copies = int(several and problem.transform == "c2r")
    elif smooth:
        copies = 2 * (several or problem.in_place or problem.transform != "c2c")
    else:
        copies = 4
    elements = copies * math.prod(problem.complex_shape) + longest * (1 if smooth else 10)
    return elements * problem.complex_dtype.itemsize


BACKEND = Backend(
    "builtin",
    plan,
    layouts=LAYOUTS,
    scratch=_scratch,
    convolve=_convolve,
    spectrum=_spectrum,
    half=_fused,
)
