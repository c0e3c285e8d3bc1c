"""What the passes of a fused kernel tell the shared cache about data that is not needed again."""

from typing import Any

from clbench.fft._fusion import SCRATCH, Fused
from clbench.fft._gpu_tiling import Tiling
from clbench.fft._passes import Pass
from clbench.fft._target import Knobs, Target

_LINE_BYTES = 128


def hints(fused: Fused, step: Pass, tiling: Tiling, target: Target, knobs: Knobs) -> dict[str, Any]:
    """The verbs of a pass's loads and stores, and the points in a line that it discards, or 0."""
    first, last = step is fused.passes[0], step is fused.passes[-1]
    streaming = knobs.streaming and len(fused.passes) > 1
    # With one digit, much time passes before a point is read again as a mirror.
    rereads = step.src.form == "even_spectrum" and len(step.digits) == 1
    line = _LINE_BYTES // fused.element_bytes
    # Without strips, scratch is a ring that stays in the cache anyway.
    discards = (
        target.discards and fused.strip and last and _uses_up(step, tiling, fused.strip, line)
    )
    return {
        "load": "drain" if streaming and first and not rereads else "load",
        "store": "stream" if streaming and last else "store",
        "discarded": line if discards else 0,
    }


def _uses_up(step: Pass, tiling: Tiling, strip: int, line: int) -> bool:
    """Whether a tile is the last to read whole lines of scratch, and has a barrier after that."""
    port = step.src
    if port.buffer not in SCRATCH or port.buffer == step.dst.buffer or port.form != "complex":
        return False
    # The last digit of columns makes up their runs, which strips divide.
    digits = step.digits[:-1] if step.neighbours("src") > step.inner else step.digits
    strides = [n * step.inner for n in (port.rows, step.src_step, *(d.src for d in digits))]
    return len(tiling.radices) > 1 and not any(n % line for n in (tiling.lines, strip, *strides))
