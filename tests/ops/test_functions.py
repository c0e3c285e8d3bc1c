"""The operations against NumPy, in the kernels made for CPUs and in those made for GPUs."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pyopencl as cl
import pytest

import clbench
from clbench import ops

LAYOUTS = ("interleaved", "planar", "blocked")
ALPHA = 0.3 - 1.7j
# Shorter than a vector, a block and a work-group, and longer with a ragged end.
SHAPES = ((1, 1), (3, 11), (2, 67, 131), (2, 128, 192))
OPERATIONS = {
    "multiply": (ops.multiply, np.multiply),
    "conj_multiply": (ops.conj_multiply, lambda x, y: x * y.conj()),
    "scale": (lambda x, y: ops.scale(ALPHA, x), lambda x, y: ALPHA * x),
    "axpy": (lambda x, y: ops.axpy(ALPHA, x, y), lambda x, y: ALPHA * x + y),
    "abs2": (lambda x, y: ops.abs2(x), lambda x, y: abs(x) ** 2),
    "dot": (ops.dot, lambda x, y: (x * y).sum()),
    "vdot": (lambda x, y: ops.dot(x, y, conjugate=True), np.vdot),
}


def posing_as(device, **changes):
    """A device whose kernels are chosen as for another kind."""
    if changes.get("kind") == "cpu" and device.info.kind != "cpu":
        # A GPU would reserve the transpose's private tile for each of its threads: gigabytes.
        device = clbench.open_device("cpu")
    other = clbench.Device(device.queue)
    other.info = replace(device.info, **changes)
    return other


@pytest.fixture(scope="module")
def families(device):
    return {kind: posing_as(device, kind=kind) for kind in ("cpu", "gpu")}


def random(shape, dtype, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.normal(1, 1, shape) + 1j * rng.normal(0, 1, shape)).astype(dtype)


def sampled(*axes, every):
    """Every combination, of which all but each `every`-th are slow: each builds a program."""
    return [
        pytest.param(*values, marks=() if at % every == 0 else pytest.mark.slow)
        for at, values in enumerate(product(*axes))
    ]


@pytest.mark.parametrize(
    ("name", "family", "dtype", "layout"),
    sampled(OPERATIONS, ("cpu", "gpu"), ("c8", "c16"), LAYOUTS, every=7),
)
def test_arithmetic_agrees_with_numpy(families, name, family, dtype, layout):
    ours, numpys = OPERATIONS[name]
    for shape in SHAPES:
        x, y = random(shape, dtype, 1), random(shape, dtype, 2)
        result = ours(*(clbench.to_device(families[family], a, layout) for a in (x, y)))
        right = numpys(x.astype(np.clongdouble), y.astype(np.clongdouble))
        assert result.shape == right.shape
        assert np.abs(result.get() - right).max() <= 4 * np.finfo(dtype).eps * np.abs(right).max()


@pytest.mark.parametrize(
    ("family", "dtype", "layout"), sampled(("cpu", "gpu"), ("c8", "c16"), LAYOUTS, every=7)
)
def test_transpose_swaps_the_last_two_axes(families, family, dtype, layout):
    for shape in ((2, 67, 131), (128, 192), (3, 2, 33, 70)):
        x = random(shape, dtype)
        result = ops.transpose(clbench.to_device(families[family], x, layout))
        np.testing.assert_array_equal(result.get(), x.swapaxes(-1, -2), strict=True)


@pytest.mark.parametrize(
    ("shape", "family"),
    sampled(((2, 3000, 3), (1, 5000), (9, 700), (1, 1), (2, 1500)), ("cpu", "gpu"), every=9),
)
def test_transpose_of_thin_matrices(families, family, shape):
    x = random(shape, "c16")
    result = ops.transpose(clbench.to_device(families[family], x, "blocked"))
    np.testing.assert_array_equal(result.get(), x.swapaxes(-1, -2))


@pytest.mark.parametrize(
    ("family", "dtype", "pair"),
    sampled(("cpu", "gpu"), ("c8", "c16"), list(permutations(LAYOUTS, 2)), every=7),
)
def test_convert_keeps_every_bit(families, family, dtype, pair):
    bits = np.random.default_rng(0).bytes(20011 * np.dtype(dtype).itemsize)  # NaNs among them
    source = clbench.to_device(families[family], np.frombuffer(bits, dtype), pair[0])
    result = ops.convert(source, pair[1])
    assert result.layout == pair[1]
    assert result.get().tobytes() == bits


def test_layouts_mix_and_the_output_may_be_an_input(device):
    x, y = random(5003, "c8", 1), random(5003, "c8", 2)
    on_x, on_y = clbench.to_device(device, x, "planar"), clbench.to_device(device, y, "blocked")
    assert ops.axpy(2, on_x, on_y, out=on_y) is on_y
    np.testing.assert_array_equal(on_y.get(), 2 * x + y)
    np.testing.assert_array_equal(on_x.get(), x)


@pytest.mark.parametrize("dtype", ["c8", "f8"])
def test_a_copy_is_independent(device, dtype):
    x = np.arange(100).astype(dtype)
    original = clbench.to_device(device, x, "planar")
    copy = ops.copy(original)
    original.set(-x)
    np.testing.assert_array_equal(ops.copy(copy, out=copy).get(), x)


@pytest.mark.parametrize("layout", sampled(LAYOUTS[::-1], every=3))
def test_stores_past_the_cache(device, layout):
    cacheless = posing_as(device, kind="cpu", cache_memory=0)
    for shape in ((72, 131), (67, 131)):  # the transpose's rows are aligned, and not
        x = random(shape, "c8")
        array = clbench.to_device(cacheless, x, layout)
        np.testing.assert_array_equal(ops.transpose(ops.copy(array)).get(), x.T)


@pytest.mark.slow
@pytest.mark.parametrize(
    "limits",
    [
        {"kind": "gpu", "max_work_group": 1},
        {"kind": "gpu", "max_work_group": 48, "local_memory": 4096},
        {"kind": "cpu", "vector_width": 1},
        {"kind": "cpu", "vector_width": 16},
    ],
    ids=str,
)
def test_other_devices_limits(device, limits):
    x = random((37, 171), "c8")
    array = clbench.to_device(posing_as(device, **limits), x, "blocked")
    np.testing.assert_array_equal(ops.transpose(ops.scale(2, array)).get(), 2 * x.T)
    np.testing.assert_allclose(ops.dot(array, array).get(), (x.astype("c16") ** 2).sum(), 2e-6)


@pytest.mark.slow
def test_a_long_dot_product_stays_accurate(device):
    x = random(2**24, "c8")
    array = clbench.to_device(device, x)
    right = (np.abs(x.astype("c16")) ** 2).sum()
    np.testing.assert_allclose(ops.dot(array, array, conjugate=True).get(), right, 3e-7)


@pytest.mark.slow
def test_arrays_past_2_to_the_31_bytes(device):
    shape = (2**14 + 8, 2**14 + 3)
    if device.info.max_allocation < 8 * shape[0] * shape[1] or device.info.global_memory < 6e9:
        pytest.skip("the device has too little memory")
    x = clbench.empty(device, shape, "c8", "blocked")
    cl.enqueue_fill_buffer(device.queue, x.buffers[0], np.float32(0), 0, x.buffers[0].size)
    last = (np.arange(shape[1]) % 7 * 1j).astype("c8")
    x.set_region(-1, last)
    ops.scale(2, x, out=x)
    np.testing.assert_array_equal(ops.transpose(x).get_region(np.s_[:, -1]), 2 * last)
    assert ops.dot(x, x).get() == (4 * last**2).sum()


def test_bad_arguments_are_named(device):
    x = clbench.to_device(device, random((4, 4), "c8"))
    released = ops.copy(x)
    released.release()
    elsewhere = clbench.empty(clbench.Device(cl.CommandQueue(device.context)), (4, 4), "c8")
    for message, call in {
        "one shape": lambda: ops.multiply(x, clbench.empty(device, 16, "c8")),
        "one dtype": lambda: ops.dot(x, clbench.empty(device, (4, 4), "c16")),
        "not ndarray": lambda: ops.multiply(x, x.get()),
        "takes complex arrays": lambda: ops.scale(2, clbench.empty(device, 4, "f4")),
        "alpha must be a number": lambda: ops.scale(x, 2),
        r"the result is \(4, 4\) float32": lambda: ops.abs2(x, out=x),
        "in place": lambda: ops.transpose(x, out=x),
        "two axes": lambda: ops.transpose(clbench.empty(device, 4, "c8")),
        "unknown layout": lambda: ops.convert(x, "split"),
        "conversion is to planar": lambda: ops.convert(x, "planar", out=x),
        "released": lambda: ops.copy(released),
        "different queues": lambda: ops.multiply(x, elsewhere),
    }.items():
        with pytest.raises(clbench.InputError, match=message):
            call()
    with pytest.raises(clbench.UnsupportedError, match="no double precision"):
        ops.abs2(clbench.empty(posing_as(device, fp64=False), 4, "c16"))
