"""Finds the slow one among devices of the same model in one run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import median

from clbench.analysis import inference
from clbench.analysis.inference import Difference, Rounds
from clbench.analysis.speedups import log_rounds
from clbench.results.frame.row import Row, grouped
from clbench.results.statistics import SAME_WITHIN


@dataclass(frozen=True)
class Standing:
    """One device against the median of the others of its model."""

    device: Row  # one of its cases
    cases: int
    difference: Difference
    significant: bool

    @property
    def slowdown(self) -> float:
        return math.expm1(-self.difference.mean)

    @property
    def lags(self) -> bool:
        return self.slowdown > SAME_WITHIN

    @property
    def reliably_slower(self) -> bool:
        return self.significant and self.lags


def standings(cases: Sequence[Row]) -> list[list[Standing]]:
    """A list for each model of which one run has several devices with cases in common."""
    # A transfer between two ranks belongs to neither of their devices.
    timed = (row for row in cases if row.measured and row.operation != "mpi")
    models = grouped(timed, attrgetter("run", "device_model")).values()
    return [found for model in models if (found := _of_model(model))]


def _of_model(cases: Sequence[Row]) -> list[Standing]:
    devices = {row.device: row for row in cases}
    if len(devices) < 2:
        return []
    pairs: dict[str, list[tuple[Rounds, Rounds]]] = {}
    for alike in grouped(cases, lambda row: (row.problem(), row.solver)).values():
        rounds = {row.device: log_rounds(row) for row in alike}
        for device, own in rounds.items():
            if rest := _median_of([one for name, one in rounds.items() if name != device]):
                pairs.setdefault(device, []).append((rest, own))
    family = [inference.mean_difference(found, paired=True) for found in pairs.values()]
    judged = zip(pairs, family, inference.slower(family), strict=True)
    return [Standing(devices[name], len(pairs[name]), gap, sure) for name, gap, sure in judged]


def _median_of(devices: Sequence[Rounds]) -> Rounds:
    numbers = {number for rounds in devices for number in rounds}
    return {n: median(rounds[n] for rounds in devices if n in rounds) for n in numbers}
