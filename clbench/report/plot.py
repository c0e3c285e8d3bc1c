"""`plot`: picks the kind, draws it and saves it."""

import os
import re
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from clbench.analysis import scaling
from clbench.analysis.comparison import comparable
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.report.names import Names
from clbench.report.output import PICTURES, Output, check_output, write
from clbench.report.plots import KINDS, UNITS, Request
from clbench.report.plots.drawing.figure import STYLE, capacity, render, sized
from clbench.report.plots.drawing.look import Size, inches_of, restyled, styled
from clbench.report.plots.drawing.summary import as_picture
from clbench.report.plots.kinds import DESCRIBE
from clbench.report.selection import names_of
from clbench.report.summary import summarize
from clbench.results.frame.checked import is_check
from clbench.results.frame.where import Where
from clbench.results.load import Results, Source, results_of

_IN_PRINT = {"font.size": 8, "lines.linewidth": 1, "lines.markersize": 3.2}
_LABELS_PER_INCH = 2


def plot(
    *sources: Source,
    kind: str | None = None,
    where: Where = None,
    metric: str = "time",
    unit: str | None = None,
    by: str | None = None,
    baseline: str | None = None,
    link_rate: str | None = None,
    size: Size | None = None,
    title: str | None = None,
    style: str | os.PathLike[str] | None = None,
    y_scale: str | None = None,
    order: str | Sequence[str] = (),
    rename: Mapping[str, str] | Sequence[str] = (),
    output: Output | None = None,
) -> Figure:
    """Draw results, and save the picture to `output` (PNG, SVG or PDF) if that is given.

    The keywords are the options of `clbench plot`, which docs/reports.md explains with each `kind`.
    For print: `size="3.4x2.4in"`, `style="grayscale"`, `y_scale="log"`, `order="vkfft,builtin"`
    and `rename={"builtin": "Ours"}`.
    """
    suffix = "" if output is None else check_output(output, PICTURES, sources)
    inches = None if size is None else inches_of(size)
    results, request = results_of(sources, where), Request(metric, unit, by, baseline, link_rate)
    kind = kind or _usual_kind(results, request)
    _check(kind, request, y_scale)
    names = Names(results.cases, names_of(order), _renames(rename))
    with styled(STYLE | (_IN_PRINT if inches else {}), style) as recolour:
        if kind == "winners":
            unused = {"size": size, "title": title, "style": style, "y-scale": y_scale}
            figure = _winners(results, names, unused | {"order": order or None})
        else:
            if inches:
                request = request._replace(labels=int(_LABELS_PER_INCH * inches[0]))
            chart = DESCRIBE[kind](comparable(results, metric), names, request)
            chart = chart.fullest(capacity(inches)[1])
            if inches or title is not None:  # a figure in print has a caption instead
                for remark in chart.remarks:
                    say(remark)
                chart = chart._replace(title=title or "", subtitle="", remarks=())
            figure = sized(restyled(chart, y_scale, recolour, bool(inches)), inches)
        if output is not None:
            write(output, render(figure, suffix[1:]))
    return figure


def _winners(results: Results, names: Names, unused: Mapping[str, object]) -> Figure:
    for option in (name for name, value in unused.items() if value is not None):
        raise InputError(f"the winner map has no use for --{option}: leave it out")
    summary = summarize(results, names, map_rows=18)
    if not summary.map:
        raise InputError("no case has a rival: measure a second backend or device")
    return as_picture(summary, curves=False)


def _renames(given: Mapping[str, str] | Sequence[str]) -> dict[str, str]:
    """From `OLD=NEW`. An old name may itself hold a `=` between brackets."""
    if isinstance(given, Mapping):
        return dict(given)
    found = {}
    for text in [given] if isinstance(given, str) else given:
        if not (parts := re.fullmatch(r"((?:[^=(]|\([^)]*\))+)=(.+)", text)):
            raise InputError(f"bad --rename {text!r}: write OLD=NEW, like builtin=Ours")
        found[parts[1].strip()] = parts[2].strip()
    return found


def _usual_kind(results: Results, request: Request) -> str:
    working_sets = [run.get("options", {}).get("working_set") for run in results.infos.values()]
    if request.by or request.baseline:
        return "speedup"
    if request.metric == "energy":
        return "energy"
    if all(map(is_check, results.cases)):
        return "accuracy"
    if request.link_rate:
        return "strong-scaling"
    if request == Request() and all(row.ranks for row in results.cases):
        if any(map(scaling.scales, scaling.strong(results.cases))):
            return "strong-scaling"
        if scaling.weak(results.cases):
            return "weak-scaling"
    if working_sets and all(isinstance(one, list) for one in working_sets):
        return "working-set"
    transfers = all(row.benchmark == "transfer" for row in results.cases)
    return "transfer" if transfers and not request.unit else "throughput"


def _check(kind: str, request: Request, y_scale: str | None) -> None:
    if kind not in KINDS:
        raise InputError(f"unknown kind of plot {kind!r}: choose from {', '.join(KINDS)}")
    if request.unit not in (None, *UNITS):
        raise InputError(f"unknown unit {request.unit!r}: choose from {', '.join(UNITS)}")
    if y_scale not in (None, "log", "linear"):
        raise InputError(f"unknown scale {y_scale!r}: choose from log, linear")
    for option, value in request._asdict().items():
        useful = kind in ("speedup", "energy") if value == "energy" else option in KINDS[kind]
        if value != Request._field_defaults[option] and not useful:
            flag = option.replace("_", "-")
            raise InputError(f"a {kind} plot has no use for --{flag} {value}: leave it out")
