"""The report and its summary as HTML that needs no network. The pages are in `page/`."""

import base64
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from matplotlib.figure import Figure

from clbench._version import __version__
from clbench.analysis.differences import machine_state
from clbench.base.errors import InputError
from clbench.base.units import format_bytes
from clbench.report.findings import findings
from clbench.report.plot import draw
from clbench.report.plots import Request
from clbench.report.plots.draw import MOST_VECTOR_MARKS, render
from clbench.report.summary_page import TITLE, Summary, typeset
from clbench.report.text.words import listed
from clbench.results.frame.columns import Row, RunInfo, grouped

_PLOTS = {
    "fft": ("throughput", "speedup", "time", "energy", "roofline", "phases", "kernels", "accuracy"),
    **dict.fromkeys(("convolve", "spectrum"), ("throughput", "speedup", "energy", "accuracy")),
    "transfer": ("transfer",),
    "peak": (),
}
_PLOTS_OTHERWISE = ("throughput", "speedup", "energy")
# The panels of a benchmark's first plot, and of its others. A crowded one takes half a second.
_PANELS, _PANELS_IF_CROWDED = (12, 6), (6, 3)
_CROWDED = 2000  # cases
_LONGEST_TEXT = 300

# Column -> its title, and how the page writes it.
_COLUMNS = {
    **{name: (name, "text") for name in ("run", "device", "benchmark", "operation", "backend")},
    "shape": ("shape", "shape"),
    "ndim": ("dimensions", "whole"),
    "batch": ("batch", "whole"),
    **{name: (name, "text") for name in ("transform", "direction", "precision", "layout")},
    **{name: (name, "text") for name in ("placement", "params", "status")},
    "time_s": ("time", "seconds"),
    "time_lo_s": ("95% low", "seconds"),
    "time_hi_s": ("95% high", "seconds"),
    "time_p99_s": ("p99", "seconds"),
    "total_s": ("total", "seconds"),
    "gflops": ("GFLOP/s", "figure"),
    "gbps": ("GB/s", "figure"),
    "copy_pct": ("% of copy", "whole"),
    "energy_j": ("energy (J)", "figure"),
    "power_w": ("power (W)", "whole"),
    "clock_mhz": ("clock (MHz)", "whole"),
    "threads": ("threads", "whole"),
    "error": ("error", "exponent"),
    **{name: (name, "text") for name in ("timer", "host", "notes", "message")},
}
_SHOWN_IF_CONSTANT = ("backend", "status", "notes", "message")
_DEVICE_FACTS = {
    "kind": "type",
    "vendor": "vendor",
    "platform": "platform",
    "driver": "driver",
    "opencl_version": "OpenCL",
    "compute_units": "compute units",
    "clock_mhz": "clock (MHz)",
    "host": "host",
    "rank": "MPI rank",
}


class _Picture(NamedTuple):
    description: str
    address: str  # a data URL


def summary_page(summary: Summary) -> str:
    return _page("one_page.html", summary, title=summary.scope)


def report_page(summary: Summary, cases: Sequence[Row], infos: Mapping[str, RunInfo]) -> str:
    constants, table = _table(cases)
    return _page(
        "report.html",
        summary,
        title=listed((row.run for row in cases), 4),
        findings=findings(cases),
        pictures=list(_pictures(cases)),
        constants=constants,
        table=table,
        runs=_runs(cases, infos),
        version=__version__,
    )


def _page(template: str, summary: Summary, **values: object) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("page"))
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    return pages.get_template(template).render(
        heading=TITLE,
        summary=summary,
        type_size=typeset(summary).size,
        overview=summary.plot and _address(summary.plot.picture(), "svg"),
        **values,
    )


def _address(figure: Figure, form: str) -> str:
    media = "svg+xml" if form == "svg" else form
    return f"data:image/{media};base64,{base64.b64encode(render(figure, form)).decode()}"


def _pictures(cases: Sequence[Row]) -> Iterator[_Picture]:
    for benchmark, own in grouped(cases, attrgetter("benchmark")).items():
        plots = [(kind, "time") for kind in _PLOTS.get(benchmark, _PLOTS_OTHERWISE)]
        plots[1:1] = [("throughput", "total")]
        devices = min(len({(row.run, row.device) for row in own}), Request.most_panels)
        for at, (kind, metric) in enumerate(plots):
            panels = (_PANELS_IF_CROWDED if len(cases) > _CROWDED else _PANELS)[at > 0]
            try:
                figure = draw(own, kind, Request(metric, most_panels=max(panels, devices)))
            except InputError:  # these results hold nothing for that kind of plot
                continue
            address = _address(figure, "png" if len(own) > MOST_VECTOR_MARKS else "svg")
            yield _Picture(figure.get_suptitle().replace("\n", ": ", 1), address)


def _table(cases: Sequence[Row]) -> tuple[dict[str, str], dict[str, Any]]:
    """What all cases share, and the other columns. Each distinct text is stored once."""
    constants, columns = {}, []
    for name, (title, kind) in _COLUMNS.items():
        values = [_plain(getattr(row, name)) for row in cases]
        distinct = list(dict.fromkeys(values))
        column: dict[str, Any] = {"title": title, "kind": kind, "values": values}
        if distinct in ([None], [""]):
            continue
        if kind == "text" and len(distinct) == 1 and name not in _SHOWN_IF_CONSTANT:
            constants[title] = str(distinct[0])
            continue
        if kind in ("text", "shape"):
            codes = {text: code for code, text in enumerate(distinct)}
            column.update(texts=distinct, values=[codes[text] for text in values])
        columns.append(column)
    return constants, {"count": len(cases), "columns": columns, "shared": list(constants.values())}


def _plain(value: object) -> object:
    if isinstance(value, float):
        return float(f"{value:.5g}") if math.isfinite(value) else None
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return value[:_LONGEST_TEXT] + "…"
    return value


def _runs(cases: Sequence[Row], infos: Mapping[str, RunInfo]) -> list[dict[str, Any]]:
    runs = []
    for name, own in grouped(cases, attrgetter("run")).items():
        info = infos.get(name, {})
        options = info.get("options", {})
        facts = {"date": info.get("date"), "method version": info.get("method")}
        facts |= {**info.get("versions", {}), "options": options and json.dumps(options)}
        known = info.get("devices", {})
        devices = {row.device: _device(known.get(row.device, {})) for row in own}
        runs.append(
            {"name": name, "facts": {k: v for k, v in facts.items() if v}, "devices": devices}
        )
    return runs


def _device(info: Mapping[str, Any]) -> dict[str, Any]:
    facts = {t: info[key] for key, t in _DEVICE_FACTS.items() if info.get(key) not in (None, "")}
    facts |= machine_state(info)
    memory = info.get("global_memory")
    return facts | ({"memory": format_bytes(memory)} if memory else {})
