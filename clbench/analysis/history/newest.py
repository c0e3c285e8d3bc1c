"""The newest run against those before it, and the gate of `history --fail-if-slower`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from clbench.analysis.history.changes import Change, Traced, Track, change_between
from clbench.analysis.history.segments import Array, median, median_of_others, noise_of
from clbench.analysis.history.steps import LASTING, LEAST_STEP, MEDIAN_ERROR, Step
from clbench.analysis.history.timeline import Moment, time_of
from clbench.base.errors import InputError
from clbench.results.frame.columns import RunInfo
from clbench.results.frame.row import Row
from clbench.results.record import FAILURES
from clbench.results.statistics import t_quantile

_ALPHA = 0.002  # for the trend of one backend
_CASE_NOISES = 6
_ONE_NIGHT = timedelta(hours=12)


class Failure(NamedTuple):
    track: Track
    case: Row  # in the newest run
    first: int  # the run since which it has not been ok


class Newest(NamedTuple):
    """Of the backends that the newest run measured, or another run of that night."""

    tracks: list[Track]
    jumps: list[Change]  # slowdowns beyond noise that have not lasted yet
    failures: list[Failure]  # of cases that were ok
    visible: dict[int, tuple[float, float]]  # the least jumps of a whole track and of a case


class Gate(NamedTuple):
    """Why it trips, besides the failures of `Newest`, and what it could see."""

    threshold: float
    too_slow: list[tuple[Change, float]]  # each with the slowdown that is left of it
    empty: list[str]  # runs with no case that are newer than all others
    unjudged: list[Track]
    visible: tuple[float, float] | None  # as in `Newest`, of the noisiest track


def baseline_run(runs: Sequence[Moment], name: str | None) -> int:
    """The first run of that name, or of a commit that starts with it."""
    if name is None:
        return 0
    named = [at for at, run in enumerate(runs) if run.name == name]
    found = named or [at for at, run in enumerate(runs) if name and run.commit.startswith(name)]
    if len({runs[at].commit for at in found}) != 1:
        how = "more than one commit" if found else "no run or commit"
        raise InputError(f"{how} matches the baseline {name!r}: name one from the history")
    return found[0]


def newest(found: Traced, baseline: int) -> Newest:
    last = found.runs[-1]
    tracks = [one for one in found.tracks if _same_night(found.runs[max(one.line.runs)], last)]
    tonight = {at: one for at, track in enumerate(tracks) if (one := _tonight(track))}
    jumps, visible = [], {}
    for at, own in tonight.items():
        machine = own.track.line.machine
        worst = max(one.outlier for one in tonight.values() if one.track.line.machine == machine)
        visible[at] = math.expm1(own.least), math.expm1(median(own.least_alone) + worst)
        if step := _jump(own, worst):
            jumps.append(change_between(own.track, step, found.runs))
    failures = [one for track in tracks for one in _failures(track, baseline)]
    return Newest(tracks, jumps, failures, visible)


def _same_night(run: Moment, last: Moment) -> bool:
    if run.commit and last.commit:
        return run.commit == last.commit
    return last.time - run.time < _ONE_NIGHT if run.time and last.time else run == last


def _new_machine(track: Track) -> int:
    """The run since which the hardware is today's."""
    moves = (run for run, own in track.setups.items() if any(one.is_hardware for one in own))
    return max(moves, default=0)


class _Tonight(NamedTuple):
    """A track's last run against its levels. All amounts are logs."""

    track: Track
    rows: list[int]  # of the fit, on today's machine
    above: Array  # each case's level, in each run
    alone: Array  # how far each case is above its level in the last run, if the others are not
    least: float  # by which the trend must be above, to be beyond noise
    least_alone: Array
    outlier: float  # the worst `alone` of earlier runs


def _tonight(track: Track) -> _Tonight | None:
    fit, start = track.fit, _new_machine(track)
    *earlier, last = [row for row in track.measured() if track.runs[row] >= start] or [0]
    known = np.isfinite(fit.logs[earlier]).sum(0) >= LASTING
    above = np.where(known, fit.logs - fit.levels, np.nan)
    if track.runs[last] != max(track.line.runs) or not np.isfinite(above[last]).any():
        return None
    reach = t_quantile(len(earlier) - 1, _ALPHA) * math.sqrt(1 + MEDIAN_ERROR**2 / len(earlier))
    # It is enough to stand out from the noise as it is, or without what the other backends share.
    trend = median(above, axis=1)
    noises = noise_of(np.column_stack([trend, trend - fit.shared])[earlier])
    least = max(LEAST_STEP, min(reach * noises + (0, max(0, fit.shared[last]))))
    alone = np.fmin(above, above - median_of_others(above))
    least_alone, outliers = max(_CASE_NOISES, reach) * fit.noise, alone[earlier]
    outliers[-LASTING:, alone[last] > least_alone] = 0  # those may be the same slowdown's start
    worst = float(np.nanmax(outliers, initial=0))
    return _Tonight(track, [*earlier, last], above, alone[last], least, least_alone, worst)


def _jump(tonight: _Tonight, outlier: float) -> Step | None:
    """Of the whole backend, or of cases that also stand out from the machine's worst outlier."""
    *earlier, first = tonight.rows
    above = tonight.above[first]
    if (trend := median(above)) > tonight.least:
        cases = np.flatnonzero(above > 0)
        sizes = np.full(len(cases), trend)  # so that no outlier adds to it
    else:
        cases = np.flatnonzero(tonight.alone > tonight.least_alone + outlier)
        sizes = above[cases]
    if not len(cases):
        return None
    while earlier[1:] and median(tonight.above[earlier[-1], cases]) > sizes.mean() / 2:
        first = earlier.pop()
    return Step(first, cases, sizes)


def _failures(track: Track, baseline: int) -> Iterator[Failure]:
    runs = track.line.runs
    for case, row in runs[max(runs)].items():
        if row.status != "ok":
            own = [run for run in runs if case in runs[run] and run >= baseline]
            good = [run for run in own if runs[run][case].status == "ok"]
            # Another device may rightly lack what the last one had.
            if good and (row.status in FAILURES or good[-1] >= _new_machine(track)):
                yield Failure(track, row, own[own.index(good[-1]) + 1])


def gate_of(
    found: Traced, now: Newest, threshold: float, baseline: int, empty: Mapping[str, RunInfo]
) -> Gate:
    if found.longest <= LASTING:
        raise InputError(
            f"the gate needs {LASTING + 1} runs of a case to know its noise, and finds "
            f"{found.longest}: with fewer, measure rounds and use `clbench compare OLD NEW`"
        )
    current, limit = set(map(id, now.tracks)), math.log1p(threshold)
    slow = [(one, one.slowdown) for one in now.jumps if one.slowdown > threshold]
    for change in found.changes:
        counts = id(change.track) in current and change.slowdown > 0 and change.undone is None
        if counts and change.first > _new_machine(change.track):
            slow += [(change, math.expm1(left))] if (left := _left_of(change, limit)) else []
    slow = sorted((one for one in slow if one[0].first > baseline), key=lambda one: -one[1])
    last = found.runs[-1].time
    times = {name: time_of(info["date"]) for name, info in empty.items()}
    newer = [name for name, time in times.items() if not (time and last) or time >= last]
    unjudged = [track for at, track in enumerate(now.tracks) if at not in now.visible]
    whole, alone = ([threshold, *(one[at] for one in now.visible.values())] for at in (0, 1))
    visible = (max(whole), max(alone)) if now.visible else None
    return Gate(threshold, slow, newer, [one for one in unjudged if one.measured()], visible)


def _left_of(change: Change, limit: float) -> float:
    """What the cases of a change have lost since before it, if that is above the limit.

    It is their mean, or else that of those which are above it beyond doubt.
    """
    fit, cases = change.track.fit, change.step.cases
    lost, old = change.since[-1], fit.levels[change.step.at - 1, cases]
    tonight: Array = fit.logs[change.track.measured()[-1], cases] - old
    there = np.isfinite(tonight)
    for chosen in (there, there & (lost - 2 * fit.noise[cases] > limit)):
        # A fix counts in its first run, if that is back near the old level.
        mean = float(lost[chosen].mean()) if chosen.any() else 0
        if mean > limit and median(tonight[chosen]) > mean / 3:
            return mean
    return 0
