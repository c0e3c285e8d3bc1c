"""Each kernel's share of a case's time, stacked in the order of launch."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from clbench.base.errors import InputError
from clbench.report.plots import Request
from clbench.report.plots.axes import size_axis
from clbench.report.plots.curves import Place
from clbench.report.plots.draw import MOST_VECTOR_MARKS, Sheet
from clbench.report.plots.series import COLOURS, GREY, Arrangement, subject
from clbench.report.text.breakdown import parts
from clbench.report.text.words import listed, one_line
from clbench.results.frame.columns import Row

OPTIONS = ()
_NAMED_BARS_PER_INCH = 5
_CHARACTERS_IN_A_BAR = 44
_DARK_TEXT_ON = ("#CC79A7", "#E69F00", "#56B4E9")


def draw(cases: Sequence[Row], request: Request) -> Figure:
    timed = {subject(row) for row in cases if row.kernels}
    if not timed:
        raise InputError("no case has a breakdown: only kernels with their own events give one")
    shown = [row for row in cases if row.kernels or (subject(row) in timed and row.status != "ok")]
    arrangement = Arrangement(shown, alone=True)
    panels = arrangement.panels(shown, lambda row: row)
    sheet = Sheet(request, "Share of each kernel", arrangement.shared, panels)
    if rest := listed(subject(row) for row in cases if subject(row) not in timed):
        sheet.remarks.append(f"There is no breakdown for {rest}.")
    for axes, own in sheet.panels():
        place = size_axis(axes, own, sheet.panel_inches, evenly=True)
        _stack(sheet, axes, own, place)
        sheet.mark_unmeasured(axes, [(place(r), r) for r in own if r.status != "ok"], GREY)
        axes.set(ylim=(0, 100), ylabel="share of kernel time (%)")
        axes.grid(False, axis="x")
    return sheet.finish()


def _stack(sheet: Sheet, axes: Axes, cases: Sequence[Row], place: Place) -> None:
    named = len(cases) <= _NAMED_BARS_PER_INCH * sheet.panel_inches
    half = min(0.42, 0.12 * len(cases)) if named else 0.5
    boxes, colours = [], []
    for row in cases:
        x, top = place(row), 0.0
        for number, part in enumerate(parts(row)):
            foot, top = top, top + 100 * part.share
            slot = min(number, len(COLOURS) - 1)
            boxes.append([(x - half, foot), (x + half, foot), (x + half, top), (x - half, top)])
            colours.append(COLOURS[slot])
            label = f"kernel {slot + 1}" + (" and later" if slot == len(COLOURS) - 1 else "")
            sheet.explain(label, color=COLOURS[slot], linewidth=8, solid_capstyle="butt")
            room = int(part.share * _CHARACTERS_IN_A_BAR)
            if named and room > 3:
                name = one_line(part.name)
                axes.text(
                    x,
                    (foot + top) / 2,
                    name if len(name) <= room else name[: room - 1] + "…",
                    color="black" if COLOURS[slot] in _DARK_TEXT_ON else "white",
                    rotation=90,
                    ha="center",
                    va="center",
                    fontsize=7,
                    parse_math=False,
                    in_layout=False,
                )
    bars = PolyCollection(boxes, facecolors=colours, edgecolors="white", antialiaseds=named)
    bars.set(linewidth=0.5 if named else 0, rasterized=len(boxes) > MOST_VECTOR_MARKS)
    axes.add_collection(bars, autolim=False)
