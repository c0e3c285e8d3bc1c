"""The horizontal axis, of sizes in points or in bytes. It is to scale wherever its labels allow."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from clbench.analysis.traits import size_order
from clbench.base.units import format_bytes
from clbench.report.plots.chart import Axis
from clbench.results.frame.row import Row

Placed = tuple[Axis, Callable[[Row], float]]  # with the function that places a case on it

_LOG_FROM = 8  # the ratio of the largest size to the smallest
_POWERS_FROM = 2**14


def size_names(shapes: Iterable[str]) -> dict[str, str]:
    """All are written as powers of two, or none is."""
    names = {shape: shape.replace("x", "×") for shape in shapes}
    powers = [int(name) for name in names if name.isdecimal() and int(name).bit_count() == 1]
    if len(powers) == len(names) and max(powers, default=0) >= _POWERS_FROM:
        return {str(power): f"2^{power.bit_length() - 1}" for power in powers}
    return names


def size_axis(cases: Sequence[Row], labels: int = 30, evenly: bool = False) -> Placed:
    shapes = size_names(row.shape for row in cases)
    batches = len({(row.shape, row.fixed_batch) for row in cases}) > len(shapes)

    def label(row: Row) -> str:
        return shapes[row.shape] + f", batch {row.fixed_batch or 'auto'}" * batches

    sizes = {label(row): float(row.points) for row in sorted(cases, key=size_order)}
    low, high = min(sizes.values()), max(sizes.values())
    log = high >= _LOG_FROM * low or len(sizes) < 4
    scaled = [math.log2(size) if log else size for size in sizes.values()]
    span, few = max(scaled) - min(scaled), len(sizes) <= labels
    crowded = any(right - left <= span / max(labels, 20) for left, right in pairwise(scaled))
    axis = Axis("size (points)", low - 0.04 * span, high + 0.04 * span, False, sizes, not few)
    if evenly or (crowded and (few or not span)):
        sizes = {name: float(at) for at, name in enumerate(sizes)}
        title = "size (points, not to scale)" if span else axis.label
        axis = Axis(title, -0.6, len(sizes) - 0.4, False, sizes, not few)
    elif log:
        margin = 2 ** (max(0.04, 0.4 / len(sizes)) * span or 1)
        axis = axis._replace(low=low / margin, high=high * margin, log=True)
        if not few and all(shape.isdecimal() for shape in shapes):
            powers = range(math.ceil(min(scaled)), math.floor(max(scaled)) + 1)
            names = size_names(str(2**power) for power in powers)
            axis = axis._replace(ticks={name: float(size) for size, name in names.items()})
    regular = axis.regular or all(name.startswith("2^") for name in axis.ticks)
    return axis._replace(regular=regular), lambda row: sizes[label(row)]


def power_axis(
    cases: Sequence[Row],
    place: Callable[[Row], float],
    label: str,
    write: Callable[[float], str] = format_bytes,
    also: Iterable[float] = (),
) -> Placed:
    """An axis of any other quantity, with a tick at each power of two."""
    logs = list(map(math.log2, (*map(place, cases), *also)))
    powers = range(math.floor(min(logs)), math.ceil(max(logs)) + 1)
    ticks = {write(2.0**power): 2.0**power for power in powers}
    return Axis(label, 2 ** (powers[0] - 0.5), 2 ** (powers[-1] + 0.5), True, ticks, True), place
