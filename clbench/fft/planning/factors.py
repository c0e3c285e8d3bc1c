"""Ways to write a length as a product."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from clbench.base import integers

# A butterfly's cost per point grows with its prime. Past these a convolution wins, which
# the GPU family may do within one stage: see `Knobs.largest_prime`.
_BUTTERFLY_PRIMES = (*integers.SMALL_PRIMES, 17, 19, 23, 29, 31)


@lru_cache(maxsize=4096)
def prime_factors(n: int) -> tuple[int, ...]:
    """Ascending, with repeats. What is left after the primes that fit in a pass counts as one."""
    found, divisor = [], 2
    while divisor * divisor <= n and divisor < 2**15:
        while n % divisor == 0:
            found.append(divisor)
            n //= divisor
        divisor += 1
    return (*found, n) if n > 1 else tuple(found)


def has_butterflies(n: int) -> bool:
    """Whether butterflies alone can transform this length."""
    return integers.is_smooth(n, _BUTTERFLY_PRIMES)


def largest_factor(n: int) -> int:
    return max(prime_factors(n), default=1)


@lru_cache(maxsize=4096)
def divisors(n: int) -> tuple[int, ...]:
    found = {1}
    for prime in prime_factors(n):
        found |= {divisor * prime for divisor in found}
    return tuple(sorted(found))


def products(n: int, count: int, largest: int) -> Iterator[tuple[int, ...]]:
    """Each descending way to write `n` as `count` factors from 2 to `largest`."""
    if count == 1:
        if 1 < n <= largest:
            yield (n,)
        return
    for first in divisors(n):
        if first <= largest and first**count >= n and first > 1:
            for rest in products(n // first, count - 1, first):
                yield (first, *rest)


@lru_cache(maxsize=4096)
def radix_choices(n: int, largest: int) -> tuple[tuple[int, ...], ...]:
    """The shortest lists of radices for a smooth `n`, and those one longer.

    Only a prime may exceed `largest`.
    """
    forced = tuple(prime for prime in reversed(prime_factors(n)) if prime > largest)
    for prime in forced:
        n //= prime
    if n == 1:
        return (forced or (1,),)
    count = 1
    while not any(products(n, count, largest)):
        count += 1
    found = (*products(n, count, largest), *products(n, count + 1, largest))
    return tuple(forced + radices for radices in found)


def generator_powers(p: int) -> NDArray[np.int64]:
    """g^q modulo p, for a g whose powers are all the numbers from 1 to p - 1."""
    factors = prime_factors(p - 1)
    g = next(g for g in range(2, p) if all(pow(g, (p - 1) // f, p) > 1 for f in factors))
    return np.array([pow(g, q, p) for q in range(p - 1)])


def paddings(least: int, unit: int) -> list[int]:
    """The smooth multiples of `unit` from `least` to the next power of two, ascending."""
    found = integers.smooth_multiples(unit, integers.ceil_power_of_two(least))
    return [value for value in found if value >= least]
