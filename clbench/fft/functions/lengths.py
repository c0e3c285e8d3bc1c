"""SciPy's `next_fast_len`. Advice on sizes uses it too, so it imports no OpenCL."""

from clbench.base.errors import InputError
from clbench.base.integers import ceil_div
from clbench.fft.functions.checks import whole_number
from clbench.fft.planning.fast_lengths import fast_length


def next_fast_len(target: int, real: bool = False) -> int:
    """The length of at least `target` that should be quickest to transform. With `real`, even.

    Its prime factors are at most 13. It is the one that takes the fewest instructions, so it may be
    longer than the shortest such length.
    """
    target = whole_number("target", target)
    if not 0 <= target <= 2**40:
        raise InputError(f"the target length must be from 0 to 2^40, and it is {target}")
    return 2 * fast_length(ceil_div(target, 2)) if real and target > 2 else fast_length(target)
