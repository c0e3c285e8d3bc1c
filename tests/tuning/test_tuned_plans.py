"""`clbench tune`, and what later plans make of its cache."""

import json
from dataclasses import replace

import numpy as np
import pytest
from fft_checks import default_knobs, problem_of, target_of

import clbench
from clbench.cli import main
from clbench.fft import Convolution, Plan
from clbench.fft.codegen import family
from clbench.fft.runtime import tuned
from clbench.opencl.devices.templates import render
from clbench.tuning import search


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "tuned"


@pytest.fixture
def entry(device, cache):
    problem, target = problem_of((1000, 8)), target_of(device)
    tuned.store(device, problem.typed, target, replace(default_knobs(problem, target), radix=2))
    (path,) = cache.iterdir()
    return path


def notes(path, **options):
    run = {"backend": "builtin", "batch": 5, "no_peaks": True, "overwrite": True, **options}
    (row,) = clbench.run("fft", sizes=8, output=path / "r.jsonl", **run).itertuples()
    assert row.status == "ok"
    return row.notes


def test_later_plans_of_any_batch_use_an_entry(device, entry):
    assert "radices 2x2x2" in Plan(device, (5, 8), ndim=1).describe()
    assert "radices 2x2x2" not in Plan(device, (5, 8), ndim=1, tuned=False).describe()


def test_rows_say_so(entry, tmp_path):
    assert "tuned" in notes(tmp_path)
    assert "tuned" not in notes(tmp_path, no_tuned=True)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:40], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"radix": 2', '"radix": 0'), "damaged"),
        (lambda text: text.replace('"driver": "', '"driver": "old '), "another driver"),
        (lambda text: text.replace('"kernels": "', '"kernels": "0'), "another driver"),
    ],
)
def test_a_bad_entry_is_ignored_with_a_note(device, entry, spoil, cause):
    entry.write_text(spoil(entry.read_text()))
    description = Plan(device, (5, 8), ndim=1).describe()
    assert cause in description
    assert "default parameters" in description


def test_an_entry_lasts_until_its_own_kernels_change(device, entry, monkeypatch):
    def edited(old, new):
        monkeypatch.setattr(family, "render", lambda *a, **k: render(*a, **k).replace(old, new))
        return Plan(device, (5, 8), ndim=1).describe()

    assert "tuned parameters" in edited("// Pass 0", "// The first pass")
    assert "other kernels" in edited("#define ZERO POINT(0, 0)", "#define ZERO POINT(0.0f, 0)")


def test_a_convolution_takes_its_entry(device, cache):
    plan = Convolution(device, (2, 5, 8), "c8", np.ones(8), mode="circular")
    knobs = replace(plan.launcher.blueprint.knobs, radix=2)
    tuned.store(device, plan.problem, target_of(device), knobs)
    assert (
        "radices 2x2x2" in Convolution(device, (3, 8), "c8", np.ones(8), mode="circular").describe()
    )


@pytest.mark.slow
@pytest.mark.parametrize("how", [{"mode": "circular"}, {"filter": 5, "mode": "same", "real": True}])
def test_a_convolution_is_tuned_and_its_winner_used(cache, tmp_path, monkeypatch, how):
    def first_other_plan(start, default_s, family, is_new, seconds, has_time):
        winner = next(filter(is_new, search.neighbours(start, family)))
        return search.Outcome(default_s, seconds(winner), winner, 1, 0, False)

    monkeypatch.setattr(search, "search", first_other_plan)
    how = {"sizes": 1000, "batch": 3, "time_budget": 0.001, **how}
    (row,) = clbench.tune(**how).itertuples()
    assert (row.benchmark, row.status, row.tuned) == ("convolve", "ok", True) and row.time_s > 0
    rows = clbench.run("convolve", backend="builtin", no_peaks=True, output=tmp_path / "r", **how)
    assert rows.status[0] == "ok" and "tuned" in rows.notes[0]


@pytest.mark.parametrize("words", ["--real", "--mode same --transform r2c"])
def test_the_options_of_transforms_and_convolutions_do_not_mix(words, capsys):
    assert main(["tune", "--sizes", "8", *words.split()]) == 2
    assert "--filter or --mode" in capsys.readouterr().err


def test_a_cache_that_cannot_be_written_is_refused_at_once(cache, capsys):
    cache.parent.write_text("a file")
    assert main(["tune", "--sizes", "8"]) == 2
    assert "CLBENCH_CACHE_DIR" in capsys.readouterr().err


@pytest.mark.slow
def test_a_larger_budget_is_advised_only_where_it_would_help(cache, capsys):
    options = ["--family", "cpu", "--working-set", "1MiB", "--time-budget", "0.02"]
    assert main(["tune", "--sizes", "1,100", "--budget", "0.001", *options]) == 0
    one, hundred = capsys.readouterr().out.splitlines()
    assert one.endswith("no other plan exists on this device")
    assert hundred.endswith("no other plan was tried: raise --budget")


@pytest.mark.slow
def test_the_cache_holds_exactly_the_winners(cache):
    # 100 has a few other plans at every vector width, so the search ends before its budget does.
    frame = clbench.tune([100, 2**40], working_set="1MiB", budget=120, time_budget=0.02)
    assert list(frame["status"]) == ["ok", "unsupported"]
    found = frame.iloc[0]
    assert found["tried"] > 0
    entries = [json.loads(path.read_text()) for path in cache.iterdir()]
    assert len(entries) == found["tuned"] == (found["time_s"] < found["default_s"])
