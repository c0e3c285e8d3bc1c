"""The search for a problem's passes. Solvers make offers, and the best is kept."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from clbench.fft.model.passes import SCRATCH, ConvolvedAxis, Pass, RealAxis
from clbench.fft.model.target import Knobs
from clbench.fft.model.transforms import Transform

Part = Transform | RealAxis | ConvolvedAxis | Pass
Offers = Iterable[list[Pass]]
# A solver gets a problem, the number of passes to split it into, and the planner.
Solver = Callable[[Any, int, "Planner"], Offers]
Solvers = Mapping[type, Sequence[Solver]]

_MOST_PASSES = 64


class Planner:
    def __init__(
        self, solvers: Solvers, cost: Callable[[Pass], float], knobs: Knobs, batch: int
    ) -> None:
        self.knobs, self.batch = knobs, batch
        self._solvers = solvers
        self._cost = cache(cost)
        self._best = cache(self._best_offer)

    def solve(self, problem: Part, passes: int = 0) -> list[Pass]:
        """The best plan of so many passes, or else of the fewest. Empty if there is none."""
        counts = [passes] if passes else range(1, _MOST_PASSES + 1)
        return list(next(filter(None, (self._best(problem, count) for count in counts)), ()))

    def cost(self, offer: list[Pass]) -> float:
        """Infinite if the family cannot run it."""
        return sum(map(self._cost, offer)) if offer else math.inf

    def _best_offer(self, problem: Part, passes: int) -> list[Pass]:
        def rank(offer: list[Pass]) -> tuple[int, int, float]:
            scratch = {pass_.dst.memory.buffer for pass_ in offer}.intersection(SCRATCH)
            return len(offer), len(scratch), self.cost(offer)

        solvers = self._solvers[type(problem)]
        offers = (offer for solver in solvers for offer in solver(problem, passes, self))
        return min((offer for offer in offers if self.cost(offer) < math.inf), key=rank, default=[])
