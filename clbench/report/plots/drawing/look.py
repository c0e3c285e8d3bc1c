"""How a figure is to look in print: its size, title, style and scale."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.colors import to_hex

from clbench.base.errors import InputError
from clbench.report.names import LAST
from clbench.report.plots.chart import Chart

Size = str | Sequence[float]

_INCHES = {"in": 1.0, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72}
_LENGTH = r"\s*(\d+\.?\d*|\.\d+)\s*(in|cm|mm|pt)?\s*"
_SIZE = re.compile(f"{_LENGTH}[x×]{_LENGTH}", re.IGNORECASE)
_LEAST, _MOST = 1.5, 40  # inches


def inches_of(size: Size) -> tuple[float, float]:
    """From `3.4x2.4in` or `8.6x6cm`. Two bare numbers are inches."""
    found = _SIZE.fullmatch(size if isinstance(size, str) else "x".join(map(str, size)))
    if not found:
        raise InputError(f"bad size {size!r}: write it like 3.4x2.4in, or in cm, mm or pt")
    units = found[2] or found[4] or "in", found[4] or found[2] or "in"
    width, height = (float(found[at]) * _INCHES[units[at // 2].lower()] for at in (1, 3))
    if not _LEAST <= min(width, height) <= max(width, height) <= _MOST:
        raise InputError(f"bad size {size!r}: each side must be {_LEAST} to {_MOST} inches")
    return width, height


@contextmanager
def styled(ours: dict[str, Any], style: str | os.PathLike[str] | None) -> Iterator[bool]:
    """Our settings, and then those of a Matplotlib style. Gives whether that sets colours."""
    names = "default", *matplotlib.style.available
    with matplotlib.style.context(ours):
        colours = mpl.rcParams["axes.prop_cycle"]
        if style and style not in names and not Path(style).is_file():
            shown = ", ".join(name for name in names if not name.startswith("_"))
            raise InputError(f"unknown style {str(style)!r}: name a .mplstyle file, or {shown}")
        try:
            matplotlib.style.use(os.fspath(style) if style else {})
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read the style {str(style)!r} ({error})") from None
        mpl.rcParams["text.usetex"] = False  # or users' names would be run as TeX
        yield mpl.rcParams["axes.prop_cycle"] != colours


def restyled(chart: Chart, y_scale: str | None, recolour: bool, in_print: bool) -> Chart:
    """With `recolour`, series take the style's colours. In print, their dashes differ too."""
    curves = (curve for panel in chart.panels for curve in panel.curves if curve.form != "guide")
    series = sorted({curve.series for curve in curves if curve.series.order < LAST})
    colours = list(dict.fromkeys(one.colour for one in series))
    cycle = mpl.rcParams["axes.prop_cycle"].by_key().get("color", []) * recolour or colours
    dashed = in_print and not any(one.dash for one in series)
    changed = {
        one: one._replace(
            colour=to_hex(cycle[colours.index(one.colour) % len(cycle)]),
            dash=at if dashed else one.dash,
        )
        for at, one in enumerate(series)
    }
    panels = []
    for panel in chart.panels:
        own = [one._replace(series=changed.get(one.series, one.series)) for one in panel.curves]
        scale = panel.y._replace(log=y_scale == "log") if y_scale else panel.y
        panels.append(panel._replace(y=scale, curves=own))
    return chart._replace(panels=panels)
