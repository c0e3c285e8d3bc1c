"""The GPU family's rules of thumb, found by sweeping its knobs on an H100 and an H200."""

import math
from dataclasses import replace

from clbench.fft.codegen.gpu.radices import has_stages
from clbench.fft.model.frames import FramesProblem
from clbench.fft.model.target import Knobs, Target
from clbench.fft.model.transforms import FourierProblem, Transform
from clbench.fft.planning.cyclic import CyclicConvolution
from clbench.fft.planning.factors import has_butterflies, largest_factor

FULL_TILE_BYTES = 2**18  # so much data fills any tile
LAUNCH_BOUND_BYTES = 2**21  # a pass over so much takes less time than the host does to launch it
_FEWEST_POINTS = 8
_LARGEST_PRIME = 1024  # beyond it, p - 1 is hardly ever a product of two radices
TILE_BYTES = 2**17  # the most that a work-group can hold
_UNALIGNED_COLUMN = 1023  # short columns let a tile be wide, so unaligned ends waste little
_SHORT_LINE = 1024
_SHORT_FRAME = 256
_SHORT_CACHED_ROW = 4096
_WIDE_IMAGE = 128  # narrower rows are staged, so each point must look up its mirror row


def default_knobs(problem: Transform, target: Target) -> Knobs:
    size = problem.element_bytes
    summed = isinstance(problem, FramesProblem) and problem.summed  # its sums take registers too
    # Frames wait on arithmetic, not on memory, so an item holds many points only to save a stage.
    short_frames = isinstance(problem, FramesProblem) and problem.points <= _SHORT_FRAME
    points = (128 if short_frames or (summed and not target.registers) else 256) // size
    planes = 1 if problem.layout == "interleaved" else 2
    fused_block = target.shared_cache * 2 // 5
    longest = max(problem.shape[axis] for axis in problem.axes)
    rows = problem.axes == (len(problem.shape) - 1,)
    odd, smooth = longest % 2 == 1, has_butterflies(problem.points)
    # Larger butterflies take too many registers.
    largest_butterfly = 43 if target.registers and size == 8 else 31
    staged = has_stages(problem.points, largest_butterfly)
    real_rows = rows and problem.transform != "c2c"
    gridded = real_rows and not smooth  # it goes by gridding, if it takes several passes

    cached = problem.points * size <= fused_block
    # The longest columns give runs of 32 bytes. One more pass that stays in a shared cache is
    # quicker, unless that pass needs scratch, as one over a second axis does.
    narrowest = cached or not fused_block or (len(problem.axes) > 1 and planes == 1)
    # The two parts of a tile take turns in local memory. A convolution is worth shorter runs.
    held = 1 << (target.local_memory * 15 // 8).bit_length() - 1
    tile_bytes = min(TILE_BYTES, held) if smooth else TILE_BYTES
    longest_column = tile_bytes // (32 * planes) - (not narrowest)
    # Long columns are worth it if they let a pass convolve just the largest prime, not the length.
    prime = largest_factor(longest)
    splits = not (staged or real_rows) and max(2 * prime, longest // prime) <= longest_column
    if rows and fused_block and (odd or not smooth) and not splits:
        longest_column = min(longest_column, _UNALIGNED_COLUMN + gridded)

    # A first pass only reads its columns, which suffers less from short runs.
    skewed = 0 < fused_block < longest * size * planes**2
    # An even real transform's last pass is twice as long as the split says.
    skewed |= rows and smooth and not odd and problem.transform not in ("c2c", "c2r")
    # Long code misses the instruction cache less where fewer, larger work-groups run it.
    long_code = size == 8 and ((planes == 2 and longest > 64) or not (staged or gridded))
    long_code |= size == 8 and isinstance(problem, CyclicConvolution)
    # Finding norms takes barriers, which smaller tiles hide better.
    normalized = real_rows and odd and (smooth or not staged)
    # Finding the mirror of a short row is cheap only in one plane, with shifts for divisions.
    shifts = planes == 1 and problem.points.bit_count() == 1
    # Where a build cannot cap registers, a radix of 32 takes so many that fewer groups run at once.
    uncapped = not target.registers and problem.points.bit_count() == 1
    knobs = Knobs(
        radix=min(points, 16) if uncapped else points,
        longest=2**15,
        longest_column=longest_column,
        run=128,
        fused_block=fused_block,
        largest_prime=_LARGEST_PRIME,
        largest_butterfly=largest_butterfly,
        largest_image=TILE_BYTES // size,
        strip=128 * planes,
        splits_even_reals=True,
        skew=2 * skewed,
        points=_real_points(longest, points) if real_rows else points,
        group=64 if normalized else 128,
        fused_group=256 if long_code else 128,
        spare_registers=75 if summed else 25,
        staged_below=128,
        rows_first_from=0 if shifts else _WIDE_IMAGE,
        signals_per_line=8,
        lead=2**23,
        streaming=target.ptx,
    )
    nbytes = math.prod(problem.shape) * size // (1 if problem.transform == "c2c" else 2)
    if not target.shared_cache or nbytes > target.shared_cache:
        return knobs
    if nbytes > LAUNCH_BOUND_BYTES:
        # Data from the cache is there so soon that short rows wait on arithmetic, which more
        # work-items hide.
        plain_rows = type(problem) is FourierProblem and rows and not real_rows and size == 8
        is_short = plain_rows and smooth and longest <= _SHORT_CACHED_ROW
        return replace(knobs, points=points // 2) if is_short else knobs
    # Small tiles spread little data over the card, and all passes share one launch.
    few = max(_FEWEST_POINTS, points // (4 if nbytes < FULL_TILE_BYTES else 2))
    return replace(knobs, radix=few, points=min(few, knobs.points), run=64, lead=0, streaming=False)


def _real_points(length: int, most: int) -> int:
    """Packing takes registers, so an item holds few points of a short real transform."""
    odd = length % 2 == 1
    packed = length if odd else length // 2
    limit = 16 if odd and length <= _SHORT_LINE and has_butterflies(length) else most
    return max(most // 4, min(packed, limit))
