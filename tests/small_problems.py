"""Every public function of the FFT on tiny and degenerate shapes, against SciPy.

All the calls would take millions of builds. So each number has its function and its shape, and the
rest is drawn. Any COUNT numbers in a row give every function every shape.
"""

import itertools
import math
from contextlib import contextmanager
from dataclasses import dataclass, replace
from unittest import mock

import numpy as np
import pyopencl as cl
import random_frames
import scipy.fft
import scipy.signal
from fft_checks import problem_of
from random_calls import FUNCTIONS, NARROW, draw_call, fetched, placed
from random_pipelines import CONVOLUTION_BOUNDS, Convolved, Fused, draw_fused, draw_plan, noise

import clbench
from clbench.fft.model.kinds import KINDS
from clbench.fft.runtime import host_pool
from clbench.opencl.arrays.layout import LAYOUTS

SIDES = 1, 2, 3, 4, 8
SHAPES = [shape for rank in (1, 2, 3) for shape in itertools.product(SIDES, repeat=rank)]
# Convolutions have a second shape, so they come more often. The count is coprime to the shapes'.
NAMES = [*FUNCTIONS, "fftshift", "ifftshift", *["Plan"] * 3, *["Convolution", "fftconvolve"] * 8]
NAMES += [*random_frames.FUNCTIONS, "Spectrogram", "Spectrogram"]
COUNT = len(NAMES) * len(SHAPES)
_GUARD = 4096  # bytes, which is also a multiple of every device's alignment


@dataclass(frozen=True)
class Convolve:
    shapes: tuple
    dtypes: list
    kinds: list
    mode: str
    axes: list | None


@dataclass(frozen=True)
class Shift:
    function: str
    shape: tuple
    dtypes: list
    kind: str
    axes: list | None


def draw_small(rng, number):
    name, shape = NAMES[number % len(NAMES)], SHAPES[number * 37 % len(SHAPES)]
    axes = rng.sample(range(len(shape)), rng.randint(1, len(shape)))
    layout, precision = rng.choice(LAYOUTS), rng.choice(["single", "double"])
    if name in FUNCTIONS:
        return draw_call(rng, shape, name, lengths=SIDES)
    size, hop = rng.choice(SIDES), rng.choice([*SIDES, 9])
    if name == "Spectrogram":  # the stream may be shorter than a frame
        return random_frames.draw_framed(rng, size, hop, math.prod(shape[-2:]), shape[0])
    if name in random_frames.FUNCTIONS:
        return random_frames.draw_framed_call(rng, name, shape, min(size, shape[-1]), hop)
    if name == "Plan":
        kind = rng.choice([k for k in KINDS if k != "dct1" or 1 not in shape] + ["r2c", "c2r"] * 2)
        inverse = {"r2c": False, "c2r": True}.get(kind, rng.random() < 0.5)
        options = {"layout": layout, "in_place": rng.random() < 0.5, "scaled": True}
        problem = problem_of(shape, axes, precision, kind, inverse=inverse, **options)
        return draw_plan(rng, problem) if rng.random() < 0.5 else problem
    if name == "Convolution":
        mode, real = rng.choice(["full", "same", "valid", "circular"]), rng.random() < 0.5
        taps = [rng.choice(SIDES if axis in axes else [1, n]) for axis, n in enumerate(shape)]
        taps = map(min, taps, shape) if mode in ("valid", "circular") else taps
        case = Convolved(shape, tuple(taps), tuple(axes), mode, rng.random() < 0.3, real, precision)
        fused = draw_fused(rng, real, real) if rng.random() < 0.3 else Fused()
        return replace(case, layout=layout, fused=fused)
    kinds = [rng.choice(["numpy", "numpy", "pyopencl", layout]) for _ in range(2)]
    floats = {"single": ["f4", "c8"], "double": ["f8", "c16"]}[precision]
    dtypes = [rng.choice(floats * 5 + NARROW[1:] * (kind not in LAYOUTS)) for kind in kinds]
    named = rng.choice([None, axes])
    if name == "fftconvolve":
        other = [
            rng.choice(SIDES if a in (named or [a]) else [1, n, 3]) for a, n in enumerate(shape)
        ]
        shapes = rng.choice([(shape, tuple(other)), (tuple(other), shape)])
        return Convolve(shapes, dtypes, kinds, rng.choice(["full", "same", "valid"]), named)
    return Shift(name, shape, dtypes[:1], kinds[0], named)


def check_convolve(device, case):
    data = [
        noise(*pair, seed) for seed, pair in enumerate(zip(case.shapes, case.dtypes, strict=True))
    ]
    arrays = [placed(device, kind, x) for kind, x in zip(case.kinds, data, strict=True)]
    precise = [x.astype(np.result_type(x, np.longdouble)) for x in data]
    try:
        expected = scipy.signal.fftconvolve(*precise, case.mode, case.axes)
    except ValueError:
        with np.testing.assert_raises(clbench.InputError):
            clbench.fft.fftconvolve(*arrays, case.mode, case.axes)
        return
    found = fetched(clbench.fft.fftconvolve(*arrays, case.mode, case.axes))
    assert found.shape == expected.shape
    if all(x.dtype.kind in "fc" for x in data):
        assert found.dtype == np.result_type(*data)
    terms = math.prod(np.linalg.norm(x) for x in precise)
    bound = CONVOLUTION_BOUNDS["single" if found.dtype.char in "fF" else "double"]
    assert np.linalg.norm(found - expected) <= bound * max(terms, np.linalg.norm(expected))


def check_shift(device, case):
    data = noise(case.shape, *case.dtypes)
    found = getattr(clbench.fft, case.function)(placed(device, case.kind, data), case.axes)
    expected = getattr(scipy.fft, case.function)(data, case.axes)
    np.testing.assert_array_equal(fetched(found), expected, strict=True)


@contextmanager
def guarded(device):
    """Every output and all scratch lie between two bands of bytes, which must stay as they are."""
    allocate, aligned_bytes, buffers, arrays = device.allocate, host_pool.aligned_bytes, [], []

    def on_device(nbytes, flags=0, host=None):
        if host is not None:
            return allocate(nbytes, flags, host)
        whole = allocate(nbytes + 2 * _GUARD)
        for start in (0, _GUARD + nbytes):
            cl.enqueue_copy(device.queue, whole, np.full(_GUARD, 0xFF, "u1"), dst_offset=start)
            buffers.append((whole, start))
        return whole.get_sub_region(_GUARD, nbytes)

    def on_the_host(nbytes):
        whole = aligned_bytes(nbytes + 2 * _GUARD)
        whole[:] = 0xFF
        arrays.extend([whole[:_GUARD], whole[-_GUARD:]])
        return whole[_GUARD:-_GUARD]

    with (
        mock.patch.object(device, "allocate", on_device),
        mock.patch.object(host_pool, "aligned_bytes", on_the_host),
    ):
        yield
    for whole, start in buffers:
        arrays.append(np.zeros(_GUARD, "u1"))
        cl.enqueue_copy(device.queue, arrays[-1], whole, src_offset=start)
    assert all(np.all(band == 0xFF) for band in arrays), "a guard band was written to"
