"""Operations on complex device arrays, in any mix of layouts.

Each enqueues its work and returns the result at once: `out`, or else a new array in the layout
of its first input. Except in `transpose`, `out` may be one of the inputs.
"""

from clbench.ops._functions import (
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
