"""SciPy's calls go to the device once they have earned a build, and stay there if it is faster."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
import scipy.fft
from random_pipelines import noise

import clbench
from clbench.fft.functions import scipy_backend as backend

DATA = noise((1024, 16), "c8")


@pytest.fixture
def sides(monkeypatch):
    """Runs calls under a made-up clock, and gives the side of each: s or d."""

    def run(calls, scipy_s, device_s, fault=None):
        now, found, builds = [0.0], [], itertools.chain([3.0], itertools.repeat(0.0))

        def timed(letter, function, seconds):
            def call(*arguments):
                found.append(letter)
                now[0] += seconds + (next(builds) if letter == "d" else 0)
                if letter == "d" and fault:
                    raise fault
                return function(*arguments)

            monkeypatch.setattr(backend, function.__name__, call)

        monkeypatch.setattr(backend, "perf_counter", lambda: now[0])
        timed("s", backend._on_scipy, scipy_s)
        timed("d", backend._on_device, device_s)
        backend._race.cache_clear()
        with scipy.fft.set_backend(clbench.fft.scipy_backend):
            for x, options in calls:
                expected = np.fft.fft(x, **options)
                np.testing.assert_allclose(scipy.fft.fft(x, **options), expected, atol=1e-4)
        return "".join(found)

    return run


@pytest.mark.parametrize(("device_s", "expected"), [(0.5, "sssdddddd"), (1.5, "sssddddss")])
def test_a_call_earns_its_build_and_then_takes_the_faster_side(sides, device_s, expected):
    assert sides([(DATA, {})] * 9, 1.0, device_s) == expected


def test_small_calls_and_those_that_do_not_repeat_build_nothing(sides):
    calls = [(DATA, {"n": n}) for n in range(16, 24)] + [(DATA[:1000], {})] * 8
    assert sides(calls, 2.0, 0.1) == "s" * 16


def test_a_device_that_fails_is_tried_once(sides):
    with pytest.warns(UserWarning, match="stays on SciPy: no device"):
        assert sides([(DATA, {})] * 3, 3.0, 0.1, clbench.DeviceError("no device")) == "sdss"


def test_a_program_that_stays_on_scipy_loads_no_opencl():
    code = """if True:
        import sys, clbench, numpy, scipy.fft
        scipy.fft.set_global_backend(clbench.fft.scipy_backend)
        assert scipy.fft.fft2(numpy.ones((256, 256)))[0, 0] == 65536
        assert "pyopencl" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)
