"""How wide text is in Matplotlib's own font, in ems."""

import functools
from collections.abc import Iterator
from itertools import accumulate

from matplotlib import font_manager

FONT = "DejaVu Sans"


def wrapped(text: str, room: float) -> Iterator[str]:
    """Breaks at spaces, or within a word that is longer than a line."""
    while text:
        fitting = sum(edge <= room for edge in accumulate(map(_advance, text)))
        space = text.rfind(" ", 0, fitting + 1)
        end = space if fitting < len(text) and space > 0 else fitting
        yield text[:end]
        text = text[end:].lstrip(" ")


def ems(text: str) -> float:
    return sum(map(_advance, text))


@functools.cache
def _advance(character: str) -> float:
    font = font_manager.get_font(font_manager.findfont(FONT))
    if not font.get_char_index(ord(character)):
        return 1.2
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 2**16 / 100
