"""Random plans and calls over frames, against their definition and `scipy.signal`."""

import math
import warnings
from dataclasses import dataclass, field
from random import Random

import numpy as np
import scipy.fft
import scipy.signal
from fft_checks import BOUNDS
from random_calls import fetched, placed
from random_pipelines import noise

import clbench
from clbench.fft import Spectrogram, Step
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, LAYOUTS, REAL_DTYPES

FUNCTIONS = ["stft", "istft", "spectrogram", "welch"]
_CODE = "z *= gains[position % 5] * (signal % 2 ? -2 : 1);"
_GAINS = np.array([1, 2, 0.5, -1, 4])


@dataclass(frozen=True)
class Framed:
    size: int
    hop: int
    samples: int
    length: int | None = None
    signals: int = 1
    real: bool = False
    precision: str = "single"
    layout: str = "interleaved"
    remove_mean: bool = False
    power: bool = True
    average: int | str | None = None
    input: str | tuple | None = None
    load: bool = False
    store: bool = False
    cuts: tuple = ()


@dataclass(frozen=True)
class FramedCall:
    function: str
    shape: tuple
    dtype: str
    kind: str = "numpy"
    keywords: dict = field(default_factory=dict)


def draw_frames(rng: Random, size, most_points):
    """A plan or a call, with frames of at most this size."""
    size = min(size, max(1, most_points // 8))
    size = rng.choice([size, 1 << size.bit_length() - 1, size + size % 2])
    hop = rng.choice([1, size + 3, *[max(1, size // 4), rng.randint(1, size)] * 2])
    hop = max(hop, size**2 // most_points)  # a boundary adds a frame for each hop in a frame
    signals = rng.choice([1, 1, 2, 3])
    frames = math.ceil(max(1, most_points // (signals * (size + 3))) ** rng.random())
    samples = size + (frames - 1) * hop + rng.randrange(hop)
    if rng.random() < 0.4:
        return draw_framed_call(rng, rng.choice(FUNCTIONS), [signals, samples], size, hop)
    return draw_framed(rng, size, hop, samples, signals)


def draw_framed(rng, size, hop, samples, signals):
    real, power, part = (
        rng.random() < 0.5,
        rng.random() < 0.75,
        rng.choice(["i1", "i2", "u1", "f2"]),
    )
    return Framed(
        size,
        hop,
        samples,
        rng.choice([None, None, 2 * size, size + 1]),
        signals,
        real,
        rng.choice(["single", "single", "double"]),
        rng.choice(LAYOUTS),
        rng.random() < 0.5,
        power,
        rng.choice([None, 1, 3, rng.randint(2, 200), "all", "all"]) if power else None,
        rng.choice([None, part if real else (part, 2)]),
        rng.random() < 0.3,
        rng.random() < 0.3,
        tuple(sorted(rng.randint(0, samples) for _ in range(rng.randrange(5)))),
    )


def draw_framed_call(rng, function, shape, size, hop):
    """The last axis of `shape` has the samples."""
    axis, usual = rng.randrange(len(shape)), function != "spectrogram"
    keywords = {
        "nperseg": size,
        "noverlap": size - hop,
        "nfft": rng.choice([None, None, 2 * size, size + 1]),
        "fs": rng.choice([1, 48e3]),
        "window": rng.choice(["boxcar", "hamming", ("kaiser", 3)]),
        "return_onesided": rng.random() < 0.7,
        "axis": axis - rng.choice([0, len(shape)]),
    }
    if function != "istft":
        keywords["detrend"] = rng.choice([False, "constant", "constant", "linear"])
    if "stft" in function:
        keywords["scaling"] = rng.choice(["spectrum", "psd"])
        keywords["boundary"] = rng.choice(["zeros", "zeros", None, "even", "odd", "constant"])
        keywords["padded"] = rng.random() < 0.7
    else:
        keywords["scaling"] = rng.choice(["spectrum", "density"])
        name, rare = ("average", ["median"]) if usual else ("mode", ["complex", "magnitude"])
        keywords |= {name: rng.choice(rare)} if rng.random() < 0.3 else {}
    kind = rng.choice(["numpy", "numpy", "pyopencl", rng.choice(LAYOUTS)])
    dtype = rng.choice(["f4", "f4", "c8", "c8", "f8", "c16", "i2"])
    shape = [*shape]
    shape.insert(axis, shape.pop())
    return FramedCall(function, tuple(shape), dtype, kind, keywords)


def _stepped(data):
    """Of (signal, ..., position)."""
    signals = np.where(np.arange(len(data)) % 2, -2, 1).reshape(-1, *[1] * (data.ndim - 1))
    return data * signals * _GAINS[np.arange(data.shape[-1]) % 5]


def plan_of(device, case, **options):
    dtype = (REAL_DTYPES if case.real else COMPLEX_DTYPES)[case.precision]
    return Spectrogram(
        device,
        window_of(case),
        case.hop,
        dtype,
        length=case.length,
        remove_mean=case.remove_mean,
        power=case.power,
        average=case.average,
        signals=case.signals,
        layout=case.layout,
        load=Step(_CODE, gains=_GAINS) if case.load else None,
        store=Step(_CODE, gains=_GAINS) if case.store else None,
        input_dtype=case.input,
        **options,
    )


def window_of(case):
    return np.random.default_rng(case.size).uniform(0.5, 1, case.size).astype("f4")


def samples_of(case):
    own = (REAL_DTYPES if case.real else COMPLEX_DTYPES)[case.precision]
    dtype = np.dtype(case.input or own)
    data = noise((case.signals, case.samples, *dtype.shape), dtype.base)
    return data + dtype.base.type(case.remove_mean)


def rows_of(case, data):
    """The right rows, of which the last may be the mean of too few frames; and their usual size."""
    x = data.astype(np.clongdouble if case.precision == "double" else complex)
    x = x[..., 0] + 1j * x[..., 1] if isinstance(case.input, tuple) else x
    x = _stepped(x) if case.load else x
    starts = np.arange(0, case.samples - case.size + 1, case.hop)
    frames = x[:, starts[:, None] + np.arange(case.size)]
    usual = np.sqrt(case.size * np.mean(abs(x) ** 2)) ** (1 + case.power)
    frames = frames - frames.mean(-1, keepdims=True) if case.remove_mean else frames
    points = case.length or case.size
    rows = scipy.fft.fft(frames * window_of(case), points)[..., : points // (1 + case.real) + 1]
    rows = abs(rows) ** 2 if case.power else rows
    if case.average and starts.size:
        firsts = np.arange(0, starts.size, starts.size if case.average == "all" else case.average)
        rows = np.add.reduceat(rows, firsts, 1) / np.diff([*firsts, starts.size])[:, None]
    return _stepped(rows) if case.store else rows, usual


def check_framed(device, case, **options):
    plan, data = plan_of(device, case, **options), samples_of(case)
    expected, usual = rows_of(case, data)

    def check(found, expected):
        assert found.shape == expected.shape
        size = max(np.linalg.norm(expected), usual * math.sqrt(expected.size) / 2)
        error = np.linalg.norm(found - expected) / size
        assert error <= (1 + case.power) * BOUNDS[case.precision], f"error {error:.2e}"

    src = clbench.to_device(device, data, case.layout)
    rows, bins = plan.output_shape(case.samples)
    if rows:
        dtype = (REAL_DTYPES if case.power else COMPLEX_DTYPES)[case.precision]
        poison = np.full((case.signals, rows, bins), np.nan, dtype)
        plan.execute(src, dst := clbench.to_device(device, poison, case.layout))
        check(dst.get(), expected[:, :rows])
    cuts = zip((0, *case.cuts), (*case.cuts, case.samples), strict=True)
    blocks = [src[:, start:end] for start, end in cuts if start < end]
    pieces = [
        piece.get() for piece in (*map(plan.push, blocks), plan.finish()) if piece is not None
    ]
    if expected.size:
        check(np.concatenate(pieces, 1), expected)
    assert bool(pieces) == bool(expected.size) and np.array_equal(src.get(), data)
    return plan


def check_framed_call(device, case):
    data, keywords = noise(case.shape, case.dtype), dict(case.keywords)
    dtype = np.result_type(data, "f4")
    with warnings.catch_warnings(action="ignore"):
        if case.function == "istft":
            *_, data = scipy.signal.stft(data, **keywords)
            del keywords["padded"], keywords["return_onesided"]
            axis = keywords.pop("axis") % len(case.shape)
            halved = case.keywords["return_onesided"] and dtype.kind != "c"
            keywords |= {"freq_axis": axis, "input_onesided": halved}
            if halved and (keywords["nfft"] or 0) == 0 and data.shape[axis] == 1:
                keywords["nfft"] = 1
            # Frames of one sample have no boundary, and SciPy would cut off all by `[0:-0]`.
            keywords["boundary"] = bool(keywords["boundary"]) and keywords["nperseg"] > 1
            data = np.ascontiguousarray(data)
        theirs, ours = (getattr(module, case.function) for module in (scipy.signal, clbench.fft))
        *axes, expected = theirs(data.astype(np.result_type(data, float)), **keywords)
        if not expected.size and case.kind != "numpy":
            return
        *found_axes, found = ours(x := placed(device, case.kind, data), **keywords)
        *axes_again, again = ours(placed(device, case.kind, data), **keywords)
        own = theirs(data, **keywords)[-1]
    assert type(again) is type(x) and all(map(np.array_equal, axes_again, found_axes))
    np.testing.assert_array_equal(fetched(again), fetched(found), strict=True)
    assert type(found) is type(x) and getattr(found, "layout", case.kind) == case.kind
    found = fetched(found)
    assert (found.shape, found.dtype) == (own.shape, own.dtype)
    for a, b in zip(found_axes, axes, strict=True):
        np.testing.assert_allclose(a, b, 1e-14, 1e-14)
    # SciPy's double is no better than ours. What a trend leaves can be as small as its rounding.
    bound = 4 * BOUNDS["single" if dtype.char in "fF" else "double"]
    whole = keywords | {"detrend": False} if "detrend" in keywords else keywords
    with warnings.catch_warnings(action="ignore"):
        size = max(np.linalg.norm(expected), np.linalg.norm(theirs(data, **whole)[-1]))
    assert np.linalg.norm(found - expected) <= bound * size
