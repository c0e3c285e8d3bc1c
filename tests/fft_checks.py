"""Run the built-in FFT on random data, and compare it with SciPy in higher precision."""

from contextlib import contextmanager
from dataclasses import dataclass, replace
from unittest import mock

import numpy as np
import scipy.fft

import clbench
from clbench.fft.codegen import blueprint
from clbench.fft.model import problem as plain
from clbench.fft.model.kinds import TRIGONOMETRIC
from clbench.fft.model.transforms import transform_of
from clbench.fft.planning import blocks, cyclic
from clbench.fft.runtime import prepare
from clbench.fft.runtime.cuda import runtime_of
from clbench.fft.runtime.program import Program
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES

BOUNDS = {"single": 6e-7, "double": 2e-15}
# Knobs that make small arrays take the passes of large ones.
SHORT = {"longest": 16, "longest_column": 16, "rows_first_from": 0, "largest_prime": 31}


@dataclass(frozen=True)
class Problem(plain.Problem):
    scaled: bool = False

    @property
    def typed(self):
        return transform_of(self, 1 / self.round_trip_gain if self.scaled and self.inverse else 1)


def design(problem, target, knobs=None):
    return blueprint.design(problem.typed, target, knobs)


def default_knobs(problem, target):
    return blueprint.default_knobs(problem.typed, target)


def target_of(device, family=None):
    return runtime_of(device).target(family)


def problem_of(shape, axes=(-1,), precision="single", transform="c2c", **options):
    direction = "inverse" if options.pop("inverse", transform == "c2r") else "forward"
    axes = tuple(axis % len(shape) for axis in axes)
    return Problem(tuple(shape), axes, transform, direction, precision, **options)


def whole(shape, batch=1, **options):
    """A batch of transforms over all of `shape`."""
    return problem_of((batch, *shape), range(1, len(shape) + 1), **options)


@contextmanager
def planned_with(family=None, limits=None, knobs=None):
    """The library's functions and plans build for another target, or with other knobs."""

    def program(runtime, problem, *_):
        target = replace(runtime.target(family), **limits or {})
        changed = replace(blueprint.default_knobs(problem, target), **knobs or {})
        return Program(runtime, problem, target, changed)

    # Another target has other size classes, so its programs must not be found in the cache.
    with mock.patch.multiple(prepare, Program=program, designed_for=lambda problem, _: problem):
        clbench.fft.clear_cache()
        try:
            yield
        finally:
            clbench.fft.clear_cache()


@contextmanager
def as_large_images():
    """Convolutions of small images are planned as those of large ones are."""
    with (
        mock.patch.object(blocks, "_COLUMNS", (16, 32)),
        mock.patch.multiple(cyclic, _WIDE=32, _MANY_ZEROS=1),
    ):
        cyclic.cyclic.cache_clear()
        try:
            yield
        finally:
            cyclic.cyclic.cache_clear()


def program_of(device, problem, family=None, limits=None, knobs=None):
    with planned_with(family, limits, knobs):
        return prepare.prepare(device, problem.typed)[0]


def packed_samples(samples, problem):
    """Real samples as they lie in the complex array of an in-place transform, padded with NaN."""
    rows = np.moveaxis(samples, problem.axes[-1], -1)
    padding = [(0, 0)] * (rows.ndim - 1) + [(0, 2 - rows.shape[-1] % 2)]
    rows = np.ascontiguousarray(np.pad(rows, padding, constant_values=np.nan))
    return np.moveaxis(rows.view(COMPLEX_DTYPES[problem.precision]), -1, problem.axes[-1])


def _unpacked(array, problem):
    axis = problem.axes[-1]
    rows = np.ascontiguousarray(np.moveaxis(array, axis, -1)).view(REAL_DTYPES[problem.precision])
    return np.moveaxis(rows[..., : problem.shape[axis]], -1, axis)


def random_input(problem):
    rng = np.random.default_rng(problem.shape)
    if problem.transform in ("r2c", *TRIGONOMETRIC):
        return rng.standard_normal(problem.shape, REAL_DTYPES[problem.precision])
    parts = rng.standard_normal((*problem.complex_shape, 2), REAL_DTYPES[problem.precision])
    return parts.view(COMPLEX_DTYPES[problem.precision])[..., 0]


def reference(problem, data):
    wider = np.float64 if problem.precision == "single" else np.longdouble
    precise = data.astype(np.result_type(data, wider))
    options = {"axes": problem.axes, "s": [problem.shape[axis] for axis in problem.axes]}
    name = "fftn" if problem.transform == "c2c" else "rfftn"
    if problem.transform in TRIGONOMETRIC:
        name, options["type"] = problem.transform[:3] + "n", int(problem.transform[3])
    function = getattr(scipy.fft, "i" * problem.inverse + name)
    if problem.inverse:
        return function(precise, norm="backward" if problem.scaled else "forward", **options)
    return function(precise, **options)


def transformed(device, problem, data, **how):
    """The result of a second execution. The input must be left as it was."""
    program = program_of(device, problem, **how)
    if problem.in_place and problem.transform == "r2c":
        data = packed_samples(data, problem)
    src = clbench.to_device(device, data, problem.layout)
    dst = src if problem.in_place else clbench.empty(device, *problem.array("dst"), problem.layout)
    for _ in range(2):
        dst.set(data if problem.in_place else np.full(dst.shape, np.nan, dst.dtype))
        program.enqueue(src.pointers, dst.pointers)
    if not problem.in_place:
        assert src.get().tobytes() == data.tobytes()
    unpack = problem.in_place and problem.transform == "c2r"
    return _unpacked(dst.get(), problem) if unpack else dst.get()


def worst_error(problem, result, expected):
    """The relative L2 error of the worst transform."""
    errors, sizes = (np.sum(abs(x) ** 2, problem.axes) for x in (result - expected, expected))
    # A very short one can be near zero by chance, so it gets the mean size.
    return float(np.sqrt(np.max(errors / (sizes if problem.points > 8 else sizes.mean()))))


def error_of(device, problem, loudness=1, **how):
    data = random_input(problem)
    data *= np.asarray(loudness, data.real.dtype)
    return worst_error(problem, transformed(device, problem, data, **how), reference(problem, data))


def check(device, problem, **how):
    error = error_of(device, problem, **how)
    assert error <= BOUNDS[problem.precision], f"{problem}: error {error:.2e}"
