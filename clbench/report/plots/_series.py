"""What becomes a series and what a panel, and how a series looks.

Colour and marker follow from the series' own name and layout alone, so they are the same in
every plot. Runs and devices that share a panel differ in line style and marker fill.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clbench.report import _labels
from clbench.report._labels import TRAITS, Trait
from clbench.results._frame import Row, grouped, solver

# Okabe and Ito's palette for colour-blind readers, with a wine red for its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#333333")
# For names that we do not know, from Paul Tol's muted palette, which is as safe.
_OTHER_COLOURS = ("#332288", "#999933", "#44AA99", "#AA4499", "#117733", "#CC6677")
MARKERS = ("o", "s", "^", "D", "v", "p", "<", "h", ">", "d", "P", "*", "H")
_COPIES = [
    f"{way} memory={kind}" for kind in ("pinned", "pageable") for way in ("upload", "download")
]
_FACES = [f"face={axis} method={method}" for axis in range(3) for method in ("rect", "pack")]
# Names that meet in one plot get different slots. Any other name is hashed to one.
_SLOTS = {
    name: slot
    for names in (
        ("builtin", "vkfft", "cufft", "fftw", "scipy", "pyopencl", "numpy"),
        ("builtin", "vkfft", "cufft", "fftw", "scipy", "mkl", "ducc", "clfft"),
        (*_COPIES, "copy", "map", "unmap", "mpi"),
    )
    for slot, name in enumerate(names)
} | {name: slot for slot, name in enumerate(_FACES, len(COLOURS))}
_LAYOUT_LINES = {"planar": "--", "blocked": ":"}
_LAYOUT_STEPS = {"planar": 4, "blocked": 8}
_ORIGIN_STYLES = (("-", "full"), ("--", "none"), (":", "left"), ("-.", "bottom"))
# Where the backend is always the same, these tell the curves apart.
_NAMED_BY_OPERATION = ("transfer", "kernel")


@dataclass(frozen=True)
class Series:
    label: str
    colour: str
    marker: str
    line: str = "-"
    fill: str = "full"

    def style(self) -> dict[str, Any]:
        style = {"color": self.colour, "marker": self.marker, "fillstyle": self.fill}
        return {**style, "linestyle": self.line}


def numbered(label: str, slot: int) -> Series:
    return Series(label, COLOURS[slot % len(COLOURS)], MARKERS[slot % len(MARKERS)])


def subject(row: Row) -> str:
    if row.benchmark not in _NAMED_BY_OPERATION:
        return solver(row)
    operation = "" if _is_face(row) else row.operation
    return " ".join(filter(None, (operation, TRAITS["params"](row))))


def _is_face(row: Row) -> bool:
    return row.benchmark == "transfer" and "face=" in row.params


# What a series does not say of a case, its panel does.
_PANEL_TRAITS: dict[str, Trait] = {
    "benchmark": lambda row: row.benchmark,
    **TRAITS,
    "operation": lambda row: (
        TRAITS["operation"](row) * (row.benchmark not in _NAMED_BY_OPERATION or _is_face(row))
    ),
    "params": lambda row: TRAITS["params"](row) * (row.benchmark not in _NAMED_BY_OPERATION),
    "layout": lambda row: row.layout * (row.benchmark == "transfer"),
    "rank": lambda row: f"{row.ndim}D" * (row.benchmark == "fft" or row.ndim > 1),
}


def _series_layout(row: Row) -> str:
    return "" if row.benchmark == "transfer" else str(row.layout)


class Arrangement:
    """Deals cases out to series and panels. `alone` gives each series a panel of its own."""

    def __init__(self, cases: Sequence[Row], alone: bool = False, **traits: Trait) -> None:
        self._origin = _labels.origin_namer(cases, brief=True)
        self._origins = list(dict.fromkeys(map(self._origin, cases)))
        self._several_layouts = len(set(map(_series_layout, cases)) - {""}) > 1
        self._series: dict[tuple[str, str, str], Series] = {}
        self._origin_panels = alone or len(self._origins) > len(_ORIGIN_STYLES)
        self._traits = _PANEL_TRAITS | traits
        if alone:
            self._traits.update(subject=subject, layout=TRAITS["layout"])
        if self._origin_panels and len(self._origins) > 1:
            self._traits["origin"] = self._origin
        self._varying = _labels.varying(cases, self._traits)
        same = [
            trait(cases[0]) for name, trait in self._traits.items() if name not in self._varying
        ]
        same += [] if self._several_layouts or alone else [max(map(_series_layout, cases))]
        origin = self._origins if len(self._origins) == 1 else []
        self.shared = "; ".join([*origin, ", ".join(filter(None, same))])

    def panels(self, items: Sequence[Any], case: Callable[[Any], Row]) -> dict[str, list[Any]]:
        traits = [self._traits[name] for name in self._varying]
        groups = grouped(items, lambda item: tuple(trait(case(item)) for trait in traits))
        order = sorted(groups, key=lambda values: list(map(_labels.usual_order, values)))
        return {", ".join(filter(None, values)): groups[values] for values in order}

    def series(self, row: Row) -> Series:
        key = subject(row), _series_layout(row), "" if self._origin_panels else self._origin(row)
        if key not in self._series:
            self._series[key] = self._new_series(row, *key)
        return self._series[key]

    def origin_line(self, row: Row) -> str:
        """For what belongs to a device, such as its limits."""
        return _ORIGIN_STYLES[0 if self._origin_panels else self._origins.index(self._origin(row))][
            0
        ]

    def _new_series(self, row: Row, name: str, layout: str, origin: str) -> Series:
        hashed = zlib.crc32(name.encode(errors="replace"))
        key = name if row.benchmark in _NAMED_BY_OPERATION else row.backend
        palette, slot = (COLOURS, _SLOTS[key]) if key in _SLOTS else (_OTHER_COLOURS, hashed)
        colour = palette[slot % len(palette)]
        step = slot + _LAYOUT_STEPS.get(layout, 0) + (hashed % 3 + 1 if " (" in name else 0)
        line, fill = _ORIGIN_STYLES[self._origins.index(origin) if origin else 0]
        if self._several_layouts and (self._origin_panels or len(self._origins) == 1):
            line = _LAYOUT_LINES.get(layout, line)
        # Two names can hash alike. Only then does a marker depend on what else is drawn.
        taken = {s.marker for s in self._series.values() if (s.colour, s.line) == (colour, line)}
        choices = [MARKERS[(step + more) % len(MARKERS)] for more in range(len(MARKERS))]
        marker = next((one for one in choices if one not in taken), choices[0])
        words = name, layout * self._several_layouts, origin * (len(self._origins) > 1)
        return Series(", ".join(filter(None, words)), colour, marker, line, fill)
