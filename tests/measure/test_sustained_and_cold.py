"""`--sustain` and `--cold-cache`."""

import contextlib
import statistics

import pytest
from fft_cases import fft_case, quick_bench
from ticking import Ticking, run

from clbench.measure import sampling
from clbench.measure.flush import flush_bytes
from clbench.measure.host import host_info
from clbench.measure.monitors import Poll


class Card(Ticking):
    """Slows by a tenth after 0.5 s of load, draws 700 W, and is its own monitor."""

    def __init__(self, slowdown=lambda busy: 1.1 if busy > 0.5 else 1):
        super().__init__()
        self.busy, self.slowdown, self.polls = 0.0, slowdown, []

    def execute(self):
        seconds = 5e-3 * self.slowdown(self.busy)
        self.busy += seconds
        self.step("execute", seconds)
        self.polls.append(self.poll())

    def poll(self):
        capped = self.busy > 0.5
        counter = 70.0 * int(self.now * 10)  # ten steps a second
        return Poll(self.now, counter, 1800 if capped else 1980, ("the power cap",) * capped)


@pytest.fixture(autouse=True)
def polls_on_the_made_up_clock(monkeypatch):
    @contextlib.contextmanager
    def polling(card):
        polls = []
        if card:
            card.polls = polls
        yield polls
        if card:
            card.polls = []

    monkeypatch.setattr(sampling, "polling", polling)


def test_a_burst_misses_the_slowdown_that_a_sustained_run_reports():
    burst = run(card := Card(), monitor=card)
    assert statistics.median(burst.samples) == pytest.approx(5e-3)
    assert (burst.readings, burst.notes) == ({"clock_mhz": 1980}, ())

    held = run(card := Card(), monitor=card, sustain=3)
    assert held.samples == pytest.approx([5.5e-3] * len(held.samples))
    assert 3 <= card.busy < 3.1
    assert held.notes == ("sustained: 3 s", "throttled: by the power cap")
    wanted = {"time_p99_s": 5.5e-3, "power_w": 700, "energy_j": 3.85, "clock_mhz": 1800}
    assert held.readings == pytest.approx(wanted, rel=0.005)


def test_the_99th_percentile_counts_the_samples_that_the_record_has_no_room_for():
    record = run(Card(lambda busy: 3 if busy % 0.25 < 5e-3 else 1), sustain=30)
    assert len(record.samples) <= 200
    assert statistics.median(record.samples) == pytest.approx(5e-3)
    assert record.readings == pytest.approx({"time_p99_s": 15e-3})


def test_a_reading_too_short_for_the_counter_stays_empty():
    record = run(card := Card(), monitor=card, sustain=1)
    assert record.readings.keys() == {"time_p99_s", "clock_mhz"}


def test_a_time_that_keeps_moving_is_noted():
    record = run(Card(lambda busy: 1 + busy / 3), sustain=3)
    assert record.notes[1].startswith("not settled: the time moved by +2")


def test_restoring_the_input_costs_no_energy():
    class InPlace(Card):
        max_repeats = 1

        def restore(self):
            self.step("restore", 5e-3)

    record = run(card := InPlace(lambda _: 1), monitor=card, sustain=3)
    assert record.readings["energy_j"] == pytest.approx(700 * 5e-3, rel=0.01)


class Cached(Ticking):
    """Three times as slow after a flush."""

    resident_bytes = 0

    def execute(self):
        self.step("execute", 3e-4 if self.steps[-1] == "flush" else 1e-4)


@pytest.fixture
def cached(monkeypatch):
    harness = Cached()
    monkeypatch.setattr(sampling, "flush_of", lambda *_: lambda: harness.step("flush", 1))
    return harness


def test_each_cold_execution_follows_a_flush_that_is_not_counted(cached):
    record = run(cached, cold_cache=True)
    assert record.samples == pytest.approx([3e-4] * 6)
    assert (record.repeats, record.notes) == (1, ("cold cache",))


def test_a_flush_is_several_times_the_cache(device):
    for info in (device.info, host_info()):
        assert 4 * info.cache_memory <= flush_bytes(info) + 2**16 <= info.max_allocation + 2**16


@pytest.mark.parametrize("backend", ["builtin", "scipy"])
@pytest.mark.parametrize(
    ("load", "note"), [({"sustain": 0.1}, "sustained: 0.1 s"), ({"cold_cache": True}, "cold cache")]
)
def test_real_backends_are_verified_under_each_load(device, backend, load, note):
    info = device.info if backend == "builtin" else host_info()
    record = quick_bench(info, device, **load).run(fft_case(backend, placement="in"))
    assert (record.status, record.notes[0]) == ("ok", note)
    assert len(record.samples) >= 6 and min(record.samples) > 0
