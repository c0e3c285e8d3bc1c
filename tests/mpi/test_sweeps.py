"""Real jobs of two and three ranks."""

import signal
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from sweeping import (
    CLBENCH,
    environment,
    family_once_hung,
    fft,
    finish,
    is_alive,
    plan_mishaps,
    records,
    run_here,
    start,
    wait_for,
)

import clbench

NO_OPENCL = ["env", "-u", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS=/absent"]


def rank(*words, **variables):
    return ["env", *(f"{name}={value}" for name, value in variables.items()), *CLBENCH, *words]


def by_rank():
    return sorted((record.rank, record.case.shape[0], record.status) for record in records())


def test_ranks_take_turns_and_rank_0_alone_writes(mpiexec):
    Path("elsewhere").mkdir()
    Path("sizes").write_text("8\n16\n")
    words = ["fft", "--sizes-from", "sizes", *fft("")[3:], "--mpi"]
    elsewhere = ["sh", "-c", 'cd elsewhere && exec "$@"', "sh"]
    ran = finish(mpiexec(rank(*words), [*elsewhere, *rank(*words, MISHAPS='{"8": "segfault"}')]))
    assert by_rank() == [(0, 8, "ok"), (0, 16, "ok"), (1, 8, "crashed"), (1, 16, "ok")]
    assert ran.status == 1 and ran.err.count("[4/4]") == 1 and "warning" not in ran.err
    assert not list(Path("elsewhere").iterdir())
    frame = clbench.load("run.jsonl")
    assert frame["device"].nunique() == 2 and all(frame["host"])


@pytest.mark.slow
def test_the_slowed_rank_is_the_one_named(mpiexec, capfd):
    words = fft("8..32", "--mpi", "--rounds", "4", "--working-set", "1KiB")
    usual, slowed = rank(*words, DELAY_S=0.004), rank(*words, DELAY_S=0.012)
    assert finish(mpiexec(usual, slowed, usual)).status == 0
    spans = sorted(record.details["span"] for record in records())
    assert len(spans) == 36 and all(a[0] < a[1] < b[0] for a, b in pairwise(spans))
    shown = " ".join(run_here(capfd, "show", "run.jsonl").out.split())
    assert run_here(capfd, "report", "run.jsonl", "-o", "page.html").status == 0
    named = f"(rank 1) on {records()[0].host} is reliably slower"
    assert named in shown and shown.count("reliably slower") == 1
    assert named in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["ops --sizes 64 --operation scale", "peak"])
def test_a_rank_with_no_device_gives_a_row(mpiexec, command, monkeypatch):
    monkeypatch.delenv("CLBENCH_DEVICE", raising=False)
    words = rank(*command.split(), "--mpi", "-o", "run.jsonl", "--time-budget", "0.01")
    assert finish(mpiexec([*NO_OPENCL, *words], words, words)).status == 1
    (lacking,) = [record for record in records() if record.rank == 0]
    assert lacking.status == "error" and "no OpenCL driver" in lacking.message
    assert {record.rank for record in records() if record.status == "ok"} == {1, 2}


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_job_is_readable_and_resumes(mpiexec, monkeypatch, number):
    words = fft("8..32", "--mpi")
    job = mpiexec(rank(*words), rank(*words, MISHAPS='{"16": "hang"}'))
    family = family_once_hung(job)
    job.send_signal(number)
    ran = finish(job)
    wait_for(lambda: not any(map(is_alive, family)), 20)
    assert by_rank() == [(0, 8, "ok"), (0, 16, "ok"), (1, 8, "ok")]
    assert number == signal.SIGKILL or "mpiexec -n 2 clbench fft" in ran.err
    plan_mishaps(monkeypatch, hang=32)
    assert finish(mpiexec(*[rank(*words, "--resume", "--timeout", "2")] * 2)).status == 1
    each = [(8, "ok"), (16, "ok"), (32, "timeout")]
    assert by_rank() == [(r, *outcome) for r in (0, 1) for outcome in each]


@pytest.mark.slow
def test_a_frozen_rank_gives_a_row_and_no_hang(mpiexec):
    words = fft("8 16", "--mpi", "--timeout", "5")
    job = mpiexec(rank(*words), rank(*words, MISHAPS='{"8": "hang"}'))
    family = family_once_hung(job)
    (frozen,) = [p for p in family if p.environ().get("MISHAPS") and "--mpi" in p.cmdline()]
    frozen.suspend()
    ran = finish(job)
    assert ran.status != 0 and "GFLOP/s" in ran.out
    assert by_rank() == [(0, 8, "ok"), (0, 16, "ok"), (1, 8, "timeout")]
    wait_for(lambda: not any(map(is_alive, family)), 20)


@pytest.mark.slow
def test_split_deals_each_case_to_one_rank_also_when_resumed(mpiexec):
    assert finish(mpiexec(*[rank(*fft("8..12+1", "--mpi-split"))] * 3)).status == 0
    owners = {record.case.shape[0]: record.rank for record in records()}
    assert owners == {8: 0, 9: 1, 10: 2, 11: 0, 12: 1} and len(records()) == 5
    more = rank(*fft("7..12+1", "--mpi-split", "--resume", "--rounds", "2"))
    assert finish(mpiexec(more, more, more)).status == 0
    assert by_rank() == sorted([(r, n, "ok") for n, r in (owners | {7: 0}).items()] * 2)


@pytest.mark.slow
def test_split_refuses_unlike_devices(mpiexec):
    words = rank(*fft("8 16", "--mpi-split"))
    ran = finish(mpiexec(words, [*NO_OPENCL, *words]))
    assert ran.status == 2 and "identical devices" in ran.err and "rank 1 has host" in ran.err
    assert not Path("run.jsonl").exists()


@pytest.mark.slow
def test_bad_input_ends_every_rank_with_one_line(mpiexec):
    ran = finish(mpiexec(*[rank(*fft("0", "--mpi"))] * 2))
    assert (ran.status, ran.err.count("\n")) == (2, 1)


@pytest.mark.slow
def test_several_ranks_without_the_flag_are_warned(mpiexec):
    ran = finish(mpiexec(*[rank(*fft("8", "--dry-run"))] * 2))
    assert ran.status == 0 and ran.err.count("2 ranks were started without --mpi") == 1


def test_without_mpi4py_one_line_says_what_to_install(capfd, monkeypatch):
    monkeypatch.setitem(sys.modules, "mpi4py", None)
    monkeypatch.setitem(sys.modules, "mpi4py.MPI", None)
    ran = run_here(capfd, "fft", "--sizes", "8", "--mpi")
    assert (ran.status, ran.err.count("\n")) == (2, 1) and "pip install mpi4py" in ran.err


@pytest.mark.slow
def test_nothing_else_imports_mpi(tmp_path):
    words = ["transfer", "--sizes", "8", "--operation", "copy", "--no-peaks", "--verbose"]
    traced = environment(PYTHONPROFILEIMPORTTIME="1")
    ran = finish(start([*CLBENCH, *words], env=traced, cwd=tmp_path))
    assert ran.status == 0 and "clbench.sweep.supervisor" in ran.err and "mpi4py" not in ran.err
