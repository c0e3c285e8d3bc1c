"""Small images, whose columns would leave a vector's lanes idle or be gathered one by one.

Each lane takes its own image, which moves as one long row. The tile has a vector for each column.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from clbench._integers import ceil_div
from clbench.fft._cpu_dense import dense, is_short
from clbench.fft._cpu_spectra import rows_of
from clbench.fft._cpu_stages import Stage
from clbench.fft._cpu_traffic import Prefetch, Traffic
from clbench.fft._passes import Pass, Port
from clbench.fft._tables import Tables

_COLUMNS_PER_IDLE_LANE = 7  # with more, idle lanes cost less than the transposes would
_TILES = 3  # in a chunk, so that a last one that is partly idle matters little


def is_narrow(step: Pass, lanes: int) -> bool:
    if step.inner == 1 or step.outer < lanes or step.digits or step.bluestein:
        return False
    plain = all(replace(step, inner=1).is_dense(port) for port in (step.src, step.dst))
    idle = -step.inner % lanes
    return plain and (step.inner < lanes or step.inner <= idle * _COLUMNS_PER_IDLE_LANE)


def blocks_to_fill(images_per_block: int, lanes: int) -> int:
    """How many blocks leave no lane idle, or else few of them."""
    exact = lanes // math.gcd(lanes, images_per_block)
    return min(exact, ceil_div(_TILES * lanes, images_per_block))


def images(
    step: Pass, stages: list[Stage], slots: int, traffic: Traffic, tables: Tables
) -> dict[str, Any]:
    """What `kernels/fft/cpu_narrow.cl` needs: for each side, a pass that only moves images."""
    points = step.length * step.inner

    def flat(port: Port) -> Port:
        return replace(port, rows=points, length=points)

    view = replace(step, length=points, inner=1, src=flat(step.src), dst=flat(step.dst))
    moves = traffic.of(view, whole_vectors=False)
    slot_reals = 2 * traffic.lanes

    def mover(side: str) -> dict[str, Any]:
        (column,) = rows_of(step, side, stages, 0)
        row = np.add.outer(column, np.arange(step.inner) * slots).ravel()
        port = getattr(view, side)
        short = is_short(view, port, traffic.lanes)
        key = ("image", side, tuple(stages), step.inner)
        return {
            **moves,
            "step": view,
            "slots": tables.place(key, points, lambda: row * slot_reals, np.int32),
            "dense": {side: dense(port, [row], traffic.lanes)} if short else {},
        }

    return {
        "images": {side: mover(side) for side in ("src", "dst")},
        "prefetch": [Prefetch(wanted.side, traffic.lanes) for wanted in moves["prefetch"]],
    }
