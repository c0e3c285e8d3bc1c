"""`--suite`: the standard shapes, and random ones that no library can have been tuned for.

Only `Random.random` is drawn from, as Python keeps no other method the same between versions.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from random import Random

from clbench.base.integers import SMALL_PRIMES, is_prime, is_smooth
from clbench.sweep.sizes import Shape

STANDARD_SUITE = (
    "16 64 256 1024..65536 2^18 2^20 2^22 2^24 1000 2187 3003 1000000 127 1009 4099 65537 "
    "256x256 1024x1024 4096x4096 1080x1920 64x64x64 256x256x256"
)
SUITE_SHAPES = 48
_SUITE_POINTS = (16, 2**22)
_RANKS = (1, 1, 2, 1, 3, 1, 2)  # in turn; their number is coprime to that of the kinds
_LARGE_FACTOR = 37  # the least prime that few libraries have a butterfly for


def _between(rng: Random, low: float, high: float) -> int:
    """Each octave is equally likely."""
    return round(low * math.exp(rng.random() * math.log(high / low)))


def _next(length: int, wanted: Callable[[int], bool]) -> int:
    return next(filter(wanted, itertools.count(length)))


def _smooth(rng: Random, near: int) -> int:
    factors = SMALL_PRIMES[: 1 + int(6 * rng.random())]
    length = 1
    while 3 * length < 2 * near:
        fitting = [factor for factor in factors if factor * length <= 2 * near]
        length *= fitting[int(len(fitting) * rng.random())]
    return length


def _prime(rng: Random, near: int) -> int:
    return _next(near, is_prime)


def _with_large_factor(rng: Random, near: int) -> int:
    if near < 2 * _LARGE_FACTOR:
        return near
    prime = _prime(rng, _between(rng, _LARGE_FACTOR, near / 2))
    return prime * _next(max(2, near // prime), is_smooth)


def _any(rng: Random, near: int) -> int:
    return near


_KINDS = (_smooth, _prime, _smooth, _with_large_factor, _any)


def random_shapes(rng: Random, least_points: int, most_points: int) -> Iterator[Shape]:
    """Shapes without end, of roughly so many points. Ranks and kinds of length take turns."""
    for rank, kind in zip(itertools.cycle(_RANKS), itertools.cycle(_KINDS)):
        points = _between(rng, max(least_points, 4**rank), most_points)
        shares = [1 + rng.random() for _ in range(rank)]
        yield tuple(kind(rng, round(points ** (share / sum(shares)))) for share in shares)


def random_suite(seed: int) -> list[Shape]:
    """Distinct shapes, by rank and then by size."""
    shapes = random_shapes(Random(seed), *_SUITE_POINTS)
    found: set[Shape] = set()
    while len(found) < SUITE_SHAPES:
        found.add(next(shapes))
    return sorted(found, key=lambda shape: (len(shape), math.prod(shape), shape))
