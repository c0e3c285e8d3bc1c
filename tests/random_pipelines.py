"""Random plans with steps and narrow storage, and random convolutions, against NumPy and SciPy."""

import math
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import scipy.fft
import scipy.signal
from fft_checks import BOUNDS, Problem, reference

import clbench
from clbench.fft import Convolution, Plan, Step
from clbench.fft.model.kinds import TRIGONOMETRIC
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, LAYOUTS, REAL_DTYPES

# Three transforms' errors add up as squares.
CONVOLUTION_BOUNDS = {precision: math.sqrt(3) * bound for precision, bound in BOUNDS.items()}
_HALF = 2.0**-11  # the most that rounding to half changes a number by
# Both depend on every name that a step has, and are exact in any precision.
_CODE = "z *= weights[position] * (signal % 3 ? gain : 1);"
_GAIN = -0.5


@dataclass(frozen=True)
class Fused:
    load: bool = False
    store: bool = False
    input: str | tuple | None = None  # a dtype, or `real`
    output: str | tuple | None = None


@dataclass(frozen=True)
class FusedPlan:
    problem: Problem
    fused: Fused


@dataclass(frozen=True)
class Convolved:
    shape: tuple
    filter_shape: tuple
    axes: tuple
    mode: str = "full"
    correlate: bool = False
    real: bool = False
    precision: str = "single"
    layout: str = "interleaved"
    fused: Fused = Fused()


def draw_fused(rng: Random, real_in, real_out):
    def stored(narrow, is_real):
        part = rng.choice(narrow)
        return rng.choice([None, None, part, *([] if is_real else ["real", (part, 2), (part, 2)])])

    ends = stored(["f2", "i1", "u1", "i2", "u2"], real_in), stored(["f2"], real_out)
    return Fused(rng.random() < 0.6, rng.random() < 0.6, *ends)


def draw_plan(rng: Random, problem):
    problem = replace(problem, in_place=problem.in_place and "r" not in problem.transform)
    fused = draw_fused(rng, problem.is_real("src"), problem.is_real("dst"))
    if problem.in_place:
        fused = replace(fused, input=None, output=None)
    if problem.transform in TRIGONOMETRIC and len(problem.axes) > 1:
        fused = replace(fused, output=None)
    return FusedPlan(problem, fused)


def draw_convolution(rng: Random, problem):
    """Of the problem's array, over its axes."""
    mode, real = rng.choice(["full", "same", "valid", "circular", "circular"]), rng.random() < 0.5
    longest = 1 if mode in ("valid", "circular") or len(problem.axes) > 2 else 2

    def taps(axis, n):
        if axis not in problem.axes:
            return rng.choice([1, n])
        return rng.choice([n, rng.randint(1, longest * n), math.ceil(n ** rng.random())])

    sizes = tuple(taps(axis, n) for axis, n in enumerate(problem.shape))
    fused = draw_fused(rng, real, real) if rng.random() < 0.3 else Fused()
    kind = mode, rng.random() < 0.3, real, problem.precision, rng.choice(LAYOUTS)
    case = Convolved(problem.shape, sizes, problem.axes, *kind, fused)
    if len(case.axes) > 1 and rng.random() < 0.3:  # small images with no padding are rare otherwise
        shape = tuple(rng.randint(1, 30) for _ in case.shape)
        sizes = tuple(min(n, taps(axis, n)) for axis, n in enumerate(shape))
        return Convolved(shape, sizes, case.axes, "circular", case.correlate, False, *kind[3:])
    return case


def check_plan(device, case, **options):
    problem = case.problem
    (shape, dtype), (out_shape, _) = problem.array("src"), problem.array("dst")
    plan = Plan(
        device,
        problem.shape,
        dtype,
        axes=problem.axes,
        transform=problem.transform,
        direction=problem.direction,
        layout=problem.layout,
        in_place=problem.in_place,
        scaled=problem.scaled,
        **_keywords(case.fused, problem.precision, shape, out_shape, min(problem.axes)),
        **options,
    )

    def transformed(data):
        return reference(problem, data.astype(np.result_type(data, dtype)))

    bound = BOUNDS[problem.precision]
    _check(device, plan, case.fused, min(problem.axes), transformed, bound)
    return plan


def check_convolution(device, case, **options):
    dtype = (REAL_DTYPES if case.real else COMPLEX_DTYPES)[case.precision]
    taps = noise(case.filter_shape, dtype, seed=1)
    out_shape = convolved(np.zeros(case.shape), taps, case).shape
    plan = Convolution(
        device,
        case.shape,
        dtype,
        taps,
        mode=case.mode,
        correlate=case.correlate,
        axes=case.axes,
        layout=case.layout,
        **_keywords(case.fused, case.precision, case.shape, out_shape, min(case.axes)),
        **options,
    )
    reference, bound = lambda x: convolved(x, taps, case), CONVOLUTION_BOUNDS[case.precision]
    _check(device, plan, case.fused, min(case.axes), reference, bound, taps)
    return plan


def convolved(signals, taps, case):
    wider = np.float64 if case.precision == "single" else np.longdouble
    signals, taps = (x.astype(np.result_type(x, taps, wider)) for x in (signals, taps))
    if case.mode != "circular":
        taps = np.flip(taps, case.axes).conj() if case.correlate else taps
        return scipy.signal.fftconvolve(signals, taps, case.mode, case.axes)
    lengths = [case.shape[axis] for axis in case.axes]
    a, b = (scipy.fft.fftn(x, lengths, case.axes) for x in (signals, taps))
    result = scipy.fft.ifftn(a * (b.conj() if case.correlate else b), axes=case.axes)
    return result.real if case.real else result


def noise(shape, dtype, seed=0):
    rng, dtype = np.random.default_rng([seed, *shape]), np.dtype(dtype)
    if dtype.kind in "biu":
        return rng.integers(-100 * (dtype.kind == "i"), 100, shape).astype(dtype)
    real, imag = rng.standard_normal((2, *shape))
    return (real + 1j * imag if dtype.kind == "c" else real).astype(dtype)


def _dtype(stored, precision):
    return REAL_DTYPES[precision] if stored == "real" else stored and np.dtype(stored)


def _weights(shape):
    return 2.0 ** np.random.default_rng(shape).integers(-1, 2, shape)


def _keywords(fused, precision, shape, out_shape, first):
    def step(shape):
        return Step(_CODE, weights=_weights(shape[first:]), gain=_GAIN)

    return {
        "load": step(shape) if fused.load else None,
        "store": step(out_shape) if fused.store else None,
        "input_dtype": _dtype(fused.input, precision),
        "output_dtype": _dtype(fused.output, precision),
    }


def _stepped(data, first):
    signals = np.arange(math.prod(data.shape[:first]))
    gains = np.where(signals % 3, _GAIN, 1).reshape(data.shape[:first] + (1,) * (data.ndim - first))
    return data * (gains * _weights(data.shape[first:])).astype(np.float32)


def _as_numbers(data, stored):
    is_pair = isinstance(stored, tuple)
    data = data.astype(np.result_type(data, np.float32))
    return data[..., 0] + 1j * data[..., 1] if is_pair else data


def _check(device, plan, fused, first, reference, bound, taps=None):
    src, dst, in_place = (
        plan.problem.src,
        plan.problem.dst,
        getattr(plan.problem, "in_place", False),
    )
    data = noise(src.shape + src.dtype.shape, src.dtype.base)
    values = _as_numbers(data, fused.input)
    values = _stepped(values, first) if fused.load else values
    expected = reference(values)
    expected = _stepped(expected, first) if fused.store else expected
    # A few results can be near zero by chance, and their error is that of their terms.
    size = np.linalg.norm(expected)
    if expected.size <= 64:
        terms = np.linalg.norm(values) * (1 if taps is None else np.linalg.norm(taps))
        size = max(size, terms * math.sqrt(expected.size / values.size))
    expected = expected if dst.dtype.kind == "c" or _is_pair(fused) else expected.real

    poison = np.full(dst.shape + dst.dtype.shape, np.nan, dst.dtype.base)
    src = clbench.to_device(device, data, plan.problem.layout)
    dst = src if in_place else clbench.to_device(device, poison, plan.problem.layout)
    for _ in range(2):
        dst.set(data if in_place else poison)
        plan.execute(src, dst)
    assert in_place or np.array_equal(src.get(), data)
    found = dst.get()
    if found.dtype == np.float16:
        wanted = np.stack([expected.real, expected.imag], -1) if _is_pair(fused) else expected
        overflows, tiny = abs(wanted) > 65000, 2.0**-24
        assert np.all(abs(found[overflows]) > 64000)
        errors = np.maximum(abs(found - wanted) - _HALF * abs(wanted) - tiny, 0)[~overflows]
    else:
        assert found.shape == expected.shape
        errors = found - expected
    error = np.linalg.norm(errors) / (size or 1)
    assert error <= bound, f"error {error:.2e}"


def _is_pair(fused):
    return isinstance(fused.output, tuple)
