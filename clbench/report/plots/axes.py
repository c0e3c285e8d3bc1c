"""The axis of sizes, in points or in bytes. It is to scale wherever its labels allow."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from matplotlib.axes import Axes

from clbench.analysis.traits import short_shape, size_order
from clbench.base.units import format_bytes
from clbench.results.frame.columns import Row, batch_key

_LABELS_PER_INCH = 5  # slanted ones
_CHARACTERS_PER_INCH = 11
_TICKS_ON_A_DENSE_AXIS = 9
_MOST_BYTE_TICKS = 7
_LOG_FROM = 8  # the ratio of the largest size to the smallest


def size_axis(
    axes: Axes, cases: Sequence[Row], inches: float, evenly: bool = False, few: bool = False
) -> Callable[[Row], float]:
    """Sets up the x axis, and returns where a case lies on it.

    A small plot asks for `few` labels, since slanted ones would take much of its height.
    """
    batches = len({(row.shape, batch_key(row)) for row in cases}) > len({r.shape for r in cases})

    def label(row: Row) -> str:
        return short_shape(row.shape) + (f", batch {batch_key(row) or 'auto'}" if batches else "")

    sizes = {label(row): float(row.points or 1) for row in sorted(cases, key=size_order)}
    names, points = list(sizes), list(sizes.values())
    logarithmic = max(points) >= _LOG_FROM * min(points) or len(points) < 4
    scaled = [math.log2(value) if logarithmic else value for value in points]
    level = int((inches - 0.7) * _CHARACTERS_PER_INCH / (max(map(len, names)) + 2)) or 1
    room = level if few else int(inches * _LABELS_PER_INCH)
    span = max(scaled) - min(scaled)
    crowded = any(right - left <= span / room for left, right in pairwise(scaled))
    evenly = evenly or (crowded and (len(names) <= room or not span))
    places = dict(zip(names, map(float, range(len(names))) if evenly else points, strict=True))

    if logarithmic and not evenly:
        axes.set_xscale("log", base=2)
    if len(names) <= room:
        ticks = places
    elif logarithmic and not evenly and cases[0].ndim == 1 and "x" not in names[0]:
        powers = range(math.ceil(min(scaled)), math.floor(max(scaled)) + 1)
        step = math.ceil(len(powers) / min(_TICKS_ON_A_DENSE_AXIS, int(1.7 * inches)))
        ticks = {short_shape(str(2**power)): 2.0**power for power in powers[::step]}
    else:
        ticks = _spread(places, list(places.values()) if evenly else scaled, room)
    low, high = min(places.values()), max(places.values())
    if evenly:
        axes.set_xlim(low - 0.6, high + 0.6)
    elif logarithmic:
        margin = 2 ** (max(0.04, 0.4 / len(names)) * span or 1)
        axes.set_xlim(low / margin, high * margin)
    else:
        axes.set_xlim(low - 0.04 * span, high + 0.04 * span)
    _set_ticks(axes, ticks, inches)
    axes.set_xlabel("size (points, not to scale)" if evenly and span else "size (points)")
    return lambda row: places[label(row)]


def bytes_axis(axes: Axes, counts: Sequence[float], label: str) -> None:
    logs = list(map(math.log2, counts))
    powers = range(math.floor(min(logs)), math.ceil(max(logs)) + 1)
    ticks = [2.0**power for power in powers[:: math.ceil(len(powers) / _MOST_BYTE_TICKS)]]
    axes.set_xscale("log", base=2)
    axes.set_xticks(ticks, list(map(format_bytes, ticks)))
    axes.set_xticks([], minor=True)
    axes.set(xlim=(2 ** (powers[0] - 0.5), 2 ** (powers[-1] + 0.5)), xlabel=label)


def _spread(places: dict[str, float], positions: Sequence[float], room: int) -> dict[str, float]:
    """A few of the sizes, far enough apart to be read."""
    gap = (max(positions) - min(positions)) / min(_TICKS_ON_A_DENSE_AXIS, room)
    ticks, free = {}, -math.inf
    for (name, place), position in zip(places.items(), positions, strict=True):
        if position >= free:
            ticks[name], free = place, position + gap
    return ticks


def _set_ticks(axes: Axes, ticks: dict[str, float], inches: float) -> None:
    axes.set_xticks(list(ticks.values()), list(ticks))
    axes.set_xticks([], minor=True)
    scale = axes.xaxis.get_transform()
    low, high, *positions = scale.transform([*axes.get_xlim(), *ticks.values()])
    per_character = (high - low) / ((inches - 0.3) * _CHARACTERS_PER_INCH)
    neighbours = pairwise(zip(positions, map(len, ticks), strict=True))
    if any(x2 - x1 < (1 + (n1 + n2) / 2) * per_character for (x1, n1), (x2, n2) in neighbours):
        for text in axes.get_xticklabels():
            text.set(rotation=55, horizontalalignment="right", rotation_mode="anchor")
