"""Lines so short that a vector of them is best moved as one run of memory.

Seen as a matrix with a row for each line, the run has a column for each real number of a line.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clbench.fft._passes import Pass, Port

_LONGEST = 3  # vectors of points; from here on, the ends of a row are a small share of it

# The slot and the part that a column holds, or None for padding.
Column = tuple[int, str] | None


@dataclass(frozen=True)
class Dense:
    planes: list[list[Column]]
    piece: int  # columns that move at once

    @property
    def width(self) -> int:
        return len(self.planes[0])

    @property
    def offsets(self) -> list[int]:
        """Where the pieces start. The last may overlap the one before."""
        return [min(i, self.width - self.piece) for i in range(0, self.width, self.piece)]


def is_short(step: Pass, port: Port, lanes: int) -> bool:
    plain = step.inner == 1 and not (step.digits or step.zigzag or port.gridded or step.bluestein)
    return plain and step.length < _LONGEST * lanes


def dense(port: Port, rows: list[NDArray[np.int64]], lanes: int) -> Dense:
    """`rows` are the slots of a line's points, for each row of complex numbers that it has."""
    columns: list[Column] = []
    if port.form == "odd_samples":
        stored = port.rows * (1 if port.layout == "real" else 2)
        for part in "xy":
            columns += _padded([(slot, part) for slot in rows[0]], stored)
    else:
        for row in rows:
            columns += _padded([(slot, part) for slot in row for part in "xy"], 2 * port.rows)
    planes = [columns] if port.layout in ("real", "interleaved") else [columns[::2], columns[1::2]]
    return Dense(planes, min(lanes, 1 << len(planes[0]).bit_length() - 1))


def _padded(columns: list[Column], width: int) -> list[Column]:
    return columns + [None] * (width - len(columns))
