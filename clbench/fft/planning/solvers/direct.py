"""A smooth length as one pass of generated butterflies."""

from clbench.fft.model.passes import Pass
from clbench.fft.planning.factors import has_butterflies
from clbench.fft.planning.planner import Offers, Planner


def direct(whole: Pass, passes: int, planner: Planner) -> Offers:
    if passes == 1 and has_butterflies(whole.length):
        yield [whole]
