"""Helpers for tests that run measuring commands."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

import clbench
from clbench.cli import main
from clbench.results import file

MISHAPS = str(Path(__file__).with_name("sweep") / "mishaps.py")
CLBENCH = [sys.executable, "-m", "clbench"]
# The least work that still goes through everything.
QUICK = ["--working-set", "16KiB", "--time-budget", "0.001", "--no-peaks", "--device", "cpu"]


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def run_here(capfd, *words):
    """The command in this process, which saves starting one. Workers are still real."""
    status = main([str(word) for word in words])
    return Ran(status, *capfd.readouterr())


def fft(sizes, *more, backend=MISHAPS):
    return ["fft", "--sizes", sizes, "--backend", backend, "-o", "run.jsonl", *QUICK, *more]


def environment(**more):
    root = str(Path(clbench.__file__).parents[1])
    path = os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))
    return {**os.environ, "PYTHONPATH": path, **more}


def start(command, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **{"env": environment(), **pipes, **options})


def finish(process, seconds=90):
    try:
        out, err = process.communicate(timeout=seconds)
    finally:
        process.kill()
    return Ran(process.returncode, out, err)


def records(path="run.jsonl"):
    return file.read(path).records


def outcomes(path="run.jsonl"):
    return [(record.case.shape[0], record.status) for record in records(path)]


def plan_mishaps(monkeypatch, **by_kind):
    """`segfault=32` makes the test backend crash at length 32."""
    monkeypatch.setenv("MISHAPS", json.dumps({str(n): kind for kind, n in by_kind.items()}))


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def family_once_hung(process):
    """Every process that the command started, once the test backend hangs."""
    wait_for(lambda: Path("hung").exists() or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    return psutil.Process(process.pid).children(recursive=True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capfd):
    return partial(run_here, capfd)
