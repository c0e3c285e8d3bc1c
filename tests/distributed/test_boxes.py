"""The plan of boxes, carried out for all ranks in one process by NumPy."""

import math

import numpy as np
import pytest

from clbench import UnsupportedError
from clbench.benchmarks.distributed.answer import question_and_answer
from clbench.distributed.boxes import Decomposition
from clbench.fft.model.problem import Geometry

KINDS = [("c2c", False), ("c2c", True), ("r2c", False), ("c2r", True)]


def portion_of(whole, portion):
    return whole[np.ix_(*portion.box)].transpose(portion.order)


def transformed(stint, array, inverse):
    """From the order of the stint's input to that of its output."""
    array, axes = array.transpose(np.argsort(stint.src.order)), stint.axes
    lengths = [len((stint.dst if inverse else stint.src).box[axis]) for axis in axes]
    name = "i" * inverse + "r" * (stint.transform != "c2c") + "fftn"
    norm = "forward" if inverse else "backward"
    return getattr(np.fft, name)(array, lengths, axes, norm).transpose(stint.dst.order)


def carried_out(boxes, given, parcels):
    stints = [boxes.stints(rank) for rank in range(boxes.ranks)]
    arrays = [portion_of(given, own[0].src) for own in stints]
    for number in range(len(boxes.grid)):
        count = min(parcels, *(len(own[number].dst.box[own[number].gathered]) for own in stints))
        messages = [boxes.messages(rank, number, count) for rank in range(boxes.ranks)]
        received = [np.full(own[number + 1].src.shape, np.nan, complex) for own in stints]
        for rank, at in np.ndindex(boxes.ranks, count):
            stint = stints[rank][number]
            parcel = stint.parcel(count, at)
            made = transformed(parcel, arrays[rank][stint.src.region(parcel.src)], boxes.inverse)
            for peer, (sent, _) in zip(stint.peers, messages[rank][at], strict=True):
                assert np.empty(made.shape)[sent].flags.c_contiguous
                place = messages[peer][at][stint.peers.index(rank)][1]
                assert np.isnan(received[peer][place]).all()
                received[peer][place] = made[sent]
        arrays = received
    return [
        (own[-1].dst, transformed(own[-1], array, boxes.inverse))
        for own, array in zip(stints, arrays, strict=True)
    ]


@pytest.mark.parametrize(("transform", "inverse"), KINDS)
@pytest.mark.parametrize(
    ("shape", "ranks", "kind"),
    [
        ((7, 9), 1, "slab"),
        ((7, 9), 5, "slab"),
        ((4, 8), 4, "pencil"),
        ((3, 4, 5), 1, "pencil"),
        ((7, 5, 6), 3, "slab"),
        ((5, 7, 1), 5, "slab"),
        ((5, 7, 9), 6, "pencil"),
        ((5, 7, 9), 5, "pencil"),
        ((3, 3, 4), 9, "pencil"),
        ((1, 5, 8), 4, "pencil"),
    ],
)
def test_the_portions_are_those_of_the_whole_transform(shape, ranks, kind, transform, inverse):
    signal = np.random.default_rng(0).random((*shape, 2)).view(complex)[..., 0]
    signal = signal if transform == "c2c" else signal.real
    spectrum = (np.fft.fftn if transform == "c2c" else np.fft.rfftn)(signal)
    given, right = (spectrum, signal * signal.size) if inverse else (signal, spectrum)
    boxes, covered = Decomposition(shape, transform, inverse, ranks, kind), np.zeros(right.shape)
    whole = Geometry(shape, tuple(range(len(shape))), transform, ["forward", "inverse"][inverse])
    question, answer = question_and_answer(whole, 0)

    for portion, made in carried_out(boxes, given, parcels=2):
        np.testing.assert_allclose(made, portion_of(right, portion), atol=1e-9)
        covered[np.ix_(*portion.box)] += 1
    assert (covered == 1).all()

    # The benchmark's own input gives the answer that each rank expects.
    asked = np.empty_like(given)
    for rank in range(ranks):
        portion = boxes.stints(rank)[0].src
        question.fill(portion, [part := np.empty(portion.shape, given.dtype)])
        asked[np.ix_(*portion.box)] = part.transpose(np.argsort(portion.order))
    for portion, made in carried_out(boxes, asked, parcels=1):
        found = answer.deviation(portion, [made])
        assert math.sqrt(found.squares / found.energy) < 1e-13


def test_a_portion_of_another_rank_is_far_from_the_answer():
    _, answer = question_and_answer(Geometry((8, 8, 8), (0, 1, 2)), 0)
    own, other = (Decomposition((8, 8, 8), "c2c", False, 4, "slab").stints(r)[-1] for r in (1, 3))
    answer.fill(other.dst, [made := np.empty(other.dst.shape, complex)])
    found = answer.deviation(own.dst, [made])
    assert found.squares > found.energy


def test_the_spectrum_is_in_fftws_transposed_order_and_the_inverse_starts_there():
    forward, inverse = (Decomposition((8, 6, 10), *k, 3, "slab").stints(1) for k in KINDS[2:])
    assert forward[-1].dst.box == (range(8), range(2, 4), range(6))
    assert forward[-1].dst.shape == (2, 8, 6)
    assert (inverse[0].src, inverse[-1].dst) == (forward[-1].dst, forward[0].src)


@pytest.mark.parametrize(
    ("shape", "ranks", "grid"),
    [((64, 64, 64), 16, "4x4"), ((64, 64, 64), 12, "4x3"), ((2, 64, 64), 16, "2x8")],
)
def test_pencils_take_the_squarest_grid_that_fits(shape, ranks, grid):
    assert Decomposition(shape, "c2c", False, ranks, "pencil").grid_text == grid


@pytest.mark.parametrize(
    ("shape", "transform", "ranks", "kind", "said"),
    [
        ((4, 8, 8), "c2c", 5, "slab", "5 ranks are too many.* 4: try pencils"),
        ((8, 8), "r2c", 6, "slab", "allow 5$"),
        ((4, 4, 4), "c2c", 7, "pencil", "within 4x4$"),
        ((64,), "c2c", 2, "slab", "2 or 3 axes"),
    ],
)
def test_what_cannot_be_cut_is_unsupported(shape, transform, ranks, kind, said):
    with pytest.raises(UnsupportedError, match=said):
        Decomposition(shape, transform, False, ranks, kind).stints(0)


def test_a_large_portion_goes_in_parcels_of_which_none_is_empty():
    def parcels(shape, ranks):
        return Decomposition(shape, "c2c", False, ranks, "slab").parcels(0, 8)

    assert parcels((32, 32, 32), 2) == 1 < parcels((256, 256, 256), 2)
    assert parcels((7, 4096, 4096), 2) == 3


def test_a_rank_sends_all_but_what_it_keeps():
    """Rank 0 has 3 of 5 planes and then 2 of 3 rows, so it sends one row of each plane."""
    assert Decomposition((5, 3, 7), "c2c", False, 2, "slab").sent(0) == 3 * 1 * 7
