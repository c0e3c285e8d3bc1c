"""Operations on complex arrays on a device: clbench's in any mix of layouts, pyopencl's, and views.

Each enqueues its work and returns the result at once: `out`, or else a new array of the kind
and layout of its first input. Except in `transpose`, `out` may be one of the inputs.
"""

from clbench.ops.functions import (
    abs2,
    axpy,
    conj_multiply,
    convert,
    copy,
    dot,
    multiply,
    scale,
    transpose,
)

__all__ = [
    "abs2",
    "axpy",
    "conj_multiply",
    "convert",
    "copy",
    "dot",
    "multiply",
    "scale",
    "transpose",
]
