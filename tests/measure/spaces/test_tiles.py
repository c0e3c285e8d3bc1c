"""Tiling and comparing, against NumPy on the whole array."""

import math
from dataclasses import replace

import numpy as np
import pytest

import clbench
from clbench.measure.harness import Errors
from clbench.measure.host import host_info
from clbench.measure.session import Session
from clbench.measure.settings import Settings
from clbench.measure.spaces.arrays import HostSpace, PlanarHostSpace, matching_card
from clbench.measure.spaces.opencl import OpenCLSpace
from clbench.measure.spaces.tiles import Tiles, distinct_factors, energies, period_for

slow = pytest.mark.slow


@pytest.fixture(
    params=[
        ("host", "c8", "interleaved"),
        ("host", "f8", "interleaved"),
        ("cpu", "c8", "interleaved"),
        ("gpu", "c8", "interleaved"),
        pytest.param(("cpu", "c16", "planar"), marks=slow),
        pytest.param(("gpu", "c8", "blocked"), marks=slow),
        pytest.param(("cpu", "f4", "interleaved"), marks=slow),
    ],
    ids="-".join,
)
def where(request, device):
    """A space, a dtype and a layout. Any device can run the work split of either kind."""
    kind, dtype, layout = request.param
    session = Session(replace(device.info, kind=kind), Settings(), device)
    space = HostSpace() if kind == "host" else OpenCLSpace(session)
    yield space, np.dtype(dtype), layout
    space.release()


def tiles_of(rows, size, dtype):
    noise = np.random.default_rng(size).normal(size=(2, rows, size))
    values = (noise[0] + 1j * noise[1] if dtype.kind == "c" else noise[0]).astype(dtype)
    return Tiles(values, distinct_factors(7) if rows == 1 else (1.0,) * 7, energies(values))


def whole(tiles, batch):
    entry = np.arange(batch)
    factors = np.array(tiles.factors, tiles.values.real.dtype)
    return tiles.values[entry % len(tiles.values)] * factors[entry % 7, None]


def error_of(where, data, tiles):
    space, dtype, layout = where
    if isinstance(space, PlanarHostSpace):
        return space.errors((data.real.copy(), data.imag.copy()), tiles)
    if isinstance(space, HostSpace):
        return space.errors(data, tiles)
    array = space.empty(data.shape, dtype, layout)
    array.set(data)
    return space.errors(array, tiles)


SIZES = [(7, 140_001, 3), (7, 2, 1), (7, 50, 1000), (1, 9, 70_001)]


@pytest.mark.parametrize(("rows", "batch", "size"), SIZES)
def test_fill_repeats_the_tiles(where, rows, batch, size):
    space, dtype, layout = where
    tiles, array = tiles_of(rows, size, dtype), space.empty((batch, size), dtype, layout)
    space.poison(array)
    assert not math.isfinite(space.errors(array, tiles).l2)
    space.fill(array, tiles)
    assert np.array_equal(
        array if isinstance(space, HostSpace) else array.get(), whole(tiles, batch)
    )
    assert space.errors(array, tiles) == Errors()


@pytest.mark.parametrize(("rows", "batch", "size"), SIZES)
@pytest.mark.parametrize("spot", [0, -3, -1])
def test_one_bad_element_is_found_wherever_it_is(where, rows, batch, size, spot):
    tiles = tiles_of(rows, size, where[1])
    data = whole(tiles, batch)
    spot = spot % batch, spot % size
    l2 = 0.5 / np.linalg.norm(data[spot[0]])
    expected = Errors(l2, l2 * math.sqrt(size))
    data[spot] += 0.3 + 0.4j if data.dtype.kind == "c" else 0.5
    assert error_of(where, data, tiles) == pytest.approx(expected, rel=1e-4)
    data[spot] = np.nan
    assert not math.isfinite(error_of(where, data, tiles).l2)


def test_planes_on_the_host_are_compared_like_complex_numbers():
    tiles = tiles_of(1, 70_001, np.dtype("c8"))
    data = whole(tiles, 9)
    data[6, -1] += 0.5j
    found = error_of((PlanarHostSpace(), None, None), data, tiles)
    assert found.element == pytest.approx(0.5 / np.sqrt(np.mean(abs(data[6]) ** 2)), rel=1e-3)


def test_rounding_of_the_reference_is_not_hidden(where):
    tiles = tiles_of(1, 500, where[1])
    narrow = np.complex64 if where[1].kind == "c" else np.float32
    precise = replace(tiles, residues=(tiles.values * 1e-10).astype(narrow))
    assert error_of(where, whole(tiles, 9), precise).l2 == pytest.approx(1e-10, rel=1e-4)


def test_padding_may_hold_anything(where):
    tiles = tiles_of(7, 10, where[1])
    data = whole(tiles, 9)
    data.real[:, -1] = np.inf
    tiles.values.real[:, -1] = np.nan
    assert error_of(where, data, replace(tiles, filled=0.9)) == Errors()


def test_the_period_divides_no_axis():
    assert [period_for(shape) for shape in ([1024], [3003], [7, 11], [1])] == [7, 17, 13, 7]


def test_cuda_gets_the_card_at_the_same_address():
    cards = [("0000:1A:00.0", "H100"), ("0000:3B:00.0", "H100")]
    info = replace(host_info(), name="H100", pci_address="0000:3b:00")
    assert matching_card(info, ["H100", "H100"], cards) == 1
    assert matching_card(replace(info, pci_address=""), ["H100", "CPU"], cards[:1]) == 0
    with pytest.raises(clbench.UnsupportedError, match="PCI address"):
        matching_card(info, ["H100", "H100"], cards[:1])
    with pytest.raises(clbench.UnsupportedError, match="PCI address"):
        matching_card(info, ["H100", "H100"], [cards[1], cards[1]])
