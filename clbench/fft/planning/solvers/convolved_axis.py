"""A transform, a product and the inverse along one axis, with nothing transposed.

A convolution does not care in which order its spectrum lies. So the passes go in over the axis's
digits, the innermost one transforms, multiplies and transforms back without leaving the chip, and
the same passes come out again in reverse.
"""

import math
from dataclasses import replace

from clbench.fft.model.operations.arithmetic import Conjugate
from clbench.fft.model.operations.operation import Arithmetic
from clbench.fft.model.operations.twiddle import Twiddle
from clbench.fft.model.passes import ConvolvedAxis, Digit, Pass, Side
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.splits import scratch, splits


def with_nothing_transposed(axis: ConvolvedAxis, passes: int, planner: Planner) -> Offers:
    whole = axis.whole

    def arrange(lengths: tuple[int, ...]) -> list[Pass]:
        product = replace(axis.product, frequencies=whole.length // lengths[-1])
        found, lines = there_and_back(whole, lengths, product), whole.length // lengths[0]
        found[0] = replace(found[0], src=replace(whole.src, stride=lines))
        found[-1] = replace(found[-1], dst=replace(whole.dst, stride=lines).then(Conjugate()))
        return found

    if passes % 2:
        yield from splits(whole.length, passes // 2 + 1, arrange, planner)


def there_and_back(whole: Pass, lengths: tuple[int, ...], product: Arithmetic) -> list[Pass]:
    """From scratch to scratch, which the caller replaces at both ends. The result is conjugated."""
    work, slower, inward = scratch(whole.src.memory.signals, math.prod(lengths)), whole.digits, []
    for i, length in enumerate(lengths):
        done, stride = math.prod(lengths[:i]), math.prod(lengths[i + 1 :])
        side = Side(work, stride=stride)
        digits = (*slower, Digit(stride, 1, 1)) if stride > 1 else slower
        src = side.then(Twiddle(done, length)) if i else side
        inward.append(replace(whole, length=length, src=src, dst=side, digits=digits))
        slower += (Digit(length, stride, stride, frequency=done),)
    *outside, middle = inward
    middle = replace(middle, dst=middle.src, between=(product, Conjugate()))
    return [*outside, middle, *(pass_.transposed() for pass_ in reversed(outside))]
