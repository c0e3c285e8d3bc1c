"""The stages of an in-place transform whose every point is a vector, and the vector transpose."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

# Points this far apart, in bytes, compete for the same few sets of the first-level cache.
_ALIASING_BYTES = 1024
_SHUFFLE_BYTES = 16  # x86 shuffles are cheapest within pieces of this size


@dataclass(frozen=True)
class Stage:
    """Splits each of `done` blocks into `radix` blocks of `count` points, `stride` slots apart."""

    radix: int
    done: int
    count: int
    stride: int


def stages(radices: tuple[int, ...], slot_bytes: int) -> list[Stage]:
    found, stride = [], 1
    for i in reversed(range(len(radices))):
        stride += stride * slot_bytes % _ALIASING_BYTES == 0
        found.append(Stage(radices[i], math.prod(radices[:i]), math.prod(radices[i + 1 :]), stride))
        stride *= radices[i]
    return found[::-1]


def slots(found: list[Stage]) -> NDArray[np.int64]:
    """Each point's slot, with one axis for each digit. Transposed, it is each frequency's slot."""
    return np.asarray(sum(np.ix_(*(np.arange(s.radix) * s.stride for s in found))))


@dataclass(frozen=True)
class Shuffles:
    lanes: int
    transposition: list[list[tuple[int, int, list[int]]]]
    zipped: list[int]  # the lanes of two vectors, taking turns
    backwards: str  # swizzles
    zipped_halves: str


def shuffles(lanes: int, real_bytes: int) -> Shuffles:
    zipped = [i // 2 + i % 2 * lanes for i in range(2 * lanes)]
    backwards = "".join(f"{i:x}" for i in reversed(range(lanes)))
    halves = "".join(f"{i // 2 + i % 2 * lanes // 2:x}" for i in range(lanes))
    return Shuffles(lanes, transposition(lanes, real_bytes), zipped, backwards, halves)


@cache
def transposition(lanes: int, real_bytes: int) -> list[list[tuple[int, int, list[int]]]]:
    """Rounds of shuffles that transpose a square of vectors.

    Each row of a round is made from two rows of the round before, and the lanes to pick from them.
    """
    piece = min(lanes, _SHUFFLE_BYTES // real_bytes)
    zipped = [
        [i - i % piece + i % piece // 2 + half * piece // 2 + i % 2 * lanes for i in range(lanes)]
        for half in range(2)
    ]
    within = []
    for row in range(lanes):
        first = row - row % piece + row % piece // 2
        within.append((first, first + piece // 2, zipped[row % 2]))
    rounds = [within] * (piece.bit_length() - 1)
    while piece < lanes:
        rounds.append(
            [
                (
                    row & ~piece,
                    row | piece,
                    [(i & ~piece) + (row & piece) + bool(i & piece) * lanes for i in range(lanes)],
                )
                for row in range(lanes)
            ]
        )
        piece *= 2
    return rounds[::-1]  # in any order; a swap of pieces is free if it comes straight after a load
