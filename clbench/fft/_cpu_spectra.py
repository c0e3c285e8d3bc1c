"""Half spectra that a CPU tile holds whole. They move as plain rows, and are packed in the tile."""

from functools import partial
from typing import Any

import numpy as np

from clbench.fft import _cpu_stages
from clbench.fft._cpu_stages import Stage
from clbench.fft._cpu_traffic import Traffic
from clbench.fft._passes import Pass, Port
from clbench.fft._tables import Tables


def spectra(
    step: Pass, stages: list[Stage], spare: int, traffic: Traffic, tables: Tables
) -> list[dict[str, Any]]:
    """Each row as a pass that only reads or writes. Packing frees no slot for one extra point."""
    side = "src" if step.src.is_spectrum else "dst"
    port: Port = getattr(step, side)
    length = step.packed_length(port)
    if not port.is_spectrum or not length:
        return []
    slots = _cpu_stages.slots(stages)
    packed = (slots if side == "src" or step.convolve else slots.T).ravel()[:length]
    if port.form == "even_spectrum":
        rows = [np.r_[packed, spare]]
    else:
        half = length // 2 + 1
        rows = [packed[:half], np.r_[spare, packed[:-half:-1]]]
    if side == "dst" and port.period:
        rows = [np.resize(row, port.period) for row in rows]  # the padding takes any finite values
    plain = Port(port.buffer, port.layout, port.signals, port.rows, max(port.rows, port.length))
    view = Pass(rows[0].size, step.outer, step.inner, plain, plain, step.digits)
    slot_bytes = traffic.lanes * traffic.fused.element_bytes
    return [
        {
            "step": view,
            "packed": port,
            "side": side,
            "second": second,
            "slots": tables.place(
                ("spectrum", second), row.size, partial(np.multiply, row, slot_bytes), np.int32
            ),
            **traffic.of(view, whole_vectors=False),
        }
        for second, row in enumerate(rows)
    ]
