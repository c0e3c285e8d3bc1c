"""Which length to pad to."""

from clbench.base.errors import InputError
from clbench.base.integers import ceil_div, ceil_power_of_two, smooth_multiples
from clbench.fft.codegen.cpu.stages import cheapest_radices
from clbench.fft.functions.request import whole_number

_ODD_PRIMES = 3, 5, 7, 11, 13
_LONGEST = 2**40
_MEMORY_COST = 25  # instructions for a point, roughly
_RADIX = 16
_TRIED = 32


def next_fast_len(target: int, real: bool = False) -> int:
    """The length of at least `target` that should be quickest to transform. With `real`, even.

    Its prime factors are at most 13. It is the one that takes the fewest instructions, so it may be
    longer than the shortest such length.
    """
    target = whole_number("target", target)
    if not 0 <= target <= _LONGEST:
        raise InputError(f"the target length must be from 0 to 2^40, and it is {target}")
    if target <= 2:
        return target
    if real:  # a complex transform of half the length
        return 2 * next_fast_len(ceil_div(target, 2))
    odd_parts = smooth_multiples(1, 2 * target, _ODD_PRIMES)
    lengths = sorted(part * ceil_power_of_two(ceil_div(target, part)) for part in odd_parts)
    best = min(lengths[:_TRIED], key=lambda n: n * (_MEMORY_COST + cheapest_radices(n, _RADIX)[0]))
    return best if best == target else next_fast_len(best)  # those after it may be quicker still
