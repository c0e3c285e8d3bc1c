"""What each form of call to the Python API means.

`calls.jsonl` has one call a line, with the error that it raises, or with its cases and the options
in its result file. Nothing is measured.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import clbench
from clbench.measure.settings import Settings
from clbench.sweep.sweep import Sweep
from clbench.tuning import tuner

TABLE = list(map(json.loads, Path(__file__).with_name("calls.jsonl").read_bytes().splitlines()))
FILES = {
    "sizes.txt": "8\n4,6\n",
    "k.cl": "kernel void k(global float *x) { x[get_global_id(0)] = 1; } // A B",
    "more.cl": "kernel void other(global float *x) { }",
    "mine.py": "memory = 'host'\ndef plan(problem, source, target): return lambda: None\n",
}


def case_text(case):
    kinds = (case.transform, case.direction, case.precision, case.layout, case.placement)
    words = (case.operation, case.backend, case.shape_text, case.batch, *kinds, case.params_text)
    return " ".join(str(word) for word in words if word)


def outcome_of(call, monkeypatch):
    found = {}

    def records(sweep, say):
        header = json.loads(sweep.path.read_text("utf-8").partition("\n")[0])
        options = header["options"]
        given = {name: options[name] for name in options["given"] if name in options}
        settings = {k: v for k, v in options["settings"].items() if v != getattr(Settings(), k, 0)}
        found.update(options=given, settings=settings, label=header["label"])
        found["cases"] = [case_text(case) for cases in sweep.agenda.values() for case in cases]
        yield from ()

    def tune_case(worker, case, budget):
        found.setdefault("cases", []).append(f"{case_text(case)} for {budget:g} s")
        return tuner.Tuned("cpu", case, "ok")

    monkeypatch.setattr(Sweep, "records", records)
    monkeypatch.setattr(tuner, "tune_case", tune_case)
    monkeypatch.setattr("clbench.analysis.advice.ranked", lambda *given: found.update(by=given[1:]))
    monkeypatch.setenv("CLBENCH_DEVICE", "cpu")
    for name, text in FILES.items():
        Path(name).write_text(text)
    names = {name: getattr(clbench, name) for name in ("run", "advise", "tune")}
    try:
        frame = eval(call, {**names, "np": np, "Path": Path})
    except (clbench.ClbenchError, TypeError, SystemExit) as error:
        return {"raises": type(error).__name__}
    if "cases" not in found:  # a dry run
        found["rows"] = frame[["backend", "shape", "batch", "params"]].to_numpy().tolist()
    found["files"] = sorted(path.name for path in Path().iterdir() if path.name not in FILES)
    return json.loads(json.dumps(found))


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row["call"])
def test_a_call_keeps_its_meaning(row, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert {"call": row["call"], **outcome_of(row["call"], monkeypatch)} == row
