"""Random calls of the library's functions, on views of any type of number, against SciPy."""

from dataclasses import dataclass
from random import Random

import numpy as np
import pyopencl.array
import scipy.fft
from fft_checks import BOUNDS

import clbench
from clbench.opencl.arrays.array import upload
from clbench.opencl.arrays.layout import LAYOUTS

FOURIER = [
    name + axes
    for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    for axes in ("", "2", "n")
]
TRIGONOMETRIC = [name + axes for name in ("dct", "idct", "dst", "idst") for axes in ("", "n")]
FUNCTIONS = FOURIER + TRIGONOMETRIC
NARROW = ["f2", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "?"]


@dataclass(frozen=True)
class Case:
    function: str
    arguments: dict
    kind: str  # `numpy`, `pyopencl`, or the layout of a clbench array
    dtype: str
    base: tuple  # the shape of the array that the input is a view of
    index: tuple
    order: tuple
    out: str  # `none`, `plain`, `offset`, `strided`, or `input` where the shape and dtype allow


def draw_call(rng: Random, shape, function=None, doubles=True, lengths=None):
    """A call on about this shape, or on just this one if there are `lengths` to pad and crop to."""
    function = function or rng.choice(FUNCTIONS)
    least = 1 if lengths else 2
    shape = [max(n, least) for n in (1, *shape)[len(shape) >= 2 or not function.endswith("2") :]]
    kind = rng.choice(["numpy", "pyopencl", rng.choice(LAYOUTS)])
    dtypes = ["f4", "f8"][: 1 + doubles]
    if not function.startswith(("rfft", "ihfft")):
        dtypes += ["c8", "c16"][: 1 + doubles] * (3 if function in FOURIER else 1)
    if kind not in LAYOUTS and rng.random() < 0.3:
        dtypes = NARROW if doubles else ["f2"]
    order = list(range(len(shape)))
    order = rng.choice([order, order, order[::-1], rng.sample(order, len(order))])
    base, index = zip(*(_axis(rng, shape[order.index(i)]) for i in range(len(shape))), strict=True)
    out = rng.choice(["none", "none", "plain", "offset", "strided", "input"])
    arguments = _arguments(rng, function, shape, lengths)
    return Case(function, arguments, kind, rng.choice(dtypes), base, index, tuple(order), out)


def _axis(rng, n):
    """A stored length, and the slice of it that has n elements."""
    if rng.random() < 0.5:
        return n, slice(None)
    before, after, step = rng.randrange(4), rng.randrange(3), rng.choice([1, 1, 1, 2, 3, -1, -2])
    last = before + (n - 1) * abs(step)
    down = slice(last, before - 1 if before else None, step)
    return last + 1 + after, slice(before, last + 1, step) if step > 0 else down


def _arguments(rng, function, shape, choices):
    rank, found = len(shape), {"norm": rng.choice([None, "backward", "ortho", "forward"])}
    count = {"2": 2, "n": rng.randint(1, rank)}.get(function[-1], 1)
    axes = rng.choice([list(range(-count, 0)), rng.sample(range(rank), count)])
    lengths = [
        rng.choice(choices or [n, rng.randint(2, n), rng.randint(n, 2 * n)])
        for n in (shape[a] for a in axes)
    ]
    lengths = lengths if rng.random() < 0.5 else None
    if function[-1] in "2n":
        found |= {"s": lengths, "axes": axes}
    else:
        found |= {"n": lengths and lengths[0], "axis": axes[0]}
    if function in TRIGONOMETRIC:
        found |= {"type": rng.randint(1, 4), "orthogonalize": rng.choice([None, True, False])}
    return found


def check_call(device, case):
    """NumPy arrays go to the default device."""
    rng = np.random.default_rng(case.base)
    parts = rng.standard_normal((2, *case.base))
    if case.dtype in NARROW[1:]:
        data = rng.integers(-100 * ("i" in case.dtype), 2 if case.dtype == "?" else 100, case.base)
    else:
        data = parts[0] + 1j * parts[1] if "c" in case.dtype else parts[0]
    data = data.astype(case.dtype)
    given = data[case.index].transpose(case.order)
    whole = placed(device, case.kind, data)
    x = whole[case.index].transpose(case.order)
    try:
        expected, dtype = _expected(case, given)
    except (ValueError, RuntimeError) as refusal:  # of a length that is too short
        with np.testing.assert_raises(type(refusal)):
            getattr(clbench.fft, case.function)(x, **case.arguments)
        return

    in_place = case.out == "input" and (given.shape, given.dtype) == (expected.shape, dtype)
    padding = {"offset": np.s_[1:], "strided": np.s_[::2]}.get(case.out, np.s_[:])
    rows = {"offset": 1, "strided": len(expected)}.get(case.out, 0) + len(expected)
    around = np.full((rows, *expected.shape[1:]), 7, dtype)
    room = placed(device, case.kind, around)
    out = x if in_place else None if case.out in ("none", "input") else room[padding]

    result = getattr(clbench.fft, case.function)(x, **case.arguments, out=out)
    assert type(result) is type(x)
    assert out is None or result is out
    found = fetched(whole)[case.index].transpose(case.order) if in_place else None
    if found is None:
        found = fetched(result) if out is None else fetched(room)[padding]
    assert (found.shape, found.dtype) == (expected.shape, dtype)
    # A short transform can be near zero by chance, and its error is that of its input.
    size = np.linalg.norm(expected) if expected.size > 8 else _size_of_terms(case, given, expected)
    error = np.linalg.norm(found - expected) / (size or 1)
    assert error <= BOUNDS["single" if dtype.char in "fF" else "double"], f"error {error:.2e}"
    # Nothing else may change.
    if in_place:
        given[...] = found
    elif out is not None:
        around[padding] = found
    assert np.array_equal(fetched(whole), data)
    assert np.array_equal(fetched(room), around)


def _expected(case, given):
    def call(x):
        return getattr(scipy.fft, case.function)(x, **case.arguments)

    precise = given.astype(np.result_type(given, np.longdouble))
    if case.function in TRIGONOMETRIC and given.dtype.kind == "c":  # SciPy drops `orthogonalize`
        return call(precise.real) + 1j * call(precise.imag), given.dtype
    return call(precise), call(given).dtype


def _size_of_terms(case, given, expected):
    return max(np.linalg.norm(expected), np.linalg.norm(_expected(case, abs(given + 0.0))[0]))


def placed(device, kind, data):
    if device.dialect == "cuda" and not (kind == "planar" and data.dtype.kind == "c"):
        return upload(device, data)
    if kind == "numpy":
        return data.copy()
    if kind == "pyopencl":
        return pyopencl.array.to_device(device.queue, data)
    return clbench.to_device(device, data, kind)


def fetched(array):
    return array.copy() if isinstance(array, np.ndarray) else array.get()
