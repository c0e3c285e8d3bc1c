"""clbench's own FFT."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from clbench.backends.protocol import Backend, Frames, Planned
from clbench.backends.workspace import fft_length
from clbench.fft.model.kinds import DIRECTIONS
from clbench.fft.model.problem import Problem
from clbench.fft.planning.factors import has_butterflies
from clbench.opencl.arrays.layout import LAYOUTS

if TYPE_CHECKING:
    from clbench.fft.functions.execution import Executable
    from clbench.fft.model.target import Knobs
    from clbench.fft.runtime.program import Launcher
    from clbench.opencl.arrays.array import DeviceArray

_ONE_PASS = 1024  # points that fit on the chip of any usual device


def plan(
    problem: Problem, src: DeviceArray, dst: DeviceArray, knobs: Knobs | None = None
) -> Planned:
    """As the peers' bare plans are, it is timed without the checks of its arrays in each call."""
    made = _plan(problem, src, dst, knobs)
    launcher, pointers = made.launcher, (src.pointers, dst.pointers)
    planned = _planned(made, partial(launcher.enqueue, *pointers), _shares(launcher))
    if problem.layout == "planar":
        return planned
    return replace(planned, execute=partial(launcher.enqueue_usual, *(p[0] for p in pointers)))


def convolve(
    problem: Problem,
    taps: Any,
    mode: str,
    src: DeviceArray,
    dst: DeviceArray,
    knobs: Knobs | None = None,
) -> Planned:
    from clbench.fft import Convolution

    made = Convolution(
        src.device, problem.shape, src.dtype, taps, mode=mode, **_how(problem, knobs)
    )
    return _planned(made, partial(made.execute, src, dst, events=False))


def _spectrum(problem: Problem, window: Any, src: DeviceArray, dst: DeviceArray) -> Planned:
    from clbench.fft import Step

    load = None if window is None else Step("z *= window[position];", window=window)
    return _fused(problem, src, dst, load=load, store=Step("z = z.x * z.x + z.y * z.y;"))


def _frames(problem: Problem, frames: Frames, src: DeviceArray, dst: DeviceArray) -> Planned:
    from clbench.fft import Spectrogram, clear_cache

    parts = src.shape[2:]
    made = Spectrogram(
        src.device,
        frames.window,
        frames.hop,
        problem.array("src")[1],
        average=frames.group if frames.group > 1 else None,
        input_dtype=(src.dtype, 2) if parts else src.dtype,
        family=problem.params.get("family"),
        verify=False,
    )
    samples = (frames.number - 1) * frames.hop + problem.points
    execute = partial(made.execute, src.reshape(-1, *parts)[:samples], dst)
    execute()  # a plan learns only from its input what to prepare for
    return Planned(execute, _details(made.transforms.launcher(1)), release=clear_cache)


def _fused(problem: Problem, src: DeviceArray, dst: DeviceArray, **steps: Any) -> Planned:
    made = _plan(problem, src, dst, None, **steps)
    return _planned(made, partial(made.execute, src, dst, events=False))


def _plan(
    problem: Problem, src: DeviceArray, dst: DeviceArray, knobs: Knobs | None, **steps: Any
) -> Executable[Any]:
    from clbench.fft import Plan

    def stored(array: DeviceArray) -> Any:
        return (array.dtype, 2) if array.ndim > len(problem.shape) else array.dtype

    return Plan(
        src.device,
        problem.shape,
        problem.complex_dtype,
        axes=problem.axes,
        transform=problem.transform,
        direction=DIRECTIONS[problem.inverse],
        in_place=problem.in_place,
        scaled=False,
        input_dtype=stored(src),
        output_dtype=stored(dst),
        **steps,
        **_how(problem, knobs),
    )


def _how(problem: Problem, knobs: Knobs | None) -> dict[str, Any]:
    """The self-check is off, as the measuring loop verifies the result."""
    how = {"layout": problem.layout, "family": problem.params.get("family")}
    return how | {"tuned": knobs or problem.tuned, "verify": False}


def _planned(
    made: Executable[Any],
    execute: partial[Any],
    shares: list[tuple[str, float, float]] | None = None,
) -> Planned:
    blueprint, (knobs, ignored) = made.launcher.blueprint, made.tuning
    details = _details(made.launcher) | {"scratch_bytes": made.launcher.nbytes}
    return Planned(
        execute,
        details | ({"tuned": True} if knobs else {}),
        ["tuned"] if knobs else [f"tuning ignored: {ignored}"] if ignored else [],
        kernels=shares or [(kernel.name, 0.0, 0.0) for kernel in blueprint.kernels],
        release=made.release,
        with_events=partial(execute, events=True),
    )


def _details(launcher: Launcher) -> dict[str, Any]:
    kernels = launcher.blueprint.kernels
    return {
        "family": launcher.blueprint.target.family,
        "algorithm": " ".join(kernel.name for kernel in kernels),
        "passes": sum(len(kernel.fused.passes) for kernel in kernels),
    }


def _shares(launcher: Launcher) -> list[tuple[str, float, float]]:
    """Each kernel's name, its share of the nominal FLOPs, and the bytes in and out of it."""
    problem, kernels = launcher.blueprint.problem, launcher.blueprint.kernels
    work = [sum(pass_.work for pass_ in kernel.fused.passes) for kernel in kernels]
    shares, scale = [], launcher.batch / problem.batch
    for kernel, part in zip(kernels, work, strict=True):
        first, last = kernel.fused.passes[0], kernel.fused.passes[-1]
        moved = sum(
            pass_.extent(side) * problem.element_bytes // (2 if side.memory.layout == "real" else 1)
            for pass_, side in ((first, first.src), (last, last.dst))
        )
        shares.append((kernel.name, problem.flops * scale * part / (sum(work) or 1), moved * scale))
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
    options={"call": ("plan", "function")},
    convolve=convolve,
    spectrum=_spectrum,
    frames=_frames,
    half=_fused,
)
