"""A real transform as a complex one of half the points.

An even length packs neighbouring samples into one point, and an odd length the same sample of two
neighbouring signals. Points k and -k of the packed transform then give the spectrum ("untangling"),
and the other way round. `kernels/fft/ports.cl` does the arithmetic.

Packed signals share their rounding errors, so unless they are rows of one transform they are
levelled (`kernels/fft/levels.cl`). A signal that is too long for one pass needs no neighbour: see
`_real_split.py` if its length is smooth, and `_gridding.py` if not.
"""

import math
from dataclasses import replace

from clbench._integers import ceil_div
from clbench.fft._factors import is_smooth
from clbench.fft._passes import Digit, Pass, Port
from clbench.fft._problem import Problem


def halved_axis(problem: Problem, spectrum_buffer: str, spectrum_layout: str) -> Pass:
    """The transform of the halved axis as one pass, however long."""
    axis = problem.axes[-1]
    n = problem.shape[axis]
    signals, inner = math.prod(problem.shape[:axis]), math.prod(problem.shape[axis + 1 :])
    odd = n % 2 == 1
    length = n if odd else n // 2
    # Rows of one transform pair only with each other.
    start = axis
    while start - 1 in problem.axes:
        start -= 1
    rows = math.prod(problem.shape[start:axis])
    kin = rows if rows > 1 else signals
    levelled = odd and rows == 1 and signals > 1
    spectrum = Port(
        spectrum_buffer,
        spectrum_layout,
        signals,
        n // 2 + 1,
        length,
        "odd_spectrum" if odd else "even_spectrum",
    )
    buffer = "dst" if problem.inverse or problem.in_place else "src"
    if problem.in_place:
        samples = replace(spectrum, form="odd_samples" if odd else "complex")
    elif odd or inner > 1:
        samples = Port(buffer, "real", signals, n, length, "odd_samples" if odd else "even_samples")
    else:
        samples = Port(buffer, "interleaved", signals, length, length)
    spectrum, samples = (replace(port, kin=kin, levelled=levelled) for port in (spectrum, samples))
    src, dst = (spectrum, samples) if problem.inverse else (samples, spectrum)
    return Pass(
        length,
        signals // kin * ceil_div(kin, 2) if odd else signals,
        inner,
        src,
        dst,
        conjugate_in=problem.inverse,
        conjugate_out=problem.inverse,
    )


def rows_first(problem: Problem, least_width: int) -> list[Pass]:
    """The inverse of an image as a packed one of half the width, if it can be done so.

    Point (j, k) of that is made of points (j, k) and (-j, -k) of the spectrum. Its columns are then
    aligned and lie in the output, where those of the spectrum are not and would need scratch.
    """
    rank = len(problem.shape)
    if not problem.is_real("dst") or problem.axes != (rank - 2, rank - 1):
        return []
    height, width = problem.shape[-2:]
    if height == 1 or width % 2 or width < least_width or not is_smooth(width):
        return []
    rows = halved_axis(problem, "src", problem.layout)
    image = Port("dst", "interleaved", rows.outer // height, height, height)
    return [
        replace(rows, src=replace(rows.src, height=height)),
        replace(rows, length=height, outer=image.signals, inner=rows.length, src=image, dst=image),
    ]


def is_paired(whole: Pass) -> bool:
    return whole.src.form.startswith("odd")


def unpacked(whole: Pass) -> tuple[int, Port, Port]:
    """A signal's length, and plain ports to its samples and to its half spectrum."""
    samples, spectrum = (whole.dst, whole.src) if whole.src.is_spectrum else (whole.src, whole.dst)
    n = whole.length if is_paired(whole) else 2 * whole.length
    spectrum = Port(spectrum.buffer, spectrum.layout, spectrum.signals, n // 2 + 1, n // 2 + 1)
    if samples.buffer == spectrum.buffer:
        return n, spectrum, spectrum
    return n, Port(samples.buffer, "real", samples.signals, n, n), spectrum


def untangling(whole: Pass, packed: Port) -> Pass:
    """The pass that finishes `whole` once the packed transform lies in `packed`."""
    pairs = Digit(whole.length // 2 + 1, 1, 1)
    return Pass(1, whole.outer, whole.inner, packed, whole.dst, (pairs,), untangle_only=True)
