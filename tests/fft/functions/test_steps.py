"""Users' steps and narrow storage in a plan's load and store."""

import numpy as np
import pyopencl.array
import pytest
from fft_checks import SHORT, planned_with, problem_of
from random_pipelines import Fused, FusedPlan, check_plan, noise

import clbench
from clbench import DeviceError, InputError, UnsupportedError
from clbench.fft import Plan, Step

SHAPE = (3, 20)
BOTH = {"load": True, "store": True}


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.mark.parametrize("family", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("problem", "fused", "knobs"),
    [
        (problem_of((5, 24), layout="planar"), Fused(**BOTH, input=("i2", 2)), {}),
        slow(problem_of((5, 24), layout="blocked", in_place=True), Fused(**BOTH), {}),
        slow(problem_of((2, 480)), Fused(input=("f2", 2), output=("f2", 2)), SHORT),
        slow(problem_of((4, 6, 10), [1, 2]), Fused(**BOTH, input="u1", output="real"), {}),
        slow(problem_of((4, 64), transform="r2c"), Fused(**BOTH, input="i1", output="f2"), {}),
        (problem_of((1, 3, 64), [1, 2], transform="r2c"), Fused(output="real"), SHORT),
        slow(problem_of((1, 3, 60000), [1, 2], transform="r2c"), Fused(output=("f2", 2)), {}),
        slow(problem_of((4, 45), transform="c2r", precision="double"), Fused(**BOTH), {}),
        slow(problem_of((4, 149, 3), [1]), Fused(**BOTH, input="f2"), SHORT),
        slow(problem_of((4, 30), transform="dct2"), Fused(**BOTH, input="u2", output="f2"), {}),
    ],
    ids=str,
)
def test_steps_and_storage_types_agree_with_numpy(device, family, problem, fused, knobs):
    with planned_with(family=family, knobs=knobs):
        check_plan(device, FusedPlan(problem, fused))


def test_a_step_adds_no_kernel(device):
    steps = {"load": Step("z *= 2;"), "store": Step("z = dot(z, z);")}
    plan = Plan(device, SHAPE, ndim=1, input_dtype=(np.int8, 2), output_dtype=np.float32, **steps)
    data, power = noise((*SHAPE, 2), np.int8), clbench.empty(device, SHAPE, np.float32)
    assert len(plan.execute(clbench.to_device(device, data), power)) == 1
    expected = abs(np.fft.fft(2 * (data @ [1, 1j]))) ** 2
    np.testing.assert_allclose(power.get(), expected, atol=1e-6 * expected.max())


@pytest.fixture(scope="module")
def weighted(device):
    step = Step("z *= gain * weights[position];", gain=2.0, weights=np.ones(20))
    return Plan(device, SHAPE, ndim=1, load=step)


def test_arguments_change_for_one_call(device, weighted):
    data, target = noise(SHAPE, "c8"), clbench.empty(device, SHAPE, "c8")
    ramp = np.arange(20, dtype="f4")
    for arguments, factor in [
        ({"gain": 3}, 3),
        ({"weights": ramp}, 2 * ramp),
        ({"weights": clbench.to_device(device, ramp), "gain": -1.0}, -ramp),
        ({"weights": pyopencl.array.to_device(device.queue, ramp)}, 2 * ramp),
        (None, 2),
    ]:
        weighted.execute(clbench.to_device(device, data), target, arguments=arguments)
        np.testing.assert_allclose(target.get(), np.fft.fft(data * factor), atol=2e-4)


def test_arguments_that_do_not_fit_leave_the_output_alone(device, weighted):
    source, target = (clbench.to_device(device, np.ones(SHAPE, "c8")) for _ in range(2))
    for arguments, cause in [
        ({"gian": 1.0}, "no step has an argument 'gian'"),
        ({"gain": 1j}, "now a float2, and was planned as a float"),
        ({"weights": np.ones(19)}, r"\(19,\) array of float, and was planned as a \(20,\)"),
        ({"weights": clbench.to_device(device, np.ones(40, "f4"))[::2]}, "no view"),
        ({"weights": "hann"}, "no array of numbers"),
    ]:
        with pytest.raises(InputError, match=cause):
            weighted.execute(source, target, arguments=arguments)
    assert np.all(target.get() == 1)


COMPLEX = {"h": np.ones(20, "c8"), "c": 1j}


@pytest.mark.parametrize(
    ("code", "arguments", "cause"),
    [
        ("z *= h[position];", COMPLEX, r"`z \*= h\[position\]` multiplies part by part.*cmul"),
        ("z = 2 * z * (c + 1); // turn", COMPLEX, "cmul"),
        ("const cplx w = cconj(h[position]);\nif (signal) z = w * z;", COMPLEX, "cmul"),
        ("#define T 0.5f\nz *= (cplx)(cos(T), sin(T));", {}, "cmul"),
        ("z *= cplx(0, 1);", {}, r"`z \*= cplx\(0, 1\)` .*cmul"),
        ("#define H (h + position)\nz *= *H;", COMPLEX, "cmul"),
        ("z = mad(z, vload2(position, w).yx, z);", {"w": np.ones(40)}, "cmul"),
        ("z *= w[min(position << 1, 0x10L) + n];", {"w": np.ones(17), "n": np.uint8(1)}, "1 to 17"),
        ("z /= h[position];", COMPLEX, "divides part by part"),
        ("z = 1 / z;", {}, "divides part by part"),
        ("z = exp(-z);", {}, "each part by itself"),
        ("z = w[position];", {"w": np.ones(20)}, "sets both parts"),
        ("z *= w[position];", {"w": np.ones(19)}, "elements 0 to 19, and there are 19"),
        ("int i = signal * 20 + position; z *= w[i / 2];", {"w": np.ones(29)}, "0 to 29"),
        ("z *= w[index[0] - lag];", {"w": np.ones(3), "lag": 1}, "elements -1 to 1"),
        ("z *= index[2];", {}, "and there are 2"),
    ],
)
def test_code_that_would_mislead_is_refused(device, code, arguments, cause):
    with pytest.raises(InputError, match=cause):
        Plan(device, SHAPE, ndim=1, load=Step(code, **arguments))


def test_code_that_means_what_it_says_is_taken(device):
    code = """
        z = cmul(z, h[position]) / dot(c, c) + c * h[position].x;
        if (position < 5) z *= w[position];
        z *= position >= 15 ? w[position - 15] : 1;
        int index = 0;
        for (int k = 0; k < 4; k++) index++;
        z *= (w + 5)[index - 5] * c.yy;
        if (signal > 0) return z;
        z = z.x > 1e9f ? 0 : z * w[5 * signal];
    """
    data, h, w = noise(SHAPE, "c8"), noise((20,), "c8"), np.arange(1.0, 6)
    load, store = Step(code, h=h, c=1j, w=w), Step("z = dot(z, z); z = sqrt(z);")
    plan = Plan(device, SHAPE, ndim=1, load=load, store=store, output_dtype="f4")
    plan.execute(clbench.to_device(device, data), found := clbench.empty(device, SHAPE, "f4"))
    expected = np.fft.fft((data * h + 1j * h.real) * np.r_[w, np.ones(10), w] * 5)
    np.testing.assert_allclose(found.get(), abs(expected), atol=1e-3)


@pytest.mark.parametrize("family", ["cpu", pytest.param("gpu", marks=pytest.mark.slow)])
def test_a_step_has_the_index_along_each_axis(device, family):
    data, window = noise((2, 3, 16, 9), "c8"), np.hanning(16)
    with pytest.raises(InputError, match=r"0 to 143, and there are 16.*index\[k\]"):
        Plan(device, data.shape, axes=(2,), load=Step("z *= w[position];", w=window))
    step = Step("z *= w[index[2]] * (index[0] + 2 * index[1] - index[3]);", w=window)
    plan = Plan(device, data.shape, axes=(2,), load=step, family=family)
    plan.execute(clbench.to_device(device, data), found := clbench.empty(device, data.shape, "c8"))
    a, b, c, d = np.indices(data.shape)
    expected = np.fft.fft(data * window[c] * (a + 2 * b - d), axis=2)
    np.testing.assert_allclose(found.get(), expected, atol=1e-4)


def test_a_new_argument_must_be_one_steps_and_keep_its_index_inside(device):
    load = Step("z *= gain * w[position + lag];", gain=1.0, lag=0, w=np.ones(21))
    plan = Plan(device, SHAPE, ndim=1, load=load, store=Step("z *= gain;", gain=1.0))
    arrays = [clbench.empty(device, SHAPE, "c8") for _ in range(2)]
    plan.execute(*arrays, arguments={"lag": 1})
    for arguments, cause in [({"gain": 2.0}, "both steps"), ({"lag": 2}, "2 to 21")]:
        with pytest.raises(InputError, match=cause):
            plan.execute(*arrays, arguments=arguments)


def test_a_whole_number_out_of_range_is_refused(device):
    plan = Plan(device, SHAPE, ndim=1, load=Step("z *= count;", count=np.int8(1)))
    arrays = [clbench.empty(device, SHAPE, "c8") for _ in range(2)]
    with pytest.raises(InputError, match="`count` is 300"):
        plan.execute(*arrays, arguments={"count": 300})


def test_a_step_that_does_not_compile_shows_its_own_line(device):
    step = Step("z *= 2;\n  z *= windo[position];", window=np.ones(20))
    with pytest.raises(InputError, match=r"store step does not compile") as raised:
        Plan(device, SHAPE, ndim=1, load=Step("z = -z;"), store=step)
    assert "undeclared identifier 'windo'" in str(raised.value)
    assert "line 2: z *= windo[position];" in str(raised.value)


def test_a_fault_of_the_driver_is_not_blamed_on_a_step(device):
    faulty = clbench.Device(device.queue)
    faulty.build = lambda text, *more: device.build(text.replace("BUFFERS", "BUFFERS ?"), *more)
    with pytest.raises(DeviceError):
        Plan(faulty, SHAPE, ndim=1, load=Step("z = -z;"))


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"load": "z *= 2;"}, InputError, "must be a clbench.fft.Step, not str"),
        ({"input_dtype": np.int32}, InputError, r"cannot be int32 here.*\(int16, 2\)"),
        ({"output_dtype": np.int16}, InputError, "cannot be int16"),
        ({"input_dtype": "short pairs"}, InputError, "is no dtype"),
        ({"input_dtype": ("i2", 2), "transform": "r2c"}, InputError, r"cannot be \(int16, 2\)"),
        ({"input_dtype": "f2", "in_place": True}, InputError, "own dtype"),
        ({"load": Step(""), "transform": "r2c", "in_place": True}, UnsupportedError, "of place"),
        ({"output_dtype": "f2", "transform": "dct2"}, UnsupportedError, "not in half"),
        ({"load": Step("", weights=[])}, InputError, "empty"),
    ],
)
def test_bad_ends_name_their_cause(device, options, error, cause):
    with pytest.raises(error, match=cause):
        Plan(device, SHAPE, **options)


@pytest.mark.parametrize("name", ["z", "position", "two words", "größe"])
def test_an_argument_needs_a_name_of_its_own(name):
    with pytest.raises(InputError, match="cannot be named"):
        Step("", **{name: 1})


@pytest.mark.parametrize("dtype", ["f2", "i1", "u1", "i2", "u2"])
def test_narrow_arrays_come_back_as_they_went(device, dtype):
    data = noise((3, 5), dtype)
    found = clbench.to_device(device, data).get()
    assert (found.dtype, found.tobytes()) == (data.dtype, data.tobytes())
