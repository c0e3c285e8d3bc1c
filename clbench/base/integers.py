"""Whole-number arithmetic that every layer may use."""

from collections.abc import Iterable, Sequence

SMALL_PRIMES = (2, 3, 5, 7, 11, 13)  # every FFT library has butterflies for these


def ceil_div(count: int, size: int) -> int:
    return -(-count // size)


def ceil_power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def is_smooth(n: int, primes: Iterable[int] = SMALL_PRIMES) -> bool:
    """Whether `n` has no prime factor but `primes`."""
    for prime in primes:
        while n % prime == 0:
            n //= prime
    return n == 1


def smooth_multiples(unit: int, most: int, primes: Iterable[int] = SMALL_PRIMES) -> list[int]:
    """`unit`, and its products with `primes` up to `most`, ascending."""
    found = [unit]
    for prime in primes:
        for value in found:  # the list grows as it is walked, which yields the higher powers
            if value * prime <= most:
                found.append(value * prime)
    return sorted(found)


def next_length(length: int, factors: Sequence[int], even: bool = False) -> int:
    """The least product of `factors`, which start with 2, that is `length` or more."""
    if even:
        return 2 * next_length(ceil_div(length, 2), factors)
    odd_parts = smooth_multiples(1, 2 * length - 1, factors[1:])
    return min(part * ceil_power_of_two(ceil_div(length, part)) for part in odd_parts)


def is_prime(n: int) -> bool:
    """Miller-Rabin. These six bases make it exact below 3.4e12, which is above 2^40."""
    if n < 2 or any(n % base == 0 for base in SMALL_PRIMES):
        return n in SMALL_PRIMES
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    odd = (n - 1) >> twos
    return all(
        pow(base, odd, n) == 1 or any(pow(base, odd << shift, n) == n - 1 for shift in range(twos))
        for base in SMALL_PRIMES
    )
