"""The job that each call becomes. The calls are real, and are recorded in this process."""

import numpy as np
import pytest
import scipy.fft

from clbench.tracing import process, recorder
from clbench.tracing.trace import trace_of

X = np.ones((2, 3, 4, 10), np.float32)


@pytest.fixture
def traced(tmp_path):
    """Runs a function on the traced function of that name, and gives the trace."""

    def run(module, name, use):
        (path := tmp_path / "log").touch()
        with path.open("r+b") as stream:
            stream.truncate(recorder.LOG_BYTES)
        use(recorder.Traced(getattr(module, name), module.__name__, name, recorder.Log(path)))
        return trace_of("a", process.Recording(0, 1.0, list(process._entries(path))))

    return run


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "job", "padded"),
    [
        ("fft", (), {}, "10 24 c2c", False),
        ("ifft", (16, 1), {}, "16x40 [0] 2 c2c inverse", True),
        ("fft", (), {"axis": np.int64(0)}, "2x120 [0] 1 c2c", False),
        ("fft2", (), {}, "4x10 6 c2c", False),
        ("fftn", (), {}, "2x3x4x10 1 c2c", False),
        ("fftn", (np.array([4, 12]),), {}, "4x12 6 c2c", True),
        ("fftn", (), {"axes": [0, -1]}, "2x12x10 [0, 2] 1 c2c", False),
        ("rfft", (11,), {}, "11 24 r2c", True),
        ("rfftn", ((8, -1),), {"axes": range(2, 4)}, "8x10 6 r2c", True),
        ("rfft2", (), {"axes": (3, 2)}, "10x4 6 r2c", False),
        ("irfft", (), {}, "18 24 c2r", False),
        ("irfft2", ((4, 19),), {}, "4x19 6 c2r", False),
        ("hfft", (), {}, "18 24 c2r", False),
        ("ihfft", (), {}, "10 24 r2c", False),
        ("dct", (), {}, "10 24 dct2", False),
        ("idstn", (4, None, (2, 3)), {}, "4x10 6 dst4 inverse", False),
    ],
)
def test_the_job_of_a_call(traced, name, arguments, keywords, job, padded):
    def use(function):
        expected = getattr(scipy.fft, name)(X, *arguments, **keywords)
        assert np.array_equal(function(X, *arguments, **keywords), expected)

    (calls,) = traced(scipy.fft, name, use).jobs
    assert " ".join(map(str, calls.call.keys.values())) == f"{job} single"
    assert bool(calls.call.given) == padded


def test_the_threads_that_a_program_chose_are_kept(traced):
    def use(fft):
        fft(X), fft(X, workers=1)
        with scipy.fft.set_workers(3):
            fft(X)

    assert sorted(calls.call.workers for calls in traced(scipy.fft, "fft", use).jobs) == [0, 1, 3]


def test_axes_that_can_be_read_only_once_still_reach_the_library(traced):
    trace = traced(scipy.fft, "fftn", lambda fftn: fftn(X, axes=iter([1])))
    assert [calls.why_not for calls in trace.everything] == [
        "lengths or axes that could not be read"
    ]


def test_repeated_calls_take_no_more_room_and_a_full_log_still_counts(traced, monkeypatch):
    monkeypatch.setattr(recorder, "LOG_BYTES", 4096)
    trace = traced(np.fft, "fft", lambda fft: [fft(X, out) for out in [4] * 999 + [*range(5, 99)]])
    assert sum(calls.count for calls in trace.everything) == 999 + 94
    assert max(calls.count for calls in trace.jobs) == 999
    assert "no room" in trace.inexpressible[0].why_not


def test_a_traced_function_finds_its_entry_in_a_table_of_functions(traced):
    def use(fft):
        assert {fft: 1}[np.fft.fft] == {np.fft.fft: 1}[fft] == 1

    traced(np.fft, "fft", use)
