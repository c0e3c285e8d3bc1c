"""Backends that really crash and hang, and runs that are really killed."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from sweeping import (
    CLBENCH,
    QUICK,
    family_once_hung,
    fft,
    finish,
    is_alive,
    outcomes,
    plan_mishaps,
    records,
    start,
    wait_for,
)

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

JAMS_ITS_QUEUE = """
from types import SimpleNamespace
import numpy as np, pyopencl as cl
jams = []

def plan(problem, source, target):
    def release():
        if problem.shape[-1] == 16:
            jams.append(cl.UserEvent(source.device.context))
            cl.enqueue_marker(source.device.queue, wait_for=jams)

    def execute():
        target.set(np.fft.fft(source.get()).astype(target.dtype))

    return SimpleNamespace(execute=execute, release=release)
"""


@posix
@pytest.mark.slow
def test_each_mishap_costs_one_row_with_its_cause(cli, monkeypatch):
    plan_mishaps(monkeypatch, segfault=9, hang=11, oom_kill=13, exhaust=14, leave=15, spoil=16)
    ran = cli(*fft("8..17+1", "--timeout", "2"))
    assert [(n, status) for n, status in outcomes() if status != "ok"] == [
        *[(9, "crashed"), (11, "timeout"), (13, "crashed")],
        *[(14, "error"), (15, "crashed"), (16, "error")],
    ]
    message = {record.case.shape[0]: record.message for record in records()}
    assert len(message) == 10
    assert "SIGSEGV" in message[9] and "about to read address 8" in message[9]
    assert "2 s (--timeout)" in message[11]
    assert "out of memory" in message[13] and "out of memory" in message[14]
    assert "status 3" in message[15]
    assert "OUT_OF_RESOURCES" in message[16]
    assert ran.status == 1 and "6 of 10 measurements failed" in ran.err
    assert not psutil.Process().children()


@pytest.mark.slow
def test_a_spoiled_context_is_blamed_on_the_case_that_spoiled_it(cli):
    Path("jam.py").write_text(JAMS_ITS_QUEUE)
    cli(*fft("8..32", "--timeout", "10", backend="jam.py"))
    assert outcomes() == [(8, "ok"), (16, "timeout"), (32, "ok")]


def test_a_librarys_prints_stay_off_standard_output(cli, monkeypatch):
    plan_mishaps(monkeypatch, chatter=8)
    quiet = cli(*fft("8"))
    assert quiet.status == 0 and "chatter" not in quiet.out + quiet.err
    verbose = cli(*fft("8", "--verbose", "--overwrite"))
    assert "chatter" not in verbose.out
    assert "chatter from Python" in verbose.err and "chatter from C" in verbose.err


def test_allow_failures_needs_something_measured(cli, monkeypatch):
    plan_mishaps(monkeypatch, spoil=16)
    assert cli(*fft("8 16", "--allow-failures")).status == 0
    assert cli(*fft("8 16", "--resume")).status == 1
    nothing = cli(*fft("16", "--resume", "--allow-failures"))
    assert nothing.status == 1 and "nothing was measured" in nothing.err


@posix
@pytest.mark.parametrize(
    "name", ["SIGINT", "SIGKILL", pytest.param("SIGTERM", marks=pytest.mark.slow)]
)
@pytest.mark.slow
def test_a_signal_loses_nothing_and_leaves_no_worker(name, cli, monkeypatch):
    plan_mishaps(monkeypatch, hang=32)
    number = getattr(signal, name)
    process = start(
        [*CLBENCH, *fft("8..64", "--overwrite", "--label", "it's $mine")],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    family = family_once_hung(process)
    os.killpg(process.pid, number)  # as a terminal does
    ran = finish(process)
    wait_for(lambda: not any(map(is_alive, family)), 10)
    assert family and outcomes() == [(8, "ok"), (16, "ok")]
    if name == "SIGKILL":
        return
    assert ran.status == 128 + number and "Traceback" not in ran.err
    assert "GFLOP/s" in ran.out
    plan_mishaps(monkeypatch)
    assert cli(*shlex.split(ran.err.splitlines()[-1])[1:]).status == 0
    assert outcomes() == [(8, "ok"), (16, "ok"), (32, "ok"), (64, "ok")]


@posix
@pytest.mark.slow
def test_a_full_disk_keeps_whole_lines_and_says_how_to_go_on(cli):
    import resource

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    ran = finish(start([*CLBENCH, *fft("8..24+1")], preexec_fn=fill_up))
    assert ran.status == 1 and "cannot write to 'run.jsonl'" in ran.err and "--resume" in ran.err
    assert 0 < len(records()) < 17 and Path("run.jsonl").read_bytes().endswith(b"}\n")
    assert cli(*fft("8..24+1", "--resume")).status == 0
    assert outcomes() == [(n, "ok") for n in range(8, 25)]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a variable")
def test_a_worker_that_the_system_refuses_is_a_row_with_the_cause(cli, monkeypatch):
    # The first run tries the device, in a process that would be refused before any worker.
    assert cli(*fft("8", "-o", "first.jsonl")).status == 0
    monkeypatch.setenv("TOO_LONG", "x" * 2**22)
    assert cli(*fft("8")).status == 1
    (record,) = records()
    assert record.status == "error"
    assert record.message.endswith("refused a process (Argument list too long)")


@pytest.mark.slow
def test_a_second_run_may_not_share_the_file_and_is_warned_off_the_device(cli, monkeypatch):
    plan_mishaps(monkeypatch, hang=16)
    first = start([*CLBENCH, *fft("8 16")])
    try:
        family_once_hung(first)
        for flag in ("--resume", "--overwrite"):
            refused = cli(*fft("8", flag))
            assert refused.status == 2 and "another run is writing" in refused.err
        assert outcomes() == [(8, "ok")]
        beside = cli(*fft("8", "-o", "other.jsonl"))
    finally:
        first.kill()
        finish(first)
    assert beside.status == 0 and "another clbench run is timing this device" in beside.err
    assert any(note.startswith("shared device") for note in records("other.jsonl")[0].notes)
    assert not any(note.startswith("shared device") for note in records()[0].notes)


@pytest.mark.slow
def test_a_worker_that_leaks_is_replaced_in_time(cli, monkeypatch):
    monkeypatch.setenv("LEAK_MB", "100")
    assert cli(*fft("8..19+1")).status == 0
    workers = [record.details["pid"] for record in records()]
    assert 1 < max(map(workers.count, workers)) <= 4


@pytest.mark.exhaustive
def test_memory_stays_flat_over_2000_cases():
    cases = "ops --sizes 2..2001+1 --operation scale --backend builtin --layout planar"
    words = [*cases.split(), "-o", "run.jsonl", *QUICK]
    process = start([*CLBENCH, *words], stdout=subprocess.DEVNULL)
    parent, sizes = psutil.Process(process.pid), {}
    for number, _ in enumerate(process.stderr):
        if number in (200, 1900):
            sizes[number] = [p.memory_info().rss / 2**20 for p in (parent, *parent.children())]
    assert finish(process).status == 0 and len(records()) == 2000
    print(f"MiB of the parent, its worker and the guard, by case: {sizes}")
    assert sizes[1900][0] - sizes[200][0] < 5
    assert sum(sizes[1900]) - sum(sizes[200]) < 100
