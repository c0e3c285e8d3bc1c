"""How wide text is, in ems of Matplotlib's own font. Few fonts are wider."""

import functools
import re
from itertools import accumulate

from matplotlib import font_manager

from clbench.report.text.words import one_line

FONT = "DejaVu Sans"
LEADING = 1.3
_HINTING = 1.05  # small text in pixels is up to this much wider than its outlines
_POWER = re.compile(r"\b(\d+)\^(-?\d+)")


def lines_of(text: str, room: float, most: int = 4) -> list[str]:
    """Breaks at spaces, or within a word that is longer than a line."""
    text = one_line(text)
    lines: list[str] = []
    while text:
        fitting = max(1, sum(edge <= room for edge in accumulate(map(_advance, text))))
        space = text.rfind(" ", 0, fitting + 1)
        end = space if fitting < len(text) and space > 0 else fitting
        if len(lines) + 1 == most and end < len(text):
            return [*lines, text[: max(0, fitting - 2)] + "…"]
        lines.append(text[:end])
        text = text[end:].lstrip(" ")
    return lines


def cut(text: str, room: float) -> str:
    return "".join(lines_of(text, room, most=1))


def typeset(text: str) -> str:
    """For Matplotlib: `2^10` becomes a power, and nothing else becomes a formula."""
    return _POWER.sub(r"$\\mathdefault{\1^{\2}}$", text.replace("$", r"\$"))


def ems(text: str) -> float:
    return sum(map(_advance, text))


@functools.cache
def _advance(character: str) -> float:
    font = font_manager.get_font(font_manager.findfont(FONT))
    if not font.get_char_index(ord(character)):
        return 1.2
    font.set_size(100, 72)
    return _HINTING * font.load_char(ord(character)).linearHoriAdvance / 2**16 / 100
