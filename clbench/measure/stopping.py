"""How long a sample is, and when there are enough. Pure functions."""

import math
from collections.abc import Sequence

from clbench.results.statistics import from_samples

# With fewer, no pair of samples encloses the median with 95% confidence.
MIN_SAMPLES = 6
MAX_SAMPLES = 200
MAX_REPEATS = 10_000
# Sampling stops once the median is known this well, either way.
TIGHT = 0.01
_BRACKET_SHARE = 0.01
# A single interrupt would visibly lengthen a shorter sample.
_SHORTEST_SAMPLE_S = 2e-3


def repeats_for(execution_s: float, bracket_s: float, cap: int | None = None) -> int:
    """The executions in a sample, so that its bracket costs under 1%, unless `cap` forbids."""
    wanted_s = max(bracket_s / _BRACKET_SHARE, _SHORTEST_SAMPLE_S)
    most = min(cap or MAX_REPEATS, MAX_REPEATS)
    return most if execution_s * most <= wanted_s else math.ceil(wanted_s / execution_s)


def enough(samples: Sequence[float], elapsed_s: float, budget_s: float) -> bool:
    if len(samples) < MIN_SAMPLES:
        return False
    median, low, high = from_samples(samples)
    is_tight = high - low <= 2 * TIGHT * median
    return is_tight or elapsed_s >= budget_s or len(samples) >= MAX_SAMPLES


def finite_repeats(points: int, largest_input: float, largest_finite: float) -> int:
    """How often an unscaled transform of `points` can run on its own output without overflow.

    Each execution multiplies the L2 norm by at most sqrt(2 N), the 2 being for C2R. The norm
    bounds every element, and a further factor of N is left for a library's intermediate sums.
    """
    room = math.log2(largest_finite) - math.log2(largest_input * math.sqrt(2 * points) * points)
    return max(1, int(room / math.log2(math.sqrt(2 * points))))
