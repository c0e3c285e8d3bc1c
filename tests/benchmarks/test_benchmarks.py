"""`peak`, `ops` and `transfer`: through the command, and with faults that they must catch."""

from dataclasses import replace

import numpy as np
import pytest

import clbench
from clbench.benchmarks import peak
from clbench.benchmarks import transfer as transfer_benchmark
from clbench.benchmarks.ops import benchmark as ops_benchmark
from clbench.benchmarks.registry import Bench
from clbench.measure.loop import measure
from clbench.measure.settings import Settings
from clbench.results.case import Case


def run(command, tmp_path, **options):
    output = tmp_path / "run.jsonl"
    options = {"no_peaks": True, "time_budget": 0.001, **options}
    return clbench.run(command, output=output, progress=False, **options)


@pytest.fixture(scope="module")
def bench(device):
    return Bench(device.info, Settings(time_budget=0.001, working_set=2**20), device)


def test_peak_measures_and_verifies_each_limit(tmp_path):
    rows = run("peak", tmp_path, working_set="1MiB", precision="single").set_index("operation")
    assert list(rows.index) == ["copy", "fma", "launch"]
    assert (rows.status == "ok").all()
    assert (rows.error == 0).all()
    assert rows.gbps["copy"] * rows.time_s["copy"] == pytest.approx(2 * 2**20 / 1e9)
    assert rows.gflops["fma"] * rows.time_s["fma"] == pytest.approx(8192 * rows.batch["fma"] / 1e9)
    assert rows.timer["launch"] == "host"


@pytest.mark.slow
def test_other_runs_get_the_peaks(bench):
    peaks = peak.measure_peaks(bench)
    assert peaks.copy_gbps > 0
    assert peaks.single_gflops > 0
    assert (peaks.double_gflops is not None) == bench.session.info.fp64


def test_ops_states_its_counts_and_runs_the_peers(tmp_path):
    rows = run(
        "ops",
        tmp_path,
        sizes=20011,
        operation="multiply",
        layout="interleaved,planar",
        backend="builtin,pyopencl,numpy",
    )
    assert {(r.backend, r.layout): r.status for r in rows.itertuples()} == {
        ("builtin", "interleaved"): "ok",
        ("builtin", "planar"): "ok",
        ("pyopencl", "interleaved"): "ok",
        ("pyopencl", "planar"): "unsupported",
        ("numpy", "interleaved"): "ok",
        ("numpy", "planar"): "unsupported",
    }
    good = rows[rows.status == "ok"]
    np.testing.assert_allclose(good.gflops * good.time_s * 1e9, 6 * 20011)
    np.testing.assert_allclose(good.gbps * good.time_s * 1e9, 24 * 20011)
    assert good.error.between(1e-8, 1e-7).all()


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["single", "double"])
def test_every_operation_is_right_at_awkward_sizes(tmp_path, precision):
    rows = run("ops", tmp_path, sizes=[1, 16381, (67, 531)], batch=3, precision=precision)
    assert len(rows[rows.backend == "builtin"]) == 3 * (7 * 3 + 6)
    assert set(rows.status) == {"ok"}, rows.message.unique()


def spoiled_by(fault, harness, case, bench):
    execute = harness.execute
    harness.execute = lambda: fault(execute)
    return measure(harness, case, 1, bench.session)


@pytest.mark.parametrize("backend", ["builtin", "numpy"])
@pytest.mark.parametrize("operation", ["multiply", "transpose", "dot"])
def test_one_wrong_element_in_a_million_is_caught(bench, operation, backend):
    case = Case(
        "ops", operation, backend, (1000, 1001), 1, precision="single", layout="interleaved"
    )
    assert bench.run(case).status == "ok"
    harness = ops_benchmark.harness(case, 1, bench.session)

    def with_one_input_lost(execute):
        if backend == "numpy":
            harness._inputs[0][0, 999, 7] = 0
        else:
            harness.inputs[0].set_region(np.s_[0, 999, 7], np.zeros((), "c8"))
        execute()

    record = spoiled_by(with_one_input_lost, harness, case, bench)
    assert (record.status, record.samples) == ("wrong", ())


def transfer(operation, **params):
    case = Case("transfer", operation, "builtin", (9, 37), 1, precision="single", layout="planar")
    return case.with_params(**params)


@pytest.mark.parametrize(
    ("module", "case"),
    [
        (peak, peak.COPY),
        (peak, peak.FMA["single"]),
        (peak, peak.LAUNCH),
        (ops_benchmark, replace(transfer("multiply"), benchmark="ops")),
        (transfer_benchmark, transfer("upload", memory="pinned")),
        (transfer_benchmark, transfer("download", memory="pageable")),
        (transfer_benchmark, transfer("unmap")),
        (transfer_benchmark, transfer("copy")),
        (transfer_benchmark, transfer("region-upload", face="1", method="rect")),
        (transfer_benchmark, transfer("region-download", face="1", method="pack")),
    ],
    ids=lambda value: getattr(value, "operation", ""),
)
def test_work_that_stops_after_its_first_call_is_caught(bench, module, case):
    harness = module.harness(case, 1, bench.session)
    harness.timer = "host"
    calls = []

    def only_once(execute):
        if not calls:
            calls.append(execute())

    record = spoiled_by(only_once, harness, case, bench)
    assert record.status == "wrong"


def test_transfer_moves_and_checks_everything(tmp_path, device):
    rows = run("transfer", tmp_path, sizes="9x37", face=1, halo=2, layout="planar,blocked")
    rectangles = (rows.layout == "blocked") & rows.params.str.contains("rect")
    assert set(rows.status[rectangles]) == {"unsupported"}
    rows = rows[~rectangles]
    assert len(rows) == 2 * 7 + 6
    assert set(rows.status) == {"ok"}
    assert (rows.error == 0).all()

    moved = (rows.gbps * rows.time_s * 1e9).groupby(rows.operation).mean()
    assert moved["upload"] == pytest.approx(9 * 37 * 8)
    assert moved["copy"] == pytest.approx(2 * 9 * 37 * 8)
    assert moved["region-upload"] == pytest.approx(9 * 2 * 8)
    mappings = rows[rows.operation.isin(["map", "unmap"])]
    assert (mappings.notes.str.contains("zero-copy") == device.info.unified_memory).all()
    assert (mappings.gbps.isna() == device.info.unified_memory).all()


@pytest.mark.parametrize("operation", ["map", "unmap"])
def test_without_unified_memory_a_mapping_is_a_bandwidth(device, operation):
    discrete = Bench(replace(device.info, unified_memory=False), Settings(time_budget=1e-3), device)
    record = discrete.run(transfer(operation))
    assert (record.status, record.bytes) == ("ok", 9 * 37 * 8)


def test_what_cannot_run_says_why_before_allocating(bench):
    for reason, case in {
        "no 1 layers along axis 2": transfer("region-upload", face="2", method="pack"),
        "several axes": replace(transfer("region-upload", face="0"), shape=(9,)),
        "bytes": replace(transfer("upload"), shape=(2**40,)),
        "numpy has no planar": replace(transfer("dot"), benchmark="ops", backend="numpy"),
    }.items():
        record = bench.run(case)
        assert record.status == "unsupported"
        assert reason in record.message
