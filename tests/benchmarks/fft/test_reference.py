import itertools
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from fft_cases import fft_case
from scipy import fft

from clbench.backends.scipy import BACKEND
from clbench.benchmarks.fft import exact as exact_module
from clbench.benchmarks.fft import reference
from clbench.benchmarks.fft.benchmark import work_of
from clbench.benchmarks.fft.data import DataCache, make_data, random_input
from clbench.benchmarks.fft.harness import FftHarness
from clbench.benchmarks.fft.work import Work
from clbench.fft.model.problem import Problem
from clbench.measure.host import host_info
from clbench.measure.session import Session
from clbench.measure.settings import Settings

LONG_DOUBLE = float(np.finfo(np.longdouble).eps)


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
    name = {"c2c": "fftn", "r2c": "rfftn"}.get(problem.transform)
    if name:
        return getattr(fft, name)(given, axes=axes)
    return getattr(fft, problem.transform[:3] + "n")(given, int(problem.transform[3]), axes=axes)


@pytest.mark.parametrize("transform", ["c2c", "r2c", "c2r", "dct1", "dst3"])
@pytest.mark.parametrize(("precision", "bound"), [("single", 2e-14), ("double", 20 * LONG_DOUBLE)])
def test_a_reference_made_in_pieces_is_that_of_the_whole(monkeypatch, transform, precision, bound):
    monkeypatch.setattr(exact_module, "_LONG", 30)
    monkeypatch.setattr(exact_module, "_PIECE", 40)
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


@pytest.mark.parametrize(
    ("shape", "transform"),
    [*itertools.product([(2**20,), (1024, 1024)], ["c2c", "r2c", "c2r"]), ((1024, 1024), "dct2")],
)
def test_a_large_case_is_verified_in_three_times_its_array(monkeypatch, shape, transform):
    monkeypatch.setattr(exact_module, "_PIECE", 2**13)
    monkeypatch.setattr(exact_module, "usable_cores", lambda: 1)
    work = Work(Problem((1, *shape), tuple(range(1, 1 + len(shape))), transform))
    tracemalloc.start()
    work.data(0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * work.row_bytes + 2**20  # and a piece
    assert work.reference_bytes < 0.2 * work.row_bytes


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
