"""A smooth length as one pass of generated butterflies."""

from clbench.fft._factors import is_smooth
from clbench.fft._passes import Pass
from clbench.fft._planner import Offers, Planner


def direct(whole: Pass, passes: int, planner: Planner) -> Offers:
    if passes == 1 and is_smooth(whole.length):
        yield [whole]
