"""`clbench check`: right libraries pass with room, and small faults are found and repeated."""

import shlex
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from fft_cases import fft_case, quick_bench
from sweeping import MISHAPS, cli, in_empty_folder, plan_mishaps, records  # noqa: F401

import clbench
from clbench.api.options.check import SPREAD, CheckOptions
from clbench.benchmarks.fft import check, combs, data, exact, parking, precise
from clbench.benchmarks.fft.benchmark import work_of
from clbench.benchmarks.fft.signals import SIGNALS, SignalWork
from clbench.benchmarks.registry import size_up
from clbench.fft.model.kinds import TRANSFORMS
from clbench.fft.model.problem import Problem
from clbench.measure.host import host_info
from clbench.measure.settings import Settings
from clbench.results.record import Record

slow, gpu = pytest.mark.slow, pytest.mark.gpu

# A fault is a statement on `x`, the input, and `y`, the right output.
PLUGIN = """
import numpy as np
from scipy import fft

memory = "host"
supported_transforms = ["c2c"]

def plan(problem, source, target):
    def execute():
        x, n = source.astype("c16"), problem.shape[-1]
        transform = (lambda x: n * fft.ifft(x)) if problem.inverse else fft.fft
        y = transform(x)
        {fault}
        target[...] = y

    return execute
"""
IDLE = """
memory = "{memory}"
supported_transforms = {transforms}

def plan(*arguments):
    return lambda: None
"""


def plugin(fault, name="mine.py"):
    Path(name).write_text(PLUGIN.format(fault=fault))
    return name


def check_case(*arguments, **changes):
    return replace(fft_case(*arguments, **changes), benchmark="check")


def share(record):
    return np.max(list(record.details["errors"].values())) / record.details["bound"]


def cases(**keywords):
    return list(
        CheckOptions.from_keywords({"backend": "scipy", **keywords}).request().cases(host_info())
    )


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize("shape", [(1,), (2,), (3,), (47,), (6, 1, 5)])
def test_a_right_library_passes_with_room_on_every_transform(bench_for, shape, precision):
    bench = bench_for("scipy")
    for transform in set(TRANSFORMS) - ({"dct1"} if 1 in shape else set()):
        for way in {"r2c": ["forward"], "c2r": ["inverse"]}.get(transform, ["forward", "inverse"]):
            kind = {"transform": transform, "direction": way, "precision": precision}
            record = bench.run(check_case("scipy", shape, 3, **kind))
            assert record.status == "ok", record
            assert share(record) < 0.25 and list(record.details["errors"]) == list(SIGNALS)
            assert not (record.samples or record.phases)


@pytest.mark.parametrize(
    "name",
    [
        *("numpy", "fftw", pytest.param("builtin", marks=slow)),
        *(pytest.param(name, marks=gpu) for name in ("cufft", "cupy", "torch-cuda")),
    ],
)
def test_each_kind_of_memory_and_call(bench_for, name):
    placement = "in" if name in ("fftw", "builtin", "cufft") else "out"
    for transform, way in (("r2c", "forward"), ("c2r", "inverse")):
        kind = {"transform": transform, "direction": way, "placement": placement}
        record = bench_for(name).run(check_case(name.removesuffix("-cuda"), (15,), **kind))
        assert record.status == "ok" and share(record) < 0.25, record


@pytest.mark.parametrize(
    ("fault", "size", "precision", "signal", "timing_sees_it"),
    [
        ("y *= 1 + 6e-6", 64, "single", "noise", False),
        ("y *= 1 + 3e-14", 4096, "double", "noise", False),
        ("y[-1, 77] *= 1 + 5e-5", 4096, "single", "impulse", False),
        ("y = transform(x.real.clip(-6e4, 6e4) + 1j * x.imag)", 64, "single", "wide range", False),
        ("y[abs(y) > 3e4] = np.inf", 64, "single", "large mean", False),
        ("y[(x == x[:, :1]).all(1)] = 0", 64, "single", "constant", False),
        ("y[abs(y) > n * abs(x).max() / 8] *= 1.001", 4096, "single", "tones", False),
        ("y[[0, 2]] = y[[2, 0]]", 64, "single", "noise", True),
        ("source[0, 0] = 3", 64, "single", "noise", True),
    ],
)
def test_a_small_fault_shows_on_its_signal(fault, size, precision, signal, timing_sees_it):
    bench = quick_bench(host_info(), plugins={"mine": str(Path(plugin(fault)).absolute())})
    record = bench.run(check_case("mine", (size,), 3, precision=precision))
    assert record.status == "wrong" and signal in record.message
    timed = bench.run(fft_case("mine", (size,), 3, precision=precision))
    assert timed.status == ("wrong" if timing_sees_it else "ok")


def test_the_way_back_starts_from_the_signals_spectrum():
    problem = Problem((1, 64), (1,), direction="inverse")
    made = SignalWork(problem, "impulse", back=True).data(0)
    assert np.ptp(abs(made.input.values)) < 1e-6
    assert np.count_nonzero(abs(made.output.values) > 1e-4) == 1


@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_made_in_pieces_is_the_whole_one(monkeypatch, name):
    work = SignalWork(Problem((1, 5, 3, 22), (1, 3)), name, back=False)
    whole = work.data(0).input.values
    monkeypatch.setattr(precise, "PIECE", 8)
    np.testing.assert_allclose(work.data(0).input.values, whole, 1e-6)


def test_the_peak_is_found_in_any_piece(monkeypatch):
    monkeypatch.setattr(precise, "PIECE", 8)
    assert check._peak(data.distinct(np.eye(1, 100, 99))) == 10


@pytest.mark.parametrize(
    ("memory", "shape", "transform", "placement"),
    [
        ("host", (512, 512), "c2c", "in"),
        ("opencl", (1024, 512), "c2r", "in"),
        pytest.param("opencl", (2**19,), "r2c", "in", marks=slow),
        pytest.param("opencl", (2**19,), "dct2", "out", marks=slow),
    ],
)
def test_all_signals_are_verified_in_three_times_the_array(
    monkeypatch, device, memory, shape, transform, placement
):
    """The library does nothing, so it takes no memory. Pieces and caches shrink with the array."""
    monkeypatch.setattr(precise, "PIECE", 2**12)
    monkeypatch.setattr(combs, "_COMB", 2**13)
    monkeypatch.setattr(exact, "_LONG", 2**15)
    monkeypatch.setattr(parking, "_SMALL_WORKSPACE", 0)
    monkeypatch.setattr(data, "_KEPT_BYTES", 0)
    for module in (exact, precise, combs):
        monkeypatch.setattr(module, "usable_cores", lambda: 1)
    Path("idle.py").write_text(IDLE.format(memory=memory, transforms=list(TRANSFORMS)))
    info = host_info() if memory == "host" else device.info
    bench = quick_bench(info, device, plugins={"idle": str(Path("idle.py").absolute())})
    way = "forward" if transform == "r2c" else "inverse"
    case = check_case("idle", shape, 1, transform=transform, direction=way, placement=placement)
    bench.run(replace(case, shape=(4,) * len(shape)))  # imports and kernels

    tracemalloc.start()
    record = bench.run(case)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert all(name in record.message for name in SIGNALS)
    array = work_of(case, 1, Settings()).row_bytes
    own = (array + 2**20) * (memory == "host")  # the case's array, and the blocks of a comparison
    assert peak < 3 * array + own + 2**19


def test_a_check_is_budgeted_like_a_benchmark_of_its_ways_there_and_back():
    def promised(case):
        return size_up(case, host_info(), Settings()).footprint.host

    image = "scipy", (16384, 16384), 1
    assert promised(check_case(*image)) == promised(fft_case(*image))
    # The reference of this r2c has a larger workspace than that of its c2r.
    narrow = check_case("scipy", (2**19, 4), 1, transform="c2r", direction="inverse")
    assert promised(narrow) > promised(replace(narrow, benchmark="fft"))


def test_every_transform_goes_both_ways_unless_one_is_named():
    def kinds(**keywords):
        return [(case.transform, case.direction) for case in cases(sizes=8, **keywords)]

    both = [("r2c", "forward"), ("c2r", "inverse")]
    assert kinds() == [("c2c", "forward"), ("c2c", "inverse"), *both]
    assert kinds(transform="c2r") == both
    assert kinds(transform="r2c", direction="inverse") == both[1:]


def test_the_spread_has_every_kind_and_yields_to_options():
    spread = cases()
    assert len(spread) == 2 * len(SPREAD)
    assert {case.transform[:3] for case in spread} == {"c2c", "r2c", "c2r", "dct", "dst"}
    assert {len(case.shape) for case in spread} == {1, 2, 3}
    assert {case.precision for case in spread} == {"single", "double"}
    assert {case.precision for case in cases(precision="double")} == {"double"}
    assert {case.shape for case in cases(only="pow2")} == {(16,), (2**16,)}


@pytest.mark.parametrize(
    "keywords",
    [
        {"backend": "builtin", "family": "gpu", "layout": "planar", "no_tuned": True, "seed": 5},
        {"backend": "builtin", "option": "builtin.call=function", "transform": "dct2", "axes": 0},
        {"backend": "scipy", "threads": 3, "placement": "in", "precision": "double"},
    ],
)
def test_the_command_of_a_fault_makes_that_case_alone(keywords):
    from clbench.cli.entry import parse
    from clbench.cli.flags import read_flags

    options = CheckOptions.from_keywords({"sizes": "4x6", "batch": 5, **keywords})
    for case in options.request().cases(host_info()):
        words = shlex.split(options.repeat(Record(case, "wrong"), 0))
        again = read_flags(CheckOptions, parse("check", words[words.index("check") + 1 :]))
        assert list(again.request().cases(host_info())) == [case]
        assert again.request().settings == options.request().settings


def test_options_of_timing_are_refused(cli):  # noqa: F811
    assert cli("check", "--sizes", 8, "--sustain", 2).status == 2


@slow
def test_a_fault_fails_the_command_is_drawn_and_repeats(cli):  # noqa: F811
    mine = plugin("y[-1, 3] *= 1 + 1e-4 * (n == 48 and problem.inverse)", "my fft.py")
    words = "--backend", f"scipy,{mine}", "--device", "cpu", "--seed", 7, "--batch", 5
    ran = cli("check", "--sizes", "32,48", *words, "-o", "run.jsonl", "--plot", "errors.svg")
    assert ran.status == 1
    assert "scipy is right on 8 cases" in ran.out and "my fft FAILS 1 of 4 cases" in ran.out
    assert ">bound<" in Path("errors.svg").read_text()
    for axes in clbench.plot("run.jsonl").axes:
        (bound,) = (line for line in axes.lines if line.get_label() == "bound")
        assert 0 < bound.get_ydata()[0] < bound.get_ydata()[1]

    (command,) = ran.out.partition("To repeat a fault:\n")[2].splitlines()
    words = shlex.split(command)
    assert cli(*words[words.index("check") :], "-o", "again.jsonl").status == 1
    (fault,) = (record for record in records() if record.status == "wrong")
    assert records("again.jsonl") == [fault]


@slow
def test_crashes_and_hangs_in_the_spread_are_faults(cli, monkeypatch):  # noqa: F811
    plan_mishaps(monkeypatch, segfault=16, hang=231)
    words = "--direction", "forward", "--transform", "c2c", "--only", "smooth", "--timeout", 8
    ran = cli("check", "--backend", MISHAPS, "--device", "cpu", "-o", "run.jsonl", *words)
    failed = {r.case.shape[0]: r.status for r in records() if r.status != "ok"}
    assert (ran.status, failed) == (1, {16: "crashed", 231: "timeout"})
    assert ran.out.count("clbench check --backend") == 2
