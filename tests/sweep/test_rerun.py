"""`--commit`, and `rerun`."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from sweeping import QUICK, records

import clbench
from clbench.backends import registry
from clbench.results import file
from clbench.sweep.sweep import Sweep

ROOT = Path(__file__).parents[2]
PLUGIN = """
import numpy as np
open("loaded", "w").close()
memory = "host"
def plan(problem, source, target):
    return lambda: np.copyto(target, np.fft.fft(source))
"""
SCIPY = ["fft", "--backend", "scipy", *QUICK]


@pytest.fixture
def planned(cli, monkeypatch):
    """Runs a command, whose cases are all written as unsupported and none measured."""

    def pretend(sweep, say):
        for label, cases in sweep.agenda.items():
            for case in cases:
                sweep._output.append(file.Record(case, "unsupported", label))
        yield from ()

    def run(*words, output="again.jsonl"):
        with monkeypatch.context() as patch:
            patch.setattr(Sweep, "records", pretend)
            patch.setattr("os.fsync", lambda _: None)
            ran = cli(*words, "-o", output, "--overwrite")
        assert ran.status != 2, ran.err
        return {record.case for record in records(output)}, ran.err

    return run


def settings(path):
    return file.read(path).run.options["settings"]


def test_a_run_records_its_date_and_the_checkouts_commit(planned, cli, require):
    def commit(*more):
        planned(*SCIPY, "--sizes", 8, *more)
        return clbench.load("again.jsonl").commit[0]

    require(shutil.which("git"), "git")
    subprocess.run(["git", "init", "-q"], check=True)
    assert commit() == ""
    author = "-c", "user.name=a", "-c", "user.email=a@example.org"
    subprocess.run(["git", *author, "commit", "-qm", "first", "--allow-empty"], check=True)
    assert commit() == subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    assert commit("--commit", "release/2.0") == "release/2.0"
    assert clbench.load("again.jsonl").date[0].endswith("+00:00")
    resumed = cli(*SCIPY, "--sizes", 8, "-o", "again.jsonl", "--resume", "--commit", "other")
    assert "its commit is 'release/2.0'" in resumed.err


@pytest.mark.slow
def test_a_rerun_measures_the_same_and_compares_with_its_original(cli):
    Path("sizes.txt").write_text("8\n4,6\n")
    assert cli(*SCIPY, "--sizes-from", "sizes.txt", "--seed", 3, "-o", "run.jsonl").status == 0
    Path("sizes.txt").unlink()
    ran = cli("rerun", "run.jsonl", "-o", "again.jsonl")
    assert ran.status == 0
    assert settings("again.jsonl") == settings("run.jsonl")
    assert len(clbench.compare("run.jsonl", "again.jsonl").cases) == 2


QUICK_FILES = ("gpu-variants", "gpu-filter")


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.stem, marks=[pytest.mark.slow] * (path.stem not in QUICK_FILES))
        for path in sorted((ROOT / "results" / "reference").glob("*.jsonl"))
        if not path.stem.startswith("distributed")  # those take ranks: see tests/mpi
    ],
)
def test_every_reference_run_gives_its_own_cases_again(planned, path):
    cases, _ = planned("rerun", path)
    absent = registry.missing()
    assert cases == {r.case for r in records(path) if r.case.backend not in absent}
    assert settings(path).items() <= settings("again.jsonl").items()
    assert planned("rerun", "again.jsonl", output="third.jsonl")[0] == cases


def test_what_differs_is_said(planned):
    _, said = planned("rerun", ROOT / "tests" / "sweep" / "formats" / "1.jsonl")
    assert "device: Card -> " in said
    assert "driver: 1.0 -> " in said
    assert "Nothing that is recorded" in planned("rerun", "again.jsonl", output="third.jsonl")[1]


def test_a_run_that_was_cut_short_or_widened_is_repeated_whole(planned):
    whole, _ = planned(*SCIPY, "--sizes", "8..64", "--threads", "1,2", output="run.jsonl")
    more, _ = planned(*SCIPY, "--sizes", 100)
    lines = Path("run.jsonl").read_text().splitlines()[:3]
    Path("run.jsonl").write_text(
        "\n".join(lines + Path("again.jsonl").read_text().splitlines()[1:])
    )
    assert planned("rerun", "run.jsonl")[0] == whole | more


def test_another_backend_gets_the_same_problems(planned):
    old, _ = planned(*SCIPY, "--sizes", 8, 16, "--threads", 1, output="run.jsonl")
    new, said = planned("rerun", "run.jsonl", "--backend", "builtin")
    assert {(c.backend, c.shape, c.params) for c in new} == {("builtin", c.shape, ()) for c in old}
    assert "backends: scipy -> builtin" in said


@pytest.mark.parametrize(
    "words",
    [
        ("advise", 13, "--backend", "scipy"),
        ("ops", "--operation", "scale"),
        ("kernel", "--sizes", 64),
        ("check", "--backend", "scipy"),
        ("workload", "work.toml", "--backend", "scipy"),
    ],
    ids=lambda words: words[0],
)
def test_other_commands(planned, words):
    Path("work.toml").write_text("[[job]]\nsizes = 64\nbatch = 2\n")
    cases, _ = planned(*words, output="run.jsonl")
    Path("work.toml").unlink()
    assert planned("rerun", "run.jsonl")[0] == cases
    assert file.read("again.jsonl").run.workload == file.read("run.jsonl").run.workload


def test_a_plugin_is_loaded_only_if_it_is_named_again(planned, cli):
    Path("mine.py").write_text(PLUGIN)
    cases, _ = planned(*SCIPY, "--sizes", 8, output="run.jsonl")
    header, record = map(json.loads, Path("run.jsonl").read_text().splitlines())
    header["options"]["backend"].append("mine.py")
    own = record | {"case": record["case"] | {"backend": "mine"}}
    Path("run.jsonl").write_text("\n".join(map(json.dumps, (header, record, own))))
    again, said = planned("rerun", "run.jsonl")
    assert (again, Path("loaded").exists()) == (cases, False)
    assert "the plug-in mine is left out" in said
    named, _ = planned("rerun", "run.jsonl", "--backend", "mine.py")
    assert [case.backend for case in named] == ["mine"]


def test_a_kernel_and_its_check_must_be_named_again(planned, cli):
    Path("k.cl").write_text("kernel void k(global float *x) { x[get_global_id(0)] = K; }")
    Path("right.py").write_text("open('loaded', 'w').close()\ndef reference(): return 2\n")
    own = "k.cl", "--check", "right.py"
    sweep = "--arg", "out:float:n/2", "--global", "n/2", "-D", "K=2,4/2", "--sizes", 64
    cases, _ = planned("kernel", *own, *sweep, output="run.jsonl")
    Path("loaded").unlink()
    assert "give its .cl files and --check again" in cli("rerun", "run.jsonl").err
    assert "give --check again" in cli("rerun", "run.jsonl", "k.cl").err
    assert not Path("loaded").exists()
    again, said = planned("rerun", "run.jsonl", *own)
    assert (again, settings("again.jsonl")) == (cases, settings("run.jsonl"))
    assert "kernel's source" not in said
    Path("k.cl").write_text(Path("k.cl").read_text() + "// edited")
    assert "kernel's source" in planned("rerun", "run.jsonl", *own)[1]


def test_the_original_is_never_replaced(planned, cli):
    planned(*SCIPY, "--sizes", 8, output="run.jsonl")
    assert cli("rerun", "run.jsonl", "-o", "./run.jsonl", "--overwrite").status == 2
    assert len(records("run.jsonl")) == 1


@pytest.mark.parametrize(
    "damage", [{"backend": 5}, {"rounds": "x"}, {"sizes": [{}]}, {"command": 1}]
)
def test_a_damaged_first_line_is_refused(planned, cli, damage):
    planned(*SCIPY, "--sizes", 8, output="run.jsonl")
    header, record = map(json.loads, Path("run.jsonl").read_text().splitlines())
    header["options"] |= damage
    Path("run.jsonl").write_text("\n".join(map(json.dumps, (header, record))))
    assert cli("rerun", "run.jsonl").status == 2
