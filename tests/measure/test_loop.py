import math
import os

import pytest
from fft_cases import fft_case, quick_bench, run_fft
from ticking import Ticking, run

from clbench.measure.driver_cache import CacheWatch
from clbench.measure.harness import Errors
from clbench.measure.timers import OpenCLTimer
from clbench.results.file import read


def test_only_executions_are_in_the_samples_and_each_phase_stands_apart():
    record = run(Ticking())
    assert record.samples == pytest.approx([3e-4] * 6)
    assert record.repeats == 7
    assert record.phases == pytest.approx({"alloc": 1, "plan": 2 + 10, "upload": 3})
    assert (record.status, record.error, record.batch) == ("ok", 2e-7, 23)


def test_the_output_is_poisoned_and_verified_before_and_after_timing():
    run(harness := Ticking())
    assert harness.steps[:6] == ["allocate", "plan", "upload", "poison", "execute", "error"]
    assert harness.steps[-4:] == ["poison", "execute", "error", "release"]


def test_changed_input_is_restored_outside_the_bracket_before_it_can_overflow():
    harness = Ticking()
    harness.max_repeats = 3
    record = run(harness)
    assert record.samples == pytest.approx([3e-4] * 6)
    assert max(part.count("execute") for part in " ".join(harness.steps).split("restore")) == 3


@pytest.mark.parametrize(
    ("errors", "precision", "words"),
    [
        ((2e-5,), "single", "2e-05 is above 1e-05"),
        ((2e-13,), "double", "2e-13 is above 1e-13"),
        ((math.nan,), "single", "not finite"),
        ((0.0, math.inf), "single", "after timing"),
    ],
)
def test_a_wrong_case_has_no_speed(errors, precision, words):
    record = run(Ticking(errors), precision)
    assert (record.status, record.samples, record.flops) == ("wrong", (), None)
    assert words in record.message


@pytest.mark.parametrize(
    ("errors", "status"),
    [
        (Errors(1e-6, 1.9e-4), "ok"),
        (Errors(1e-6, 2.1e-4), "wrong"),
        (Errors(1e-6, 1e-3, 200), "ok"),
    ],
)
def test_one_element_may_be_off_by_20_tolerances_or_by_one_of_the_largest_value(errors, status):
    record = run(Ticking((Errors(), errors)))
    assert (record.status, record.error, record.max_error) == (status, 1e-6, errors.element)


def test_the_tolerance_can_be_set():
    assert run(Ticking((2e-5, 2e-5)), tolerance=1e-4).status == "ok"
    assert run(Ticking(), tolerance=1e-8).status == "wrong"


def test_a_case_with_no_reference_says_so():
    record = run(Ticking((None, None)))
    assert (record.status, record.error, record.notes) == ("ok", None, ("unverified",))


def test_a_failure_releases_the_harness_and_keeps_the_first_error():
    class Failing(Ticking):
        def execute(self):
            raise MemoryError

        def release(self):
            super().release()
            raise RuntimeError

    with pytest.raises(MemoryError):
        run(harness := Failing())
    assert harness.steps[-1] == "release"


def test_an_opencl_case_has_events_phases_and_a_breakdown(device):
    record = quick_bench(device.info, device).run(fft_case("builtin"))
    assert (record.status, record.timer) == ("ok", "opencl")
    assert (record.flops, record.bytes) == (5 * 16 * 4 * 23, 2 * 16 * 8 * 23)
    assert set(record.phases) == {"alloc", "plan", "upload", "download"}
    assert sum(kernel.flops for kernel in record.kernels) == pytest.approx(record.flops)
    assert all(kernel.time_s > 0 for kernel in record.kernels)
    assert "fits in cache: 5.75 KiB of data" in record.notes


@pytest.mark.parametrize(("scale", "checked"), [(1 / 42, None), (0, None), (0, True), (-1, True)])
def test_a_bad_device_timer_gives_way_to_the_host_clock(device, monkeypatch, scale, checked):
    bracket = OpenCLTimer.bracket
    monkeypatch.setattr(OpenCLTimer, "bracket", lambda self, work: scale * bracket(self, work))
    monkeypatch.setattr(OpenCLTimer, "trusted", checked)
    record = quick_bench(device.info, device).run(fft_case("builtin"))
    assert (record.status, record.timer, record.kernels) == ("ok", "host", ())
    assert min(record.samples) > 0
    assert any(note.startswith("host clock") for note in record.notes)


@pytest.mark.slow
def test_a_plan_is_cold_when_the_driver_has_to_compile(tmp_path):
    variables = {**os.environ, "POCL_CACHE_DIR": str(tmp_path), "CUDA_CACHE_PATH": str(tmp_path)}
    words = "--sizes", "2", "--batch", "3", "--backend", "builtin", "--rounds", "2"
    run_fft(tmp_path, *words, env=variables)
    records = read(tmp_path / "out.jsonl").records
    assert [record.details["cold_plan"] for record in records] == [True, False]


def test_an_unknown_driver_is_not_called_cold_or_warm():
    with (watch := CacheWatch("Apple")):
        pass
    assert watch.cold is None
