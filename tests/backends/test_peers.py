import itertools
import math
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from fft_cases import fft_case
from sweeping import environment

from clbench.backends import cufft, vkfft
from clbench.backends.fftw import SplitPlan
from clbench.fft.model.problem import Problem

slow, gpu = pytest.mark.slow, pytest.mark.gpu
ACCURACY = {"single": 6e-7, "double": 2e-15}
KINDS = [("c2c", "forward"), ("c2c", "inverse"), ("r2c", "forward"), ("c2r", "inverse")]
HOST = ["scipy", "fftw", "mkl", "ducc"]
PEERS = [*HOST, pytest.param("vkfft", marks=slow), pytest.param("cufft", marks=gpu)]


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize(("shape", "precision"), [((60,), "single"), ((6, 15), "double")])
def test_every_kind_of_transform_is_right(bench_for, name, shape, precision):
    bench = bench_for(name)
    for (transform, direction), placement in itertools.product(KINDS, ["out", "in"]):
        kind = {"transform": transform, "direction": direction, "placement": placement}
        record = bench.run(fft_case(name, shape, precision=precision, **kind))
        if name in ("scipy", "ducc") and transform != "c2c" and placement == "in":
            assert record.message == f"{name} has no in-place real transform"
        else:
            assert record.status == "ok", record
            assert 0 < record.error < ACCURACY[precision]


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize(("axes", "points"), [("0", 6), ("0,2", 24)])
def test_some_axes_only(bench_for, name, axes, points):
    record = bench_for(name).run(fft_case(name, (6, 5, 4), axes=axes))
    assert record.status == "ok"
    assert record.flops == pytest.approx(5 * 23 * 120 * math.log2(points))


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("builtin", 16),
        ("fftw", 16),
        ("ducc", 16),
        ("scipy", 16),
        ("mkl", 7),
        ("clfft", 3),
        pytest.param("vkfft", 7, marks=slow),
        pytest.param("cufft", 3, marks=gpu),
    ],
)
def test_many_axes_are_right_or_unsupported(bench_for, name, most):
    for shape in ((3, 2, 4, 2), (2,) * 9)[: 1 if name == "builtin" else 2]:
        record = bench_for(name).run(fft_case(name, shape, 2))
        assert record.status == ("ok" if len(shape) <= most else "unsupported"), record


@slow
@pytest.mark.parametrize("transform", ["r2c", "c2r"])
def test_real_samples_are_packed_along_the_halved_axis_in_any_layout(bench_for, transform):
    kind = {"transform": transform, "placement": "in", "layout": "planar", "axes": "0"}
    assert bench_for("builtin").run(fft_case("builtin", (5, 4), **kind)).status == "ok"


@slow
@pytest.mark.parametrize("transform", ["r2c", "c2r"])
def test_vkfft_in_place_with_a_last_axis_of_one(bench_for, transform):
    case = fft_case("vkfft", (4, 1), transform=transform, placement="in")
    assert bench_for("vkfft").run(case).status == "ok"


def test_scipy_notes_when_it_allocates(bench_for):
    out, inside = (bench_for("scipy").run(fft_case("scipy", placement=p)) for p in ("out", "in"))
    assert "allocates its output" in out.notes
    assert "allocates its output" not in inside.notes


@pytest.mark.parametrize("name", HOST)
def test_host_libraries_get_a_thread_for_each_core(bench_for, name):
    record = bench_for(name, cores=3, plan_time_limit=0.5).run(fft_case(name, (8,), 1))
    assert (record.status, record.details["threads"]) == ("ok", 3)


@pytest.mark.parametrize("name", ["fftw", "mkl", "ducc"])
def test_the_others_write_into_the_given_output(bench_for, name):
    record = bench_for(name).run(fft_case(name))
    assert record.status == "ok" and "allocates its output" not in record.notes


@pytest.mark.parametrize("transform", ["c2c", "r2c", "c2r"])
@pytest.mark.parametrize(("shape", "calls"), [((64, 32), 23), ((6, 5), 5)])
def test_mkl_takes_several_calls_for_the_columns_of_a_batch(bench_for, transform, shape, calls):
    record = bench_for("mkl").run(fft_case("mkl", shape, transform=transform, axes="0"))
    assert record.status == "ok"
    assert f"several calls: {calls}, as MKL has one batch axis" in record.notes


@pytest.mark.parametrize("name", ["fftw", "mkl"])
@pytest.mark.parametrize(("shape", "precision"), [((60,), "single"), ((6, 15), "double")])
def test_planar_arrays_run_directly_on_the_host(bench_for, name, shape, precision):
    bench = bench_for(name)
    for (transform, direction), placement in itertools.product(KINDS, ["out", "in"]):
        kind = {"transform": transform, "direction": direction, "placement": placement}
        record = bench.run(fft_case(name, shape, precision=precision, layout="planar", **kind))
        if transform != "c2c" and (name == "mkl" or placement == "in"):
            assert record.message.endswith("real transform of a planar array")
        else:
            assert record.status == "ok", record
            assert 0 < record.error < ACCURACY[precision]


def test_a_fault_in_one_plane_is_caught(bench_for, monkeypatch):
    def spoiling(problem, source, target, flags):
        plan = SplitPlan(problem, source, target, flags)
        return SimpleNamespace(execute=lambda: (plan.execute(), target[1][-1].fill(0)))

    monkeypatch.setattr("clbench.backends.fftw.SplitPlan", spoiling)
    assert bench_for("fftw").run(fft_case("fftw", layout="planar")).status == "wrong"


def test_mkl_does_not_stand_in_for_fftw(bench_for):
    """It has functions of FFTW's names, which make no wisdom."""
    bench_for("mkl"), bench_for("fftw")
    script = """
from clbench.backends import mkl
mkl.BACKEND.load()
import pyfftw
before = pyfftw.export_wisdom()
pyfftw.FFTW(*(pyfftw.empty_aligned(8, "c8") for _ in range(2)))
assert pyfftw.export_wisdom() != before
"""
    assert subprocess.run([sys.executable, "-c", script], env=environment()).returncode == 0


def test_clfft_runs_a_planar_array_directly(bench_for):
    record = bench_for("clfft").run(fft_case("clfft", layout="planar", direction="inverse"))
    assert (record.status, record.details["scratch_bytes"]) == ("ok", 0)
    assert 0 < record.error < ACCURACY["single"]


@slow
@pytest.mark.parametrize(
    ("shape", "transform", "placement", "more"),
    [
        ((60,), "c2c", "in", {}),
        ((15,), "r2c", "in", {}),
        ((16,), "c2r", "in", {}),
        ((16,), "r2c", "out", {"layout": "planar"}),
        ((6, 15), "c2r", "out", {"layout": "planar", "precision": "double"}),
        ((6, 5), "c2c", "out", {"axes": "0", "batch": 1}),
    ],
)
def test_clfft_in_each_of_its_layouts(bench_for, shape, transform, placement, more):
    case = fft_case("clfft", shape, transform=transform, placement=placement, **more)
    record = bench_for("clfft").run(case)
    assert record.status == "ok", record
    assert 0 < record.error < ACCURACY[case.precision]


@pytest.mark.parametrize(
    ("name", "shape", "more", "reason"),
    [
        ("clfft", (34,), {}, "prime factor above 13"),
        ("clfft", (6, 5), {"axes": "0"}, "one batch axis"),
        ("clfft", (8,), {"transform": "r2c", "placement": "in", "layout": "planar"}, "planar"),
        ("mkl", (6, 5), {"transform": "r2c", "placement": "in", "axes": "0"}, "the last axis"),
        ("ducc", (8,), {"layout": "planar"}, "no planar layout"),
    ],
)
def test_what_a_peer_cannot_do_has_its_reason(bench_for, name, shape, more, reason):
    record = bench_for(name).run(fft_case(name, shape, **more))
    assert record.status == "unsupported" and reason in record.message


def test_vkfft_describes_its_plan(bench_for):
    record = bench_for("vkfft").run(fft_case("vkfft"))
    assert (record.status, record.timer) == ("ok", "opencl")
    assert record.details.items() >= {"algorithm": "radix", "passes": 1, "scratch_bytes": 0}.items()


@pytest.mark.parametrize(
    ("layout", "transform", "placement"),
    [
        ("planar", "c2c", "out"),
        pytest.param("blocked", "c2c", "in", marks=slow),
        pytest.param("planar", "r2c", "out", marks=slow),
        pytest.param("planar", "c2r", "out", marks=slow),
        pytest.param("blocked", "c2r", "in", marks=slow),
    ],
)
def test_a_missing_layout_runs_only_with_conversions(bench_for, layout, transform, placement):
    case = fft_case("vkfft", layout=layout, transform=transform, placement=placement)
    bench = bench_for("vkfft")
    assert f"no {layout} layout: add --convert" in bench.run(case).message
    record = bench.run(case.with_params(convert="yes"))
    assert record.status == "ok"
    assert any(note.startswith("converted") for note in record.notes)


@pytest.mark.parametrize("name", ["builtin", "scipy", pytest.param("cufft", marks=gpu)])
@pytest.mark.parametrize(("memory", "placement"), [("pageable", "out"), ("pinned", "in")])
def test_end_to_end_is_sampled_too(bench_for, name, memory, placement):
    record = bench_for(name).run(fft_case(name, placement=placement, end_to_end=memory))
    assert record.status == "ok"
    assert len(record.total_samples) >= 6


def test_end_to_end_checks_what_reaches_the_host(bench_for, monkeypatch):
    monkeypatch.setattr("clbench.measure.spaces.opencl.OpenCLSpace.read", lambda *_: None)
    record = bench_for("builtin").run(fft_case("builtin", end_to_end="pageable"))
    assert (record.status, record.total_samples) == ("wrong", ())
    assert "end to end" in record.message


@pytest.fixture
def fftw(bench_for, tmp_path, monkeypatch):
    """Plan one case with a time limit, and say whether that was cold and was cut short."""
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path))

    def plan(limit):
        record = bench_for("fftw", plan_time_limit=limit).run(fft_case("fftw", (512,), 2))
        assert record.status == "ok"
        return record.details["cold_plan"], any("cut short" in note for note in record.notes)

    return plan


def test_fftw_keeps_its_wisdom_and_remembers_that_it_was_cut_short(fftw):
    assert fftw(1e-4) == (True, True)
    assert fftw(1e-4) == (False, True)
    assert fftw(60) == (True, False)
    assert fftw(1e-4) == (False, False)


@pytest.mark.parametrize("text", ["", "[]", '{"wisdom": ["(", "(", "("], "cut_at": -1}'])
def test_damaged_wisdom_is_made_again(fftw, tmp_path, text):
    fftw(60)
    (file,) = (tmp_path / "fftw").iterdir()
    file.write_text(text)
    assert fftw(60) == (True, False)


@pytest.mark.parametrize("axes", [(1, 3), (1, 2, 3, 4)])
def test_cufft_refuses_what_its_strides_cannot_address(axes):
    assert "cufft" in cufft.BACKEND.unsupported(Problem((2, 3, 4, 5, 2), axes))


@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        (shape, axes)
        for shape in [
            (2, 3, 4, 5, 2),
            (2, 1, 4, 5, 2),
            (2, 3, 1, 5, 2),
            (2, 3, 4, 1, 2),
            (2, 3, 4, 5, 1),
        ]
        for count in (1, 2, 3)
        for axes in itertools.combinations(range(1, 5), count)
        if not cufft.BACKEND.unsupported(Problem(shape, axes))
    ],
)
def test_cufft_strides_address_exactly_the_transforms(shape, axes):
    strides = cufft.strides_of(Problem(shape, axes))
    size, points = math.prod(shape), math.prod(strides.lengths)
    within = np.ravel_multi_index(np.indices(strides.lengths), strides.embed or strides.lengths)
    addressed = {
        tuple(call + entry * (strides.distance or points) + within.ravel() * strides.stride)
        for call in range(0, size, size // strides.calls)
        for entry in range(strides.batch)
    }
    wanted = np.moveaxis(np.arange(size).reshape(shape), axes, range(-len(axes), 0))
    assert addressed == set(map(tuple, wanted.reshape(-1, points)))


@pytest.mark.parametrize(
    ("system", "words"),
    [("linux", "apt-get"), ("darwin", "xcode-select"), ("win32", "Visual Studio")],
)
def test_install_hints_match_the_system(monkeypatch, system, words):
    monkeypatch.setattr(vkfft, "has_module", lambda name: False)
    monkeypatch.setattr(sys, "platform", system)
    assert words in vkfft.BACKEND.missing()
