"""All that `history` finds: each line's levels, and the lasting changes between them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from clbench.analysis.comparison import comparable
from clbench.analysis.history.causes import Difference, setup_changes
from clbench.analysis.history.segments import Array, noise_of
from clbench.analysis.history.steps import Fit, Step, fits
from clbench.analysis.history.timeline import Line, Moment, in_order, lines_of
from clbench.analysis.metrics import amount, has
from clbench.results.frame.columns import RunInfo
from clbench.results.frame.row import Row, grouped
from clbench.results.load import Results

# In variances: a step is likelier where the setup changed, and less so where not even the code did.
_AT_NEW_SETUP, _AT_SAME_COMMIT = 6, -4


class Track(NamedTuple):
    """A line with its statistics."""

    line: Line
    runs: list[int]  # the place in time of each row of the fit
    fit: Fit
    setups: dict[int, list[Difference]]

    def measured(self, cases: Sequence[int] | np.ndarray | slice = slice(None)) -> list[int]:
        """The rows of the fit in which any of these cases has a figure."""
        return list(map(int, np.flatnonzero(np.isfinite(self.fit.logs[:, cases]).any(1))))

    @property
    def noise(self) -> float:
        """Of its trend from run to run, as a fraction."""
        return math.expm1(noise_of((self.fit.trend - self.fit.shared)[:, None])[0])


class Change(NamedTuple):
    track: Track
    step: Step
    before: int  # the last run that measured any of its cases at the old level
    first: int  # and the first at the new one
    differences: list[Difference]  # between those two
    cause: str  # `code`, `unknown`, or that of the first difference

    @property
    def slowdown(self) -> float:
        """0.2 if its cases take 20% longer, in the geometric mean, and negative if less."""
        return math.expm1(self.step.sizes.mean())

    @property
    def cases(self) -> list[Row]:
        return [self.track.line.cases[case] for case in self.step.cases]

    @property
    def since(self) -> Array:
        """For each run from the change on, how far its cases' levels are from the old ones."""
        levels = self.track.fit.levels[:, self.step.cases]
        moved: Array = levels[self.step.at :] - levels[self.step.at - 1]
        return moved

    @property
    def undone(self) -> int | None:
        """The run in which a later change took back most of a slowdown."""
        back = np.flatnonzero(self.since.mean(1) < self.step.sizes.mean() / 4)
        return self.track.runs[self.step.at + back[0]] if len(back) and self.slowdown > 0 else None


class Traced(NamedTuple):
    metric: str
    runs: list[Moment]
    tracks: list[Track]
    changes: list[Change]  # in the order of time

    @property
    def longest(self) -> int:
        """The most runs that have any one case."""
        counts = (Counter(c for own in t.line.runs.values() for c in own) for t in self.tracks)
        return max(max(one.values()) for one in counts)


def traced(results: Results, metric: str) -> Traced:
    cases = comparable(results, metric)
    runs = in_order(cases)
    lines = lines_of(cases, runs, results.infos)
    beside = grouped(lines, attrgetter("machine", "benchmark")).values()
    tracks = [track for own in beside for track in _tracks(own, runs, results.infos, metric)]
    changes = [change_between(track, step, runs) for track in tracks for step in track.fit.steps]
    return Traced(metric, runs, tracks, sorted(changes, key=attrgetter("first")))


def _tracks(
    lines: Sequence[Line], runs: Sequence[Moment], infos: Mapping[str, RunInfo], metric: str
) -> Iterator[Track]:
    places = sorted({run for line in lines for run in line.runs})
    rows = {run: at for at, run in enumerate(places)}
    setups = [setup_changes(line, infos) for line in lines]
    commits = [runs[run].commit for run in places]
    repeats = [new != "" and new == old for old, new in pairwise(["", *commits])]
    usual = _AT_SAME_COMMIT * np.array(repeats, float)
    hints = [np.where([run in own for run in places], _AT_NEW_SETUP, usual) for own in setups]
    logs = [_logs(line, rows, metric) for line in lines]
    for line, fit, own in zip(lines, fits(logs, hints), setups, strict=True):
        yield Track(line, places, fit, own)


def _logs(line: Line, rows: Mapping[int, int], metric: str) -> Array:
    amounts = np.full((len(rows), len(line.cases)), np.nan)
    for run, cases in line.runs.items():
        for case, row in cases.items():
            if has(row, metric):
                amounts[rows[run], case] = amount(row, metric)
    logs: Array = np.log(amounts)
    return logs


def change_between(track: Track, step: Step, runs: Sequence[Moment]) -> Change:
    measured = track.measured(step.cases)
    before = track.runs[max(row for row in measured if row < step.at)]
    first = track.runs[min(row for row in measured if row >= step.at)]
    differences = [one for run, own in track.setups.items() if before < run <= first for one in own]
    commits = runs[before].commit, runs[first].commit
    is_code = all(commits) and commits[0] != commits[1]
    cause = differences[0].cause if differences else "code" if is_code else "unknown"
    return Change(track, step, before, first, differences, cause)
