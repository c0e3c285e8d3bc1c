"""Splitting noisy signals into level segments. A signal is a column, and NaN is a gap in it."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

LEAST_NOISE = 0.01  # no machine repeats a time more closely from one night to the next
_MEDIAN_DIFFERENCE = 0.954  # between two normal values, in standard deviations


def median(values: Array, axis: int = 0) -> Array:
    """Of what is not NaN. `np.nanmedian` is many times slower, and warns where all is."""
    if not values.shape[axis]:
        return np.full(np.delete(values.shape, axis), np.nan)
    ordered, count = np.sort(values, axis), np.isfinite(values).sum(axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, at // 2, axis) for at in (count - 1, count))
    middle: Array = ((low + high) / 2).squeeze(axis)
    return middle


def median_of_others(values: Array) -> Array:
    """For each value, the median of the rest of its row."""
    ordered, count = np.sort(values, 1), np.isfinite(values).sum(1, keepdims=True)
    ranks = values.argsort(1).argsort(1)
    middle = ((count - 2) // 2, (count - 1) // 2)
    low, high = (np.take_along_axis(ordered, at + (at >= ranks) * (count > 1), 1) for at in middle)
    return np.where(count > 1, (low + high) / 2, np.nan)


def noise_of(signals: Array) -> Array:
    """Each signal's standard deviation, from nearby values, so that a step hardly adds to it."""
    packed = np.take_along_axis(signals, np.isnan(signals).argsort(0, kind="stable"), 0)
    gaps = np.abs(np.concatenate([packed[lag:] - packed[:-lag] for lag in (1, 2)]))
    usual = gaps <= 3.5 * np.fmax(median(gaps) / _MEDIAN_DIFFERENCE, LEAST_NOISE)
    variance = (np.where(usual, gaps, 0) ** 2).sum(0) / (2 * usual.sum(0).clip(1))
    noise: Array = np.fmax(np.sqrt(variance), LEAST_NOISE)
    return noise


def loss(deviations: Array, cap: float) -> Array:
    """The square, but an outlier costs no more than `cap`, however far off it is."""
    return np.where(np.isnan(deviations), 0, np.minimum(deviations**2, cap))


def segmented(signals: Array, penalties: Array, cap: float) -> list[list[int]]:
    """For each signal, in units of its noise, the rows at which a new segment starts.

    They minimise the `loss` of all values from their segments' levels, plus the penalty of each
    such row. Levels lie on a grid of half the noise, so Viterbi's algorithm finds that minimum.
    """
    count, width = signals.shape
    levels = np.sort(np.round(2 * signals.T) / 2, 1)
    levels[:, 1:][levels[:, 1:] == levels[:, :-1]] = np.nan
    levels = np.sort(levels, 1)[:, : max(1, np.isfinite(levels).sum(1).max())]
    levels[np.isnan(levels)] = np.inf
    costs, starts = np.zeros(levels.shape), np.zeros(levels.shape, int)
    last_start = np.zeros((count + 1, width), int)  # in the best split of the rows before each
    for row in range(count):
        anew = costs.min(1, keepdims=True) + penalties[row]
        starts[anew < costs] = row
        costs = np.minimum(costs, anew) + loss(signals[row, :, None] - levels, cap)
        last_start[row + 1] = starts[np.arange(width), costs.argmin(1)]
    found: list[list[int]] = [[] for _ in range(width)]
    for column, own in enumerate(found):
        row = count
        while row := int(last_start[row, column]):
            own.insert(0, row)
    return found


def levelled(signal: Array, starts: list[int]) -> Array:
    """Each row's level: the median of its segment."""
    return np.concatenate([np.full(len(part), median(part)) for part in np.split(signal, starts)])
