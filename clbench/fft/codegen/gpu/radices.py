"""The ways to write a pass's length as stages, and roughly the instructions that each takes."""

import math
from collections.abc import Iterator
from itertools import chain, islice, product
from typing import NamedTuple

from clbench.fft.model.operations.real_pairs import Normalize
from clbench.fft.model.passes import Pass
from clbench.fft.model.target import Knobs
from clbench.fft.planning.butterfly import operations_per_point
from clbench.fft.planning.factors import has_butterflies, prime_factors, products, radix_choices

_IMAGE_CHOICES = 27  # lists of radices that are tried
_PAIRS_TRIED = 3
_LARGEST_SWEEP = 32  # apart from a prime
_SEVERAL_PRIMES_BYTES = 2**16  # a longer line with two shared primes is quicker in two passes
# Instructions per point, roughly, or what takes as long.
_STAGE_COST = 19  # its twiddles and its exchange
_SIZE_COST = 0.25  # for each point of a butterfly, which strains registers and instruction cache
_TWIDDLE_COST = 8
_LONE_COST = 5  # more for radix 1, where each point finds its own place, and in a row its line
_LONG_SWEEP_COST = 24  # such a butterfly leaves registers for few work-items
_NORM_COST = 150  # for each butterfly of the first stage, whose norms are joined


class Work(NamedTuple):
    radix: int
    butterflies: int  # in a line
    cost: float  # per point


class Radices(NamedTuple):
    """A work-item does whole butterflies of each radix, unless it is a prime that items share."""

    stages: tuple[int, ...]
    shared: tuple[tuple[int, int], ...] = ()  # for each such prime p, two radices that make p - 1

    def sweeps(self, radix: int) -> tuple[int, int] | None:
        return next((pair for pair in self.shared if math.prod(pair) + 1 == radix), None)

    @property
    def butterflies(self) -> list[int]:
        return [radix for stage in self.stages for radix in self.sweeps(stage) or [stage]]

    def work(self, pass_: Pass, element_bytes: int) -> tuple[list[Work], list[Work]]:
        """Of the stages whose points are in registers, and of the sweeps in local memory."""
        held: list[Work] = []
        swept: list[Work] = []
        for radix in self.stages:
            count = pass_.length // radix
            if pair := self.sweeps(radix):
                costs = zip(pair, pair[::-1], _sweep_costs(*pair), strict=True)
                swept += [Work(own, count * other, cost) for own, other, cost in costs]
                continue
            twice = bool(pass_.between and (held or pass_.height == 1))  # there and back
            cost = _stage_cost(radix) * (1 + twice)
            if self.shared and radix == 1:
                cost += _LONE_COST * (1 if pass_.is_columns else 5) * 8 / element_bytes
            if self.shared and not held and pass_.src.has(Normalize):
                cost += _NORM_COST / radix
            held.append(Work(radix, count, cost))
        return held, swept

    def __str__(self) -> str:
        pairs = map(self.sweeps, self.stages)
        notes = (f"({pair[0]}x{pair[1]} + 1)" if pair else "" for pair in pairs)
        return "x".join(note or str(r) for r, note in zip(self.stages, notes, strict=True))


def choices(pass_: Pass, knobs: Knobs, simd_width: int, element_bytes: int) -> Iterator[Radices]:
    primes = prime_factors(pass_.length // pass_.height) if pass_.transforms else ()
    large = [p for p in primes if not has_butterflies(p)]
    too_large = sum(p > knobs.largest_butterfly for p in large)
    if not too_large:
        yield from map(Radices, _whole(pass_, knobs.radix, simd_width))
    if not (pass_.shape or pass_.between):
        most = len(large) if pass_.length * element_bytes <= _SEVERAL_PRIMES_BYTES else 1
        for count in range(max(1, too_large), min(most, len(large)) + 1):
            yield from _sharing(pass_.length, large[-count:], knobs)


def has_stages(n: int, largest_butterfly: int) -> bool:
    """Whether each prime factor can be a stage, so that no line needs a convolution."""
    return all(p <= largest_butterfly or _pairs(p, largest_butterfly) for p in prime_factors(n))


def _whole(pass_: Pass, largest: int, simd_width: int) -> Iterator[tuple[int, ...]]:
    if pass_.shape:
        few = (sorted(radix_choices(n, largest), key=_rank)[:3] for n in pass_.shape)
        yield from (sum(axes, ()) for axes in islice(product(*few), _IMAGE_CHOICES))
        return
    n = pass_.length // pass_.height
    for radices in radix_choices(n, largest if pass_.transforms else n):
        # A convolution's first radix is also its last, and so sets the runs at both ends.
        if pass_.between and n // radices[0] < simd_width // 2:
            radices = radices[::-1]
        if pass_.transforms or radices == (n,):
            yield (pass_.height,) * (pass_.height > 1) + radices


def _sharing(n: int, primes: list[int], knobs: Knobs) -> Iterator[Radices]:
    """Each prime lies between two stages of whole butterflies, if only of radix 1."""
    pairs = [_pairs(p, knobs.largest_butterfly) for p in dict.fromkeys(primes)]
    for rest in radix_choices(n // math.prod(primes), knobs.radix):
        rest += (1,) * (len(primes) + 1 - len(rest))
        for order in dict.fromkeys([rest[::-1], rest]):
            stages = (*chain(*zip(order, primes, strict=False)), *order[len(primes) :])
            yield from (Radices(stages, shared) for shared in product(*pairs))


def _pairs(p: int, largest_prime: int) -> list[tuple[int, int]]:
    """The cheapest ways to write p - 1 as two radices, each in both orders."""
    pairs = [
        (a, b)
        for a, b in products(p - 1, 2, max(_LARGEST_SWEEP, largest_prime))
        if all(radix <= _LARGEST_SWEEP or prime_factors(radix) == (radix,) for radix in (a, b))
    ]
    pairs.sort(key=lambda pair: sum(_sweep_costs(*pair)))
    return [order for a, b in pairs[:_PAIRS_TRIED] for order in dict.fromkeys([(a, b), (b, a)])]


def _stage_cost(radix: int) -> float:
    return operations_per_point(radix) + radix * _SIZE_COST + _STAGE_COST


def _sweep_costs(down: int, along: int) -> tuple[float, float]:
    """Each radix is done twice. Only radices with a common factor need twiddles."""
    twiddles = _TWIDDLE_COST * (math.gcd(down, along) > 1)
    first, second = (
        _stage_cost(radix) - _TWIDDLE_COST + _LONG_SWEEP_COST * (radix > _LARGEST_SWEEP)
        for radix in (down, along)
    )
    return 2 * first, 2 * (second + twiddles)


def _rank(radices: tuple[int, ...]) -> tuple[int, float]:
    return len(radices), sum(operations_per_point(r) + r * _SIZE_COST for r in radices)
