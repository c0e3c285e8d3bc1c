"""Plain text for a terminal or a log. There is no markup, so users' text cannot become any."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

WIDTH = 100
GAP = "  "
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ud800-\udfff]")


def one_line(text: str) -> str:
    """Line breaks become spaces, and other control characters are spelled out."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], re.sub(r"\s*[\r\n\t]\s*", " ", text))


def width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def pad(text: str, size: int, left: bool = False) -> str:
    space = " " * (size - width(text))
    return text + space if left else space + text


def wrap(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        one_line(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + GAP,
        break_on_hyphens=False,
    )


def grid(table: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """Aligned lines of one width. The first `left` columns are text, and the rest are figures."""
    cells = [[one_line(cell) for cell in row] for row in table]
    sizes = [max(map(width, column)) for column in zip(*cells, strict=True)]
    return [
        GAP.join(pad(cell, sizes[at], at < left) for at, cell in enumerate(row)) for row in cells
    ]


def figure(value: float) -> str:
    """Three significant digits, but never an exponent for a large number."""
    if math.isnan(value):
        return ""
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], most: int = 6) -> str:
    """`a, b and c`, or `a, b and 7 more`. Each item appears once."""
    names = list(dict.fromkeys(items))
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def shortened(names: Iterable[str], most: int) -> dict[str, str]:
    """Each name on one line, without its middle if it is long. Different names stay different."""
    found: dict[str, str] = {}
    for name in dict.fromkeys(names):
        text = one_line(name)
        if len(text) > most:
            text = f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"
        found[name] = f"{text} #{len(found) + 1}" if text in found.values() else text
    return found
