import itertools
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from fft_cases import fft_case
from scipy import fft, signal

from clbench.backends.scipy import BACKEND
from clbench.benchmarks.fft import combs, parking, precise, reference
from clbench.benchmarks.fft import exact as exact_module
from clbench.benchmarks.fft.benchmark import work_of
from clbench.benchmarks.fft.data import DataCache, make_data, random_input
from clbench.benchmarks.fft.harness import FftHarness
from clbench.benchmarks.fft.work import Work
from clbench.fft.model.convolution import MODES, extent_of
from clbench.fft.model.kinds import TRANSFORMS
from clbench.fft.model.problem import Problem
from clbench.measure.host import host_info
from clbench.measure.session import Session
from clbench.measure.settings import Settings

LONG_DOUBLE = float(np.finfo(np.longdouble).eps)
BOUNDS = [("single", 2e-14), ("double", 20 * LONG_DOUBLE)]


def distance(tiles, exact):
    ours = tiles.values.astype(exact.dtype) + tiles.residues
    return float(np.linalg.norm(ours - exact.reshape(ours.shape)) / np.linalg.norm(exact))


@pytest.mark.parametrize(("direction", "sign"), [("forward", -1), ("inverse", 1)])
def test_the_reference_is_an_unscaled_dft_in_a_higher_precision(direction, sign):
    data = make_data(Problem((1, 30), (1,), direction=direction, precision="double"), 0)
    turns = np.outer(range(30), range(30)) % 30 / np.longdouble(30)
    matrix = np.exp(sign * 8j * np.arctan(np.longdouble(1)) * turns)
    assert distance(data.output, data.input.values @ matrix) < 20 * LONG_DOUBLE


@pytest.mark.parametrize("length", [2**16, 3**10, 2 * 32771, 65537])
@pytest.mark.parametrize("direction", ["forward", "inverse"])
def test_a_long_transform_done_as_a_matrix_loses_nothing(monkeypatch, length, direction):
    monkeypatch.setattr(exact_module, "_LONG", 1000)
    data = make_data(Problem((1, length), (1,), direction=direction, precision="double"), 0)
    given = data.input.values.astype(np.clongdouble)
    exact = fft.fft(given) if direction == "forward" else fft.ifft(given, norm="forward")
    assert distance(data.output, exact) < 20 * LONG_DOUBLE


@pytest.mark.parametrize(("shape", "axes"), [((8,), (1,)), ((6, 5), (1, 2)), ((3, 4, 5), (1, 2))])
def test_c2r_input_is_the_spectrum_of_a_real_signal(shape, axes):
    problem = Problem((7, *shape), axes, "c2r", "inverse", "double")
    spectrum = make_data(problem, 0).input.values.reshape(problem.complex_shape)
    again = fft.rfftn(fft.irfftn(spectrum, problem.lengths, axes), axes=axes)
    np.testing.assert_allclose(again, spectrum, atol=1e-14)


def by_scipy(problem, given):
    given, axes = given.astype(np.result_type(given, np.longdouble)), problem.axes
    if problem.transform == "c2r":
        return fft.irfftn(given, problem.lengths, axes, norm="forward")
    if problem.transform == "c2c" and problem.inverse:
        return fft.ifftn(given, axes=axes, norm="forward")
    name = {"c2c": "fftn", "r2c": "rfftn"}.get(problem.transform)
    if name:
        return getattr(fft, name)(given, axes=axes)
    return getattr(fft, problem.transform[:3] + "n")(given, int(problem.transform[3]), axes=axes)


@pytest.mark.parametrize("transform", ["c2c", "r2c", "c2r", "dct1", "dst3"])
@pytest.mark.parametrize(("precision", "bound"), BOUNDS)
def test_a_reference_made_in_pieces_is_that_of_the_whole(monkeypatch, transform, precision, bound):
    monkeypatch.setattr(exact_module, "_LONG", 30)
    monkeypatch.setattr(precise, "PIECE", 40)
    for shape, axes in [
        ((36,), (1,)),
        ((30,), (1,)),
        ((3, 90), (2,)),
        ((3, 64), (1, 2)),
        ((36, 5), (1, 2)),
        ((3, 37), (1, 2)),
        ((2, 60, 4), (1, 2, 3)),
        ((32, 6, 3), (1, 2)),
        ((5, 2, 1), (1, 2) if transform == "dct1" else (1, 3)),
    ]:
        problem = Problem((3, *shape), axes, transform, precision=precision)
        given = random_input(problem, 3, 0)
        values, residues = exact_module.transform(problem, given)
        right = by_scipy(problem, given)
        assert values.shape == right.shape and values.flags.c_contiguous
        assert np.linalg.norm(right - values - residues) < bound * np.linalg.norm(right)


@pytest.mark.parametrize("transform", [*TRANSFORMS, "inverse"])
@pytest.mark.parametrize(("precision", "bound"), BOUNDS)
def test_a_reference_made_in_combs_is_that_of_the_whole(monkeypatch, transform, precision, bound):
    monkeypatch.setattr(combs, "_COMB", 60)
    monkeypatch.setattr(precise, "PIECE", 64)
    monkeypatch.setattr(exact_module, "_is_combed", lambda problem: True)
    kind = ("c2c", "inverse") if transform == "inverse" else (transform, "forward")
    for shape, axes in [
        ((45,), (1,)),
        ((64,), (1,)),
        ((67,), (1,)),
        ((63, 2), (1,)),
        ((2, 75), (1, 2)),
        ((3, 74), (1, 2)),
        ((32, 4), (1, 2)),
        ((2, 37, 3, 2), (1, 2, 3)),
    ]:
        problem = Problem((2, *shape), axes, *kind, precision=precision)
        given = random_input(problem, 2, 0)
        values, residues = exact_module.transform(problem, given)
        right = by_scipy(problem, given)
        assert np.linalg.norm(right - values - residues) < bound * np.linalg.norm(right)


@pytest.mark.parametrize("transform", ["c2c", "r2c"])
@pytest.mark.parametrize("shape", [(36,), (45,), (6, 40)])
@pytest.mark.parametrize("in_combs", [False, True])
def test_a_window_is_applied_with_no_rounding(monkeypatch, transform, shape, in_combs):
    monkeypatch.setattr(exact_module, "_is_combed", lambda problem: in_combs)
    monkeypatch.setattr(exact_module, "_LONG", 30)
    monkeypatch.setattr(combs, "_COMB", 20)
    problem = Problem((2, *shape), tuple(range(1, 1 + len(shape))), transform)
    given, window = random_input(problem, 2, 0), np.random.default_rng(0).random(shape, "f4")
    values, residues = exact_module.transform(problem, given, window)
    right = by_scipy(problem, given * window.astype(float))
    assert np.linalg.norm(right - values - residues) < 2e-14 * np.linalg.norm(right)


@pytest.mark.parametrize("comb", [12, 2**24])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("dtype", "bound"), [("f4", 1e-13), ("c16", 40 * LONG_DOUBLE)])
def test_a_convolution_made_comb_by_comb_is_the_plain_sum(monkeypatch, comb, mode, dtype, bound):
    monkeypatch.setattr(combs, "_COMB", comb)
    monkeypatch.setattr(precise, "PIECE", 64)
    rng = np.random.default_rng(0)
    for shape, taps in [((48,), (48,)), ((37,), (5,)), ((1,), (1,)), ((4, 13), (3, 13))]:
        x, h = (rng.standard_normal((*s, 2)).view("c16")[..., 0] for s in (shape, taps))
        x, h = (np.ascontiguousarray(a.real if dtype == "f4" else a, dtype) for a in (x, h))
        extents = [extent_of(*pair, mode) for pair in zip(shape, taps, strict=True)]
        values, residues = combs.convolution(x[None], h, extents, mode == "circular")
        x, h = x.astype(np.clongdouble), h.astype(np.clongdouble)
        if mode == "circular":
            right = sum(h[at] * np.roll(x, at, range(x.ndim)) for at in np.ndindex(taps))
        else:
            right = signal.convolve(x, h, mode, "direct")
        assert values.shape == (1, *right.shape)
        assert np.linalg.norm(right - values - residues) < bound * np.linalg.norm(right)


def large(benchmark, shape, transform, placement="out", precision="single", **params):
    kind = {"transform": transform, "placement": placement, "precision": precision}
    return replace(fft_case("scipy", **params), benchmark=benchmark, shape=shape, **kind)


LINE, IMAGE = (2**19,), (1024, 512)
LARGE = [
    *(large("fft", *it) for it in itertools.product([LINE, IMAGE], TRANSFORMS[:3], ["out", "in"])),
    large("fft", IMAGE, "dct2"),
    *(
        large("fft", (256, 256, 8), *it, axes="0,1")
        for it in itertools.product(["r2c", "c2r"], ["out", "in"])
    ),
    *(large("fft", (2, 2**18 + 1), transform, "in", axes="0") for transform in ("r2c", "c2r")),
    large("fft", IMAGE, "c2c", precision="half"),
    large("spectrum", LINE, "c2c", input="int16", window="none"),
    large("spectrum", IMAGE, "r2c", input="single", window="hann"),
]
BY_COMBS = [
    large("fft", LINE, "dct2"),
    large("fft", (3**12,), "r2c"),
    large("fft", (32771,), "c2c"),
    large("fft", (2**17, 2), "r2c"),
    large("fft", (2, 2**18), "c2r"),
    large("convolve", IMAGE, "c2c", mode="circular"),
    large("convolve", LINE, "r2c", mode="same", filter="257"),
]


@pytest.mark.parametrize(
    "case",
    [*LARGE, *(pytest.param(case, marks=pytest.mark.slow) for case in BY_COMBS)],
    ids=lambda case: f"{case.benchmark}-{case.transform}-{case.shape_text}-{case.placement}",
)
def test_a_large_case_is_verified_in_three_times_its_array(monkeypatch, case):
    """Besides a window or a filter, which is the case's own. The pieces shrink with the array."""
    monkeypatch.setattr(precise, "PIECE", 2**12)
    monkeypatch.setattr(combs, "_COMB", 2**13)
    monkeypatch.setattr(exact_module, "_LONG", 2**15)
    monkeypatch.setattr(parking, "_SMALL_WORKSPACE", 0)
    for module in (exact_module, precise, combs):
        monkeypatch.setattr(module, "usable_cores", lambda: 1)
    work = work_of(case, 1, Settings())
    tracemalloc.start()
    work.data(0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    own = case.param("window") == "hann" or case.param("mode") == "circular"
    assert peak < 3 * work.row_bytes + work.reference_bytes + 2**19  # and the threads' tasks
    assert work.reference_bytes < own * work.row_bytes + 2**12


@pytest.mark.parametrize("shape", [(1,), (1, 64), (2, 37), (3, 2, 23), (5, 4)])
def test_real_samples_in_place_lie_in_pairs_along_their_axis(monkeypatch, shape):
    monkeypatch.setattr(precise, "PIECE", 4)
    for transform, side, padding in ("r2c", "input", 0), ("c2r", "output", np.nan):
        problem = Problem((1, *shape), (1,), transform)
        apart, packed = (
            getattr(make_data(replace(problem, in_place=in_place), 0), side)
            for in_place in (False, True)
        )
        right = np.full((len(packed.values), shape[0] // 2 * 2 + 2, *shape[1:]), padding, "f4")
        right[:, : shape[0]] = apart.values.reshape(-1, *shape)
        found = packed.values.reshape(right[:, ::2].shape)
        np.testing.assert_array_equal([found.real, found.imag], [right[:, ::2], right[:, 1::2]])
        np.testing.assert_allclose(packed.energies, apart.energies)


@pytest.mark.parametrize("name", ["fft", "convolve", "spectrum"])
@pytest.mark.parametrize("has_disk", [True, False])
def test_an_input_that_waits_on_disk_gives_the_same_data(monkeypatch, tmp_path, name, has_disk):
    params = {"convolve": {"mode": "same"}, "spectrum": {"input": "int16", "window": "hann"}}
    case = large(name, (12, 10), "r2c", "in" if name == "fft" else "out", **params.get(name, {}))
    work = work_of(case, 3, Settings())
    usual = work.data(0)
    monkeypatch.setattr(parking, "_SMALL_WORKSPACE", 0)
    (tmp_path / "file").touch()
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path if has_disk else tmp_path / "file"))
    parked = work.data(0)
    assert np.array_equal(parked.input.values, usual.input.values)
    assert np.array_equal(parked.output.values, usual.output.values)
    assert [*tmp_path.iterdir()] == [tmp_path / "file"]


class Refusing:
    __ua_domain__ = "numpy.scipy.fft"

    @staticmethod
    def __ua_function__(method, args, kwargs):
        raise AssertionError("a reference went through a backend")


@pytest.mark.parametrize("params", [{}, {"mode": "same"}, {"input": "int16", "window": "hann"}])
def test_no_reference_goes_through_a_backend_that_was_set(params):
    name = {0: "fft", 1: "convolve", 2: "spectrum"}[len(params)]
    case = replace(fft_case("scipy", **params), benchmark=name)
    work = work_of(case, 23, Settings())
    fft.set_global_backend(Refusing)
    try:
        FftHarness(BACKEND, work, case, Session(host_info(), Settings()))
    finally:
        fft.set_global_backend("scipy", try_last=True)


def test_the_seed_decides_the_input():
    first, same, other = (make_data(Problem((1, 8), (1,)), seed).input.values for seed in (1, 1, 2))
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


def test_batches_and_layouts_share_their_data():
    cache = DataCache()
    works = Work(Problem((1, 8), (1,))), Work(Problem((9, 8), (1,), layout="planar"))
    first, second = (cache.made(work.data_key, 0, partial(work.data, 0)) for work in works)
    assert first is second


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The folder of references, with every one worth keeping."""
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(reference, "_WORTH_KEEPING_S", -1)
    return tmp_path / "references"


def test_a_later_round_reads_the_reference_from_disk(stored, monkeypatch):
    first = make_data(Problem((1, 64), (1,)), 0).output
    monkeypatch.setattr(reference, "transform", None)
    second = make_data(Problem((1, 64), (1,)), 0).output
    assert np.array_equal(first.values, second.values)
    assert np.array_equal(first.residues, second.residues)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-100], lambda b: bytes(8) + b[8:], lambda b: b + b"\n"]
)
def test_a_damaged_reference_is_made_again(stored, damage):
    first = make_data(Problem((1, 64), (1,)), 0).output
    (file,) = stored.iterdir()
    intact = file.read_bytes()
    file.write_bytes(damage(intact))
    assert np.array_equal(make_data(Problem((1, 64), (1,)), 0).output.values, first.values)
    assert file.read_bytes() == intact


def test_stored_references_stay_within_their_limit(stored, monkeypatch):
    monkeypatch.setattr(reference, "_KEPT_BYTES", 20_000)
    for seed in range(6):
        make_data(Problem((1, 64), (1,)), seed)
    assert 10_000 < sum(file.stat().st_size for file in stored.iterdir()) <= 20_000


def test_a_cache_that_cannot_be_written_costs_only_time(stored):
    stored.write_text("a file where the folder should be")
    assert np.isfinite(make_data(Problem((1, 64), (1,)), 0).output.values).all()
