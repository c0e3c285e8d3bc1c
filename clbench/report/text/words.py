"""Numbers, lists and names in plain text."""

import math
import re
from collections.abc import Iterable

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ud800-\udfff]")


def one_line(text: str) -> str:
    """Line breaks become spaces, and other control characters are spelled out."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], re.sub(r"\s*[\r\n\t]\s*", " ", text))


def figure(value: float) -> str:
    """Three significant digits, but never an exponent for a large number."""
    if math.isnan(value):
        return ""
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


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
