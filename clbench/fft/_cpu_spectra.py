"""Half spectra that a CPU tile holds whole. They move as plain rows, and are packed in the tile."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.fft import _cpu_stages
from clbench.fft._cpu_stages import Stage
from clbench.fft._cpu_traffic import Traffic
from clbench.fft._passes import Pass, Port
from clbench.fft._tables import Tables


def rows_of(step: Pass, side: str, stages: list[Stage], spare: int) -> list[NDArray[np.int64]]:
    """The slots of a line's points, in the order of each row that it has in memory."""
    port: Port = getattr(step, side)
    slots = _cpu_stages.slots(stages)
    packed = (slots if side == "src" or step.convolve else slots.T).ravel()
    if not port.is_spectrum:
        return [packed]
    packed = packed[: step.packed_length(port)]
    # Packing frees no slot for the one extra point.
    if port.form == "even_spectrum":
        return [np.r_[packed, spare]]
    half = packed.size // 2 + 1
    return [packed[:half], np.r_[spare, packed[:-half:-1]]]


def spectra(
    step: Pass, stages: list[Stage], spare: int, traffic: Traffic, tables: Tables
) -> list[dict[str, Any]]:
    """Each row as a pass that only reads or writes."""
    side = "src" if step.src.is_spectrum else "dst"
    port: Port = getattr(step, side)
    if not port.is_spectrum or not step.packed_length(port):
        return []
    rows = rows_of(step, side, stages, spare)
    if side == "dst" and port.period:
        rows = [np.resize(row, port.period) for row in rows]  # the padding takes any finite values
    plain = Port(port.buffer, port.layout, port.signals, port.rows, max(port.rows, port.length))
    view = Pass(rows[0].size, step.outer, step.inner, plain, plain, step.digits)
    slot_reals = 2 * traffic.lanes
    return [
        {
            "step": view,
            "packed": port,
            "side": side,
            "dense": {},
            "second": second,
            "slots": tables.place(
                ("spectrum", second), row.size, partial(np.multiply, row, slot_reals), np.int32
            ),
            **traffic.of(view, whole_vectors=False),
        }
        for second, row in enumerate(rows)
    ]
