"""What becomes a series and what a panel, and how a series looks.

Colour and marker follow from a series' name, so they are the same in every plot unless two names
would share them. Two devices differ in line style and marker fill, and more differ in colour.
"""

import itertools
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clbench.analysis import traits as traits_module
from clbench.analysis.traits import TRAITS, Trait
from clbench.results.frame.columns import BATCHED, Row, end_to_end, grouped, solver

# Okabe and Ito's palette for colour-blind readers, with a wine red for its pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#333333")
# When those are used up, from Paul Tol's muted palette, which is as safe.
_PALETTE = (*COLOURS, "#999933", "#332288", "#CC6677", "#117733", "#AA4499", "#44AA99")
GREY = "#666666"
MARKERS = ("o", "s", "^", "D", "v", "P", "*", "X", "<", ">", "d", "p", "h")
_COPIES = [
    f"{way} memory={kind}" for kind in ("pinned", "pageable") for way in ("upload", "download")
]
_FACES = [f"face={axis} method={method}" for axis in range(3) for method in ("rect", "pack")]
# Names that meet in one plot get different slots. Any other name is hashed to one.
_SLOTS = {
    name: slot
    for names in (
        ("builtin", "vkfft", "cufft", "fftw", "scipy", "pyopencl", "numpy"),
        ("builtin", "vkfft", "cufft", "fftw", "scipy", "mkl", "ducc", "clfft", "vkfft-cuda"),
        (*_COPIES, "copy", "map", "unmap", "mpi"),
    )
    for slot, name in enumerate(names)
} | {name: slot for slot, name in enumerate(_FACES, len(COLOURS))}
_STROKES = (("-", "full"), ("--", "none"), (":", "left"), ("-.", "bottom"))  # line, marker fill
_UNNAMED_SLOTS = len(_PALETTE) - len(COLOURS)
_LAYOUT_STEPS = {"planar": 1, "blocked": 2}
_MOST_SERIES = 12  # of several devices together; beyond that each device gets its own panels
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
    "rank": lambda row: f"{row.ndim}D" * (row.benchmark in BATCHED or row.ndim > 1),
}


def _series_layout(row: Row) -> str:
    return "" if row.benchmark == "transfer" else str(row.layout)


class Arrangement:
    """Deals cases out to series and panels. `alone` gives each series a panel of its own."""

    def __init__(self, cases: Sequence[Row], alone: bool = False, **traits: Trait) -> None:
        self.origin = traits_module.origin_namer(cases, brief=True)
        self._origins = list(dict.fromkeys(map(self.origin, cases)))
        self._several_layouts = len(set(map(_series_layout, cases)) - {""}) > 1
        self._series: dict[tuple[str, str, str], Series] = {}
        self._slots = _slots(cases)
        curves = {(subject(row), _series_layout(row), self.origin(row)) for row in cases}
        self._kinds = sorted({(self._slots[name], layout) for name, layout, _ in curves})
        crowded = len(self._origins) > len(COLOURS) or len(curves) > _MOST_SERIES
        self._origin_panels = alone or crowded
        together = 1 if self._origin_panels else len(self._origins)
        self._colour_by_origin = together > (1 if len(self._kinds) == 1 else 2)
        self._traits = _PANEL_TRAITS | traits
        if len({end_to_end(row.params) for row in cases} - {""}) > 1:
            self._traits["memory"] = lambda row: end_to_end(row.params)
        if alone:
            self._traits.update(subject=subject, layout=TRAITS["layout"])
        if self._origin_panels and len(self._origins) > 1:
            self._traits["origin"] = self.origin
        self._varying = traits_module.varying(cases, self._traits)
        same = [
            trait(cases[0]) for name, trait in self._traits.items() if name not in self._varying
        ]
        same += [] if self._several_layouts or alone else [max(map(_series_layout, cases))]
        origin = self._origins if len(self._origins) == 1 else []
        self.shared = "; ".join([*origin, ", ".join(filter(None, same))])

    def panels(self, items: Sequence[Any], case: Callable[[Any], Row]) -> dict[str, list[Any]]:
        traits = [self._traits[name] for name in self._varying]
        groups = grouped(items, lambda item: tuple(trait(case(item)) for trait in traits))
        order = sorted(groups, key=lambda values: list(map(traits_module.usual_order, values)))
        return {", ".join(filter(None, values)): groups[values] for values in order}

    def series(self, row: Row) -> Series:
        key = subject(row), _series_layout(row), "" if self._origin_panels else self.origin(row)
        if key not in self._series:
            self._series[key] = self._new_series(*key)
        return self._series[key]

    def limit_style(self, row: Row) -> dict[str, Any]:
        """For a line that belongs to a device, such as its copy bandwidth."""
        place = 0 if self._origin_panels else self._origins.index(self.origin(row))
        if self._colour_by_origin:
            return {"color": COLOURS[place], "linewidth": 0.9, "alpha": 0.6}
        return {"color": GREY, "linewidth": 0.9, "linestyle": _STROKES[place][0]}

    def _new_series(self, name: str, layout: str, origin: str) -> Series:
        words = name, layout * self._several_layouts, origin * (len(self._origins) > 1)
        label = ", ".join(filter(None, words))
        place = self._origins.index(origin) if origin else 0
        slot = self._slots[name]
        if self._colour_by_origin:
            kind = self._kinds.index((slot, layout))
            marker = MARKERS[place if len(self._kinds) == 1 else kind]
            return Series(label, COLOURS[place], marker, *_STROKES[kind % len(_STROKES)])
        step = _LAYOUT_STEPS.get(layout, 0) * self._several_layouts
        stroke = place if origin and len(self._origins) > 1 else step
        marker = MARKERS[(slot + step) % len(MARKERS)]
        return Series(label, _PALETTE[slot % len(_PALETTE)], marker, *_STROKES[stroke])


def _slots(cases: Sequence[Row]) -> dict[str, int]:
    """A slot of its own for each name. A variant has its backend's only if that one is free."""
    wishes = {}
    for name, (row, *_) in grouped(cases, subject).items():
        key = name if row.benchmark in _NAMED_BY_OPERATION else row.backend
        hashed = len(COLOURS) + zlib.crc32(key.encode(errors="replace")) % _UNNAMED_SLOTS
        wishes[name] = _SLOTS.get(key, hashed)
    names = sorted(wishes, key=lambda name: (name not in _SLOTS, traits_module.usual_order(name)))
    slots = {own[0]: wish for wish, own in grouped(names, wishes.__getitem__).items()}
    free = (slot for slot in itertools.count() if slot not in wishes.values())
    return {name: slots[name] if name in slots else next(free) for name in names}
