import json
from pathlib import Path

import pytest
from sweeping import fft, outcomes, records

import clbench
from clbench.cli import main

FILE = Path("run.jsonl")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The bytes of a run of two cases."""
    path = tmp_path_factory.mktemp("finished") / FILE
    assert main(fft("8 16", "-o", str(path))) == 0
    return path.read_bytes()


def test_only_what_is_missing_runs_and_a_torn_line_is_mended(cli, finished):
    FILE.write_bytes(finished[:-40])
    kept = finished[: finished.rindex(b"\n", 0, -1) + 1]
    listed = cli(*fft("8..32", "--resume", "--dry-run")).out
    assert "2 cases" in listed and "mishaps 8" not in listed
    assert FILE.read_bytes() == finished[:-40]
    ran = cli(*fft("8..32", "--resume"))
    assert ran.status == 0 and "2 of 3 to measure" in ran.err
    assert FILE.read_bytes().startswith(kept)
    assert outcomes() == [(8, "ok"), (16, "ok"), (32, "ok")]


@pytest.mark.parametrize(
    "tail",
    [b"", b"\n", b'\n{"type":"rec', b'\n{"type":"rec\n\n', b"\n" + b"\0" * 70_000],
    # pytest puts the id in the environment, where a long one keeps any process from starting.
    ids=["no newline", "whole", "torn", "torn, then blank", "zeros"],
)
def test_any_end_of_a_complete_file_is_mended_and_nothing_runs(cli, finished, tail):
    FILE.write_bytes(finished.rstrip() + tail)
    assert cli(*fft("8 16", "--resume")).status == 0
    assert FILE.read_bytes() == finished


def test_more_rounds_reuse_the_recorded_batch(cli, finished):
    FILE.write_bytes(finished)
    assert cli(*fft("8 16", "--resume", "--rounds", "2", "--working-set", "1MiB")).status == 0
    found = {(record.case.shape[0], record.round, record.batch) for record in records()}
    assert found == {(8, 0, 256), (8, 1, 256), (16, 0, 128), (16, 1, 128)}
    assert list(clbench.load(FILE)["rounds"]) == [2, 2]


def test_a_file_cut_off_in_its_first_line_starts_again(cli, finished):
    FILE.write_bytes(finished[:30])
    assert cli(*fft("8", "--resume")).status == 0
    assert outcomes() == [(8, "ok")]


def test_a_file_from_before_a_setting_and_on_other_cores_resumes(cli, finished):
    first, _, rest = finished.partition(b"\n")
    run = json.loads(first)
    assert _device(run)["state"]["cpu_affinity"]
    del _device(run)["state"], run["options"]["settings"]["cold_cache"]
    FILE.write_bytes(json.dumps(run).encode() + b"\n" + rest)
    assert "cold cache was False" in cli(*fft("8", "--resume", "--cold-cache")).err
    assert cli(*fft("8", "--resume")).status == 0


def _device(run):
    return next(iter(run["devices"].values()))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda run: _device(run).update(driver="0.1-old"), "driver was '0.1-old'"),
        (lambda run: run.update(devices={"Voodoo 2": _device(run)}), "Voodoo 2"),
        (lambda run: _device(run)["state"].update(cpu_affinity="0-997,999"), "in use was 999"),
        (lambda run: _device(run)["state"].update(environment="OMP_NUM_THREADS=9"), "THREADS=9"),
        (lambda run: run.update(method=0), "method 0"),
        (lambda run: run["versions"].update(numpy="1.0"), "numpy was '1.0'"),
        (lambda run: run["options"]["settings"].update(tolerance=0.5), "tolerance was 0.5"),
        (lambda run: run["options"]["settings"].update(sustain=3), "sustain was 3"),
        (lambda run: run.update(clbench_format=99), "upgrade clbench"),
        (lambda run: run.update(devices=[]), "damaged"),
        (lambda run: run.clear(), "not a clbench result file"),
    ],
)
def test_resume_refuses_to_mix_and_changes_nothing(cli, finished, change, named):
    first, _, rest = finished[:-40].partition(b"\n")
    run = json.loads(first)
    change(run)
    FILE.write_bytes(content := json.dumps(run).encode() + b"\n" + rest)
    ran = cli(*fft("8..32", "--resume"))
    assert ran.status == 2 and named in ran.err and ran.err.count("\n") == 1
    assert FILE.read_bytes() == content


PLUGIN = """
import helper
memory = "host"
def plan(problem, source, target):
    return lambda: helper.fft(source)  # see kernel.cl
"""


@pytest.fixture
def mine():
    files = {"mine.py": PLUGIN, "helper.py": "from scipy.fft import fft\n", "kernel.cl": ""}
    for name, text in files.items():
        Path(name).write_text(text)
    return [Path(name) for name in files]


def test_an_edited_plugin_is_refused_even_if_a_resumed_run_added_it(cli, finished, mine):
    FILE.write_bytes(finished)
    assert cli(*fft("8", "--resume", backend="mine.py")).status == 0
    content, again = FILE.read_bytes(), fft("8", "--resume", "--rounds", "2", backend="mine.py")
    for file in mine:
        file.write_text((text := file.read_text()) + "\n")
        ran = cli(*again)
        assert ran.status == 2 and "for mine, the code has changed" in ran.err
        file.write_text(text)
    assert FILE.read_bytes() == content
    Path("unrelated.py").touch()
    assert cli(*again, "--dry-run").status == 0


@pytest.mark.slow
def test_a_plugin_edited_between_rounds_stops_the_run(cli, mine):
    mine[0].write_text(
        PLUGIN.replace("    return", "    open('kernel.cl', 'a').write(' ')\n    return")
    )
    ran = cli(*fft("8", "--rounds", "2", backend="mine.py"))
    assert ran.status == 1 and "edited during the run" in ran.err
    assert outcomes() == [(8, "ok")]


@pytest.mark.slow
def test_other_tuned_plans_stop_further_rounds_but_not_further_cases(cli, monkeypatch):
    monkeypatch.setenv("CLBENCH_CACHE_DIR", "cache")
    assert cli(*fft("2", backend="builtin")).status == 0
    Path("cache/tuned").mkdir()
    Path("cache/tuned/new.json").write_text("{}")
    assert "tuned plans" in cli(*fft("2", "--resume", "--rounds", "2", backend="builtin")).err
    assert cli(*fft("2 4", "--resume", "--dry-run", backend="builtin")).status == 0


def test_a_file_is_replaced_only_with_overwrite_and_good_options(cli, finished):
    FILE.write_bytes(finished)
    refused = cli(*fft("32"))
    assert refused.status == 2 and "--overwrite" in refused.err
    assert cli(*fft("32", "--overwrite", "--device", "nonesuch")).status == 2
    assert cli(*fft("32", "--overwrite", "--plot", "run.jsonl/a.png")).status == 2
    assert cli(*fft("32", "--overwrite", "--dry-run")).status == 0
    assert FILE.read_bytes() == finished
    assert cli(*fft("32", "--overwrite")).status == 0
    assert outcomes() == [(32, "ok")]


def test_the_first_line_holds_no_path(finished):
    first = finished.splitlines()[0].decode()
    assert "mishaps.py" not in first and "run.jsonl" not in first
    assert json.loads(first)["options"]["sizes"] == ["8 16"]
