"""The lasting steps in a backend's times. Pure functions of their logs, as runs by cases.

A run is the unit of evidence. What slows a whole run is one piece of it, however many cases there
are, so there are two kinds of signal: the backend's trend, which is the median over its cases, and
each case against the others.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clbench.analysis.history.segments import (
    Array,
    levelled,
    loss,
    median,
    median_of_others,
    noise_of,
    segmented,
)
from clbench.results.statistics import SAME_WITHIN

LASTING = 3  # runs
LEAST_STEP = math.log1p(SAME_WITHIN)
# The most that one run can count for a step, in variances. Single cases have more outliers.
_TREND_CAP, _CASE_CAP = 18, 10
# A step must explain 2 ln(the places that were searched) variances, and this many more.
_MARGIN = 12
_PLAUSIBLE = 8  # variances by which a case's step may fit worse in the run where others have theirs
MEDIAN_ERROR = 1.25  # in standard errors of the mean
_POLISHES = 6


class Step(NamedTuple):
    at: int  # the first run at the new level
    cases: NDArray[np.intp]
    sizes: Array  # for each of them; all are above 0 for a slowdown, or all below


class Fit(NamedTuple):
    logs: Array
    offsets: Array  # of each case from the trend
    trend: Array
    shared: Array  # the part of the trend's noise that the other backends show too
    noise: Array  # of each case
    steps: list[Step]
    levels: Array  # of each case in each run


def fits(backends: Sequence[Array], hints: Sequence[Array]) -> list[Fit]:
    """For backends that were measured in the same runs.

    Each has `hints`: for each run, by how many variances a step is likelier there than elsewhere.
    """
    runs, cases = len(backends[0]), sum(logs.shape[1] for logs in backends)
    of_trend, of_case = (2 * math.log(runs * n) + _MARGIN for n in (len(backends), cases))
    polished = [_polished(logs) for logs in backends]
    rests = [
        trend - levelled(trend, _trend_steps(trend, trend, of_trend - hint))
        for (_, trend), hint in zip(polished, hints, strict=True)
    ]
    others = np.nan_to_num(median_of_others(np.column_stack(rests)))
    found = []
    for at, (logs, (offsets, trend)) in enumerate(zip(backends, polished, strict=True)):
        shared = _shared(rests[at], others[:, at])
        whole = _trend_steps(trend - shared, trend, of_trend - hints[at])
        own = _case_steps(logs - offsets, whole, of_case - hints[at])
        noise = _pooled(noise_of(logs))
        steps = [
            step
            for row in sorted({*whole, *(row for rows in own for row in rows)})
            for step in _steps_at(row, logs, noise, whole, own)
        ]
        starts = [[s.at for s in steps if case in s.cases] for case in range(logs.shape[1])]
        levels = np.column_stack(list(map(levelled, logs.T, starts)))
        found.append(Fit(logs, offsets, trend, shared, noise, steps, levels))
    return found


def _polished(logs: Array) -> tuple[Array, Array]:
    """Tukey's median polish, so that a case that comes or goes does not move the trend."""
    trend = np.zeros(len(logs))
    for _ in range(_POLISHES):
        offsets = median(logs - trend[:, None])
        trend = median(logs - offsets, axis=1)
    return offsets, trend


def _shared(rest: Array, others: Array) -> Array:
    """As much of the other backends' noise as makes this one's steadiest."""
    choices = (share * others for share in (0, 0.5, 1))
    return min(choices, key=lambda shared: np.nansum(np.abs(rest - shared)))


def _pooled(noise: Array) -> Array:
    """A case that looks steadier than most may only have been lucky."""
    return np.fmax(noise, median(noise))


def _in_noise(signals: Array) -> Array:
    """The noise is taken as larger where it is known from few runs."""
    doubt = 1 + 4 / np.isfinite(signals).sum(0).clip(1)
    scaled: Array = signals / (_pooled(noise_of(signals)) * doubt)
    return scaled


def _trend_steps(steadied: Array, trend: Array, penalties: Array) -> list[int]:
    """Steps that are too small merge, so that a slow drift shows once it has added up."""
    (starts,) = segmented(_in_noise(steadied[:, None]), penalties, _TREND_CAP)
    starts = [row for row in starts if _lasts(trend, row)]
    while starts:
        sizes = np.abs(np.diff([median(part) for part in np.split(trend, starts)]))
        if sizes.min() >= LEAST_STEP:
            break
        del starts[sizes.argmin()]
    return [_next_measured(trend, row) for row in starts]


def _lasts(signal: Array, row: int) -> bool:
    return all(np.isfinite(side).sum() >= LASTING for side in np.split(signal, [row]))


def _next_measured(signal: Array, row: int) -> int:
    return row + int(np.isfinite(signal[row:]).argmax())


def _case_steps(centred: Array, whole: list[int], penalties: Array) -> list[list[int]]:
    """Each case's own steps. Those that may well be in one run are put there."""
    signals = _in_noise(centred - median_of_others(centred))
    penalties = penalties.copy()
    penalties[whole] = 0
    cases, misfits = [], []
    for case, starts in enumerate(segmented(signals, penalties, _CASE_CAP)):
        for (first, row), (_, end) in pairwise(pairwise([0, *starts, len(signals)])):
            if row not in whole and _lasts(signals[:, case], row):
                part = signals[first:end, case]
                old, new = (
                    loss(part - median(s), _CASE_CAP) for s in np.split(part, [row - first])
                )
                misfit = np.full(len(signals), np.inf)  # if the step were in each run
                misfit[first + 1 : end] = np.cumsum(old - new)[:-1] + penalties[first + 1 : end]
                misfit[np.isnan(centred).all(1)] = np.inf
                cases.append(case)
                misfits.append(np.minimum(misfit - misfit.min(), _PLAUSIBLE))
    found: list[list[int]] = [[] for _ in signals.T]
    left, support = np.array(cases), _PLAUSIBLE - np.array(misfits)
    while len(left):
        row = int(support.sum(0).argmax())
        there = support[:, row] > 0
        for case in left[there]:
            found[case].append(row)
        left, support = left[~there], support[~there]
    return found


def _steps_at(
    row: int, logs: Array, noise: Array, whole: list[int], own: list[list[int]]
) -> Iterator[Step]:
    """The cases that got slower in a run that has a step, and those that got faster."""
    before, after = np.full((2, *logs.shape), np.nan)
    for case, rows in enumerate(own):
        first = max(one for one in (0, *whole, *rows) if one < row)
        end = min(one for one in (*whole, *rows, len(logs)) if one > row)
        before[first:row, case], after[row:end, case] = logs[first:row, case], logs[row:end, case]
    sizes = median(after) - median(before)
    counts = np.isfinite([before, after]).sum(1).clip(1)
    errors = MEDIAN_ERROR * noise * np.sqrt((1 / counts).sum(0))
    # A case whose step was found by itself needs less further evidence.
    needed = np.where(
        [row in rows for rows in own], 2, np.where(counts.min(0) < LASTING, np.inf, 4)
    )
    moved = np.abs(sizes) >= np.fmax(needed * errors, LEAST_STEP)
    for sign in (1, -1):
        signed = sign * sizes
        touched = moved & (signed > 0)
        if row in whole and (typical := median(signed)) > 0:
            typical = median(signed[signed > typical / 2])
            touched |= (signed > typical / 2) | (signed > np.fmax(typical - 3 * errors, 0))
        if touched.any():
            yield Step(row, np.flatnonzero(touched), sizes[touched])
