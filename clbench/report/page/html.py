"""The report and its summary as HTML that needs no network. `report.js` draws the charts."""

import contextlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path

import jinja2

from clbench._version import __version__
from clbench.analysis.differences import device_facts
from clbench.analysis.transfers import PROBES, with_totals
from clbench.base.errors import InputError
from clbench.base.units import format_bytes
from clbench.report.history.story import Story
from clbench.report.names import NAMED_BY_OPERATION, Names, ink
from clbench.report.plots import Request
from clbench.report.plots.chart import Chart, Curve, Panel
from clbench.report.plots.kinds import DESCRIBE
from clbench.report.scaling import scaling_tables
from clbench.report.summary import TITLE, Summary, summarize
from clbench.report.table import TITLES
from clbench.report.text.words import figure, listed, one_line
from clbench.results.frame.columns import RunInfo, device_info
from clbench.results.frame.row import Row, grouped, known
from clbench.results.load import Results

_FOLDER = Path(__file__).parent
_MAP_ROWS = 18
_LONGEST_TEXT = 300
# What the page's reader can switch between.
_METRICS = {
    "throughput": ("throughput", Request()),
    "bandwidth": ("throughput", Request(unit="gbps")),
    "time": ("time", Request()),
    "throughput with transfers": ("throughput", Request("total")),
    "time with transfers": ("time", Request("total")),
    **{kind: (kind, Request()) for kind in ("energy", "speedup", "accuracy", "roofline")},
    **{kind: (kind, Request()) for kind in ("phases", "kernels", "transfer")},
}
# These stand below it, each in its own place.
_PICTURES = ("strong-scaling", "weak-scaling", "layouts", "copy", "breakdown")
# The columns of the page's table, and how it writes each.
_COLUMNS = {
    **dict.fromkeys(("run", "device", "benchmark", "operation", "backend"), "text"),
    "shape": "shape",
    "ndim": "text",
    "batch": "whole",
    **dict.fromkeys(("transform", "direction", "precision", "layout", "placement"), "text"),
    **dict.fromkeys(("params", "status"), "text"),
    "ranks": "whole",
    **dict.fromkeys(("time_s", "time_lo_s", "time_hi_s", "time_p99_s", "total_s"), "s"),
    **dict.fromkeys(("gflops", "gbps"), "figure"),
    "copy_pct": "whole",
    "samples_per_s": "prefixed",
    "energy_j": "J",
    **dict.fromkeys(("power_w", "clock_mhz", "threads"), "whole"),
    **dict.fromkeys(("error", "max_error"), "figure"),
    **dict.fromkeys(("timer", "host", "notes", "message"), "text"),
}


def summary_page(results: Results, names: Names) -> str:
    summary = summarize(results, names)
    charts = {"throughput": summary.chart} if summary.chart else {}
    drawn = [p.case for chart in charts.values() for panel in chart.panels for p in panel.points]
    return _page(summary, summary.scope, _data(drawn, names, charts), full=False)


def report_page(results: Results, names: Names, link_rate: str | None = None) -> str:
    charts = dict(_charts(results, names, link_rate))
    return _page(
        summarize(results, names, _MAP_ROWS),
        listed((row.run for row in results.cases), 4),
        _data(results.cases, names, charts),
        full=True,
        pictures=[name for name in _PICTURES if name in charts],
        scaling=scaling_tables(results.cases, link_rate),
        runs=list(_runs(results.cases, results.infos)),
    )


def history_page(heading: str, story: Story, charts: Mapping[str, Chart], names: Names) -> str:
    drawn = [p.case for chart in charts.values() for panel in chart.panels for p in panel.points]
    data = _data(drawn, names, charts)
    return _page(story, story.headline, data, "history.html", heading=heading, full=False)


def _page(
    summary: Summary | Story, title: str, data: object, file: str = "report.html", **values: object
) -> str:
    loader = jinja2.FileSystemLoader(_FOLDER)
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    plotly = (_FOLDER / "plotly" / "plotly-basic.min.js").read_text("utf-8")
    values = {"heading": TITLE, "version": __version__, "plotly": plotly, "ink": ink} | values
    return pages.get_template(file).render(values, summary=summary, title=title, data=data)


def _charts(results: Results, names: Names, link_rate: str | None) -> Iterator[tuple[str, Chart]]:
    every = [row for row, _ in with_totals(results.cases, results.infos)]
    solved = [row for row in every if row.benchmark not in PROBES] or every
    useless = set() if any(row.total_s > row.time_s for row in solved) else {"total"}
    useless |= set() if any(row.benchmark == "fft" for row in solved) else {"gbps"}
    for name, (kind, request) in (
        _METRICS | {k: (k, Request(link_rate=link_rate)) for k in _PICTURES}
    ).items():
        if useless.isdisjoint(request):
            with contextlib.suppress(InputError):  # these results hold nothing for that kind
                yield name, DESCRIBE[kind](every if kind == "transfer" else solved, names, request)


def _data(cases: Sequence[Row], names: Names, charts: Mapping[str, Chart]) -> dict[str, object]:
    """The page's table, by columns, and its charts, whose points name their rows in that table."""

    def key(row: Row) -> tuple[object, ...]:
        return row.run, row.device, row.backend, row.params, row.problem()

    def curve(one: Curve) -> dict[str, object]:
        fields = {f: [_plain(getattr(p, f)) for p in one.points] for f in ("x", "y", "lo", "hi")}
        extras = {f: [getattr(point, f) for point in one.points] for f in ("mark", "text")}
        fields |= {name: values for name, values in extras.items() if any(values)}
        rows = [numbers[key(point.case)] for point in one.points]
        return {**one.series._asdict(), "form": one.form, "rows": rows, **fields}

    def panel(one: Panel) -> dict[str, object]:
        curves = list(map(curve, one.curves))
        return {**one._asdict(), "x": one.x._asdict(), "y": one.y._asdict(), "curves": curves}

    numbers = {key(row): at for at, row in enumerate(cases)}
    columns = {name: [getattr(row, name) for row in cases] for name in _COLUMNS}
    columns["device"] = list(map(names.origin, cases))
    # A baseline stands for the same problem in any layout, and for any operation that is a series.
    rivals = (r.shape if r.benchmark in NAMED_BY_OPERATION else r.problem(True) for r in cases)
    return {
        "columns": [_column(name, values) for name, values in columns.items()],
        "series": _coded([names.series(row).label for row in cases]),
        "problems": _coded(list(rivals))["values"],
        "charts": {
            name: {**chart._asdict(), "panels": list(map(panel, chart.panels))}
            for name, chart in charts.items()
        },
    }


def _column(name: str, values: Sequence[object]) -> dict[str, object]:
    title, kind = TITLES.get(name, name), _COLUMNS[name]
    if kind in ("text", "shape"):
        texts = [one_line(str(value))[:_LONGEST_TEXT] for value in values]
        return {"name": name, "title": title, "kind": kind, **_coded(texts)}
    return {"name": name, "title": title, "kind": kind, "values": list(map(_plain, values))}


def _coded(values: Sequence[object]) -> dict[str, object]:
    """Each distinct value is stored once."""
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return {"texts": list(codes), "values": [codes[value] for value in values]}


def _plain(value: object) -> object:
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value


def _runs(cases: Sequence[Row], infos: Mapping[str, RunInfo]) -> Iterator[dict[str, object]]:
    for name, own in grouped(cases, attrgetter("run")).items():
        info = infos.get(name, {})
        facts = {"date": own[0].date, "commit": own[0].commit, "method version": info.get("method")}
        facts |= info.get("versions", {})
        facts["options"] = info.get("options") and json.dumps(info["options"])
        devices = grouped(own, attrgetter("device")).items()
        yield {
            "name": name,
            "facts": {title: fact for title, fact in facts.items() if fact},
            "devices": {label: _device(rows, infos) for label, rows in devices},
        }


def _device(cases: Sequence[Row], infos: Mapping[str, RunInfo]) -> dict[str, object]:
    first, info = cases[0], device_info(cases[0], infos)
    peaks = {row.precision: row.peak_gflops for row in cases if known(row.peak_gflops)}
    facts = {
        "type": first.device_kind,
        "vendor": info.get("vendor"),
        "host": first.host,
        "MPI rank": "" if first.rank is None else str(first.rank),
        "memory": info.get("global_memory") and format_bytes(info["global_memory"]),
        "copy bandwidth": known(first.copy_gbps) and f"{figure(first.copy_gbps)} GB/s",
        **{f"peak in {name}": f"{figure(peak)} GFLOP/s" for name, peak in peaks.items()},
    }
    return {title: fact for title, fact in facts.items() if fact} | device_facts(info)
