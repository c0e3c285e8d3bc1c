import inspect
import os
import subprocess
import sys
import time
import uuid
from dataclasses import replace

import pytest
from fft_cases import fft_case, quick_bench

from clbench.measure import host
from clbench.measure.host import cache_bytes, cpu_state, host_info
from clbench.measure.monitors import Monitor, Poll, monitor_of, polling, power_w, throttle_notes
from clbench.opencl.devices.discover import discover


def counter(seconds, phase=0.0, watts=300):
    """Polls every 20 ms, of a counter that steps every 100."""
    times = [0.02 * at for at in range(round(seconds / 0.02))]
    return [Poll(now, watts * 0.1 * int((now + phase) / 0.1), None) for now in times]


@pytest.mark.parametrize("phase", [0.001, 0.033, 0.099])
def test_power_does_not_depend_on_where_the_counter_steps(phase):
    assert power_w(counter(1.31, phase)) == pytest.approx(300, rel=0.02)


@pytest.mark.parametrize(
    "polls",
    [[], counter(1), counter(3, watts=0), counter(2) + counter(2), [Poll(1, None, 1)] * 99],
    ids=["none", "short", "stuck", "reset", "refused"],
)
def test_a_counter_that_cannot_be_trusted_gives_no_power(polls):
    assert power_w(polls) is None


def test_polling_ends_with_its_block():
    class Clock:
        def poll(self):
            return Poll(time.perf_counter(), None, 1)

    with polling(Clock()) as polls:
        while len(polls) < 2:
            time.sleep(0.01)
    count = len(polls)
    time.sleep(0.05)
    assert len(polls) == count


@pytest.fixture
def pynvml(require):
    try:
        import pynvml
    except ImportError:
        require(False, "nvidia-ml-py")
    return pynvml


@pytest.fixture
def card():
    return replace(discover()[0], kind="gpu", uuid=str(uuid.UUID(int=1)))


def test_a_card_that_nvml_does_not_know_has_no_monitor(pynvml, card):
    assert monitor_of(card) is None


def test_a_missing_library_is_no_error(card, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynvml", None)
    assert monitor_of(card) is None
    assert monitor_of(host_info()) is None


def test_nvml_s_units_and_reasons_and_the_queries_that_it_refuses(pynvml, monkeypatch):
    def answer(**values):
        for name, value in values.items():
            monkeypatch.setattr(pynvml, f"nvmlDeviceGet{name}", lambda *_, value=value: value)

    monitor = Monitor(pynvml, None)
    assert monitor.poll()[1:] == (None, None, ())
    assert set(monitor.state().values()) == {None}

    reasons = pynvml.nvmlClocksEventReasonSwPowerCap | pynvml.nvmlClocksEventReasonGpuIdle
    reasons |= pynvml.nvmlClocksEventReasonSwThermalSlowdown
    users = [pynvml.c_nvmlProcessInfo_t(pid) for pid in (1, os.getpid())]
    answer(TotalEnergyConsumption=2500, CurrentClocksEventReasons=reasons)
    answer(EnforcedPowerLimit=700_000, ComputeRunningProcesses=users)
    assert monitor.poll().energy_j == 2.5
    assert throttle_notes([monitor.poll()]) == ["throttled: by the power cap and heat"]
    assert (monitor.state()["power_limit_w"], monitor.state()["other_gpu_processes"]) == (700, 1)


def test_every_reason_but_rest_and_a_set_clock_is_throttling(pynvml, monkeypatch):
    def is_throttling(mask):
        monkeypatch.setattr(pynvml, "nvmlDeviceGetCurrentClocksEventReasons", lambda _: mask)
        return bool(Monitor(pynvml, None).poll().throttles)

    known = pynvml.nvmlClocksThrottleReasonAll | 0x7FF
    masks = [1 << bit for bit in range(known.bit_length())]
    assert [mask for mask in masks if not is_throttling(mask)] == [1, 2]


def test_no_call_is_one_that_nvml_marks_for_removal(pynvml, monkeypatch):
    asked = []
    monkeypatch.setattr(Monitor, "_get", lambda _, name, *more: asked.append(name))
    monitor = Monitor(pynvml, None)
    monitor.poll(), monitor.state()
    for name in asked:
        function = getattr(pynvml, f"nvmlDeviceGet{name}")
        assert "deprecated" not in (inspect.getcomments(function) or "").casefold(), name


def test_the_cpu_s_state_is_that_of_the_cores_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "affinity", lambda: [0, 1, 2, 5])
    assert cpu_state(tmp_path)["cpu_governor"] is None
    for core in range(8):
        for name, text in {
            "cpufreq/scaling_governor": "performance" if core in (0, 1, 2, 5) else "powersave",
            "cpufreq/scaling_max_freq": 3_000_000 + 1000 * core,
            "cache/index2/size": "512K",
            "cache/index2/shared_cpu_list": core,
            "cache/index3/size": "8192K",
            "cache/index3/shared_cpu_list": "0-3" if core < 4 else "4-7",
        }.items():
            (path := tmp_path / f"cpu{core}" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{text}\n")
    assert cpu_state(tmp_path) == {
        "cpu_affinity": "0-2,5",
        "cpu_governor": "performance",
        "cpu_top_clock_mhz": 3005,
    }
    assert cache_bytes(tmp_path) == (4 * 512 + 2 * 8192) * 1024


@pytest.mark.gpu
def test_the_power_agrees_with_the_sensor_that_nvidia_smi_reads(device):
    if not monitor_of(device.info):
        pytest.skip("needs an NVIDIA card")
    bench, case = quick_bench(device.info, device, sustain=6), fft_case("builtin", (1024,), None)
    query = [
        f"--id=GPU-{device.info.uuid}",
        "--query-gpu=power.draw",
        "--format=csv,noheader,nounits",
    ]
    with subprocess.Popen(["nvidia-smi", *query, "-lms", "100"], stdout=subprocess.PIPE) as sensor:
        record = bench.run(case)
        sensor.terminate()
        watts = [float(line) for line in sensor.stdout]
    assert record.readings["power_w"] == pytest.approx(sum(watts[-35:-5]) / 30, rel=0.05)
    assert record.readings["clock_mhz"] <= monitor_of(device.info).state()["top_clock_mhz"]
