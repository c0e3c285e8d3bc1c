from functools import partial

import numpy as np
import pytest
from scipy import fft

from clbench.benchmarks.fft import exact as exact_module
from clbench.benchmarks.fft import reference
from clbench.benchmarks.fft.data import DataCache, make_data
from clbench.benchmarks.fft.work import Work
from clbench.fft.model.problem import Problem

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


def test_the_seed_decides_the_input():
    first, same, other = (make_data(Problem((1, 8), (1,)), seed).input.values for seed in (1, 1, 2))
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


def test_batches_and_layouts_share_their_data():
    cache = DataCache()
    works = Work(Problem((1, 8), (1,))), Work(Problem((9, 8), (1,), layout="planar"))
    first, second = (cache.get(work.data_key, 0, partial(work.data, 0)) for work in works)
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
