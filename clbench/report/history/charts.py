"""A history as charts: each backend's trend over the runs, and each case's own figures."""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np

from clbench.analysis import traits
from clbench.analysis.history.changes import Track
from clbench.analysis.history.segments import Array, median
from clbench.analysis.metrics import METRICS
from clbench.report.history.wording import Wording
from clbench.report.names import Series
from clbench.report.plots.chart import Axis, Chart, Curve, Panel, Point, Scale
from clbench.report.plots.panels import fitted
from clbench.report.text.words import counted, listed
from clbench.results.frame.row import Row, grouped
from clbench.results.record import FAILURES

_MOST_LABELS = 20  # that fit side by side in a narrow panel
_MOST_PANELS = 48  # of single cases
_MOST_POINTS = 30_000  # in them, so that the page opens in seconds


def trends(wording: Wording) -> Chart:
    """A panel for each benchmark on each machine."""
    found, axis, panels = wording.found, _time_axis(wording), []
    scale = Scale(f"{found.metric}, relative to its first level", "x", log=True)
    groups = grouped(found.tracks, attrgetter("line.machine", "line.benchmark"))
    for tracks in groups.values():
        curves = [curve for track in tracks for curve in _trend(wording, track)]
        row = wording.placed(tracks[0], tracks[0].line.cases[0])
        title = f"{row.benchmark} on {wording.names.origin(row)}" * (len(groups) > 1)
        panels.append(Panel(axis, scale, curves, title, _events(wording, tracks)))
    remark = "A point is the mean of a backend's cases in one run, without outliers."
    return Chart("Each backend over time", "", fitted(panels, False), [remark])


def _trend(wording: Wording, track: Track) -> Iterator[Curve]:
    line, fit = track.line, track.fit
    rows = [wording.placed(track, row) for row in line.cases]
    series = _series(wording, track, rows)
    # Each step moves the mean by its cases' share, and the median of the rest is the run's noise.
    there = np.isfinite(fit.logs).sum(1).clip(1)
    moves = np.zeros(len(there))
    for step in fit.steps:
        moves[step.at] += step.sizes.sum() / max(there[step.at], len(step.cases))
    levels = np.cumsum(moves)
    values = levels + median(fit.logs - fit.levels, axis=1)
    kind = ("benchmark", "operation", "backend", "params", "layout", "device")
    whole = Row(status="ok")._replace(**{name: getattr(rows[0], name) for name in kind})
    points = []
    for at, run in enumerate(track.runs):
        if cases := line.runs.get(run):
            statuses = [row.status for row in cases.values()]
            failed = sum(status in FAILURES for status in statuses)
            said = f"{wording.when(run)}, {counted(len(cases), 'case')}"
            said += f", {failed} failed" * bool(failed)
            row = whole._replace(run=wording.found.runs[run].name, message=said)
            points += [Point(row, series, math.exp(values[at]), x=run)] * ("ok" in statuses)
            points += [Point(row._replace(status="error"), series, math.nan, x=run)] * bool(failed)
    return _with_levels(series, points, dict(zip(track.runs, np.exp(levels), strict=True)))


def _series(wording: Wording, track: Track, rows: Sequence[Row]) -> Series:
    names = wording.names
    if len(alike := {names.series(row) for row in rows}) == 1:
        return alike.pop()
    look = names.of(names.entrant(rows[0]))
    converted = rows[0].solver != rows[0].library
    return look._replace(label=look.label + ", converted" * converted, fill=int(converted))


def _with_levels(series: Series, points: list[Point], levels: dict[int, float]) -> Iterator[Curve]:
    """The points, over a line that steps just before the first run at a new level."""
    runs = [point for point in points if point.y > 0]
    ends: list[Point] = []
    for point in runs:
        if not ends or ends[-1].y != levels[int(point.x)]:
            ends += [one._replace(x=point.x - 0.5) for one in ends[-1:]]
            ends.append(point._replace(x=point.x - 0.5, y=levels[int(point.x)]))
    ends += [ends[-1]._replace(x=point.x + 0.5) for point in runs[-1:]]
    yield from (Curve(series, ends, "guide"),) * bool(ends)
    yield from (Curve(series, points, "marks"),) * bool(points)


def _events(wording: Wording, tracks: Sequence[Track]) -> list[tuple[float, str]]:
    """A line before each run with a change. Where labels would collide, the largest has one."""
    own = (one for one in wording.found.changes if any(one.track is track for track in tracks))
    by_run = grouped(own, attrgetter("first"))
    labels: dict[int, str] = {}
    for run in sorted(by_run, key=lambda run: -sum(abs(c.step.sizes.sum()) for c in by_run[run])):
        if all(abs(run - other) * _MOST_LABELS >= len(wording.found.runs) for other in labels):
            causes = listed(one.cause for one in by_run[run] if one.differences)
            labels[run] = wording.commit(run) + f", new {causes}" * bool(causes)
    return [(run - 0.5, labels.get(run, "")) for run in by_run]


def single_cases(wording: Wording) -> Chart:
    """A panel for each problem, from the one that changed most."""
    found, axis = wording.found, _time_axis(wording)
    every = [
        (t, at, wording.placed(t, r)) for t in found.tracks for at, r in enumerate(t.line.cases)
    ]
    rows = [row for _, _, row in every]
    where: list[traits.Trait] = [attrgetter("benchmark"), wording.names.origin]
    words = [traits.namer(rows), *(trait for trait in where if len(set(map(trait, rows))) > 1)]
    problems = sorted(
        grouped(every, lambda case: ", ".join(word(case[2]) for word in words)).items(),
        key=lambda item: -sum(_moved(track, at) for track, at, _ in item[1]),
    )
    scale = Scale(found.metric, "J" if found.metric == "energy" else "s", log=True)
    panels: list[Panel] = []
    room = _MOST_POINTS
    for heading, cases in problems[:_MOST_PANELS]:
        if room > 0:
            curves = [curve for track, at, _ in cases for curve in _case(wording, track, at)]
            panels.append(Panel(axis, scale, curves, heading))
            room -= len(panels[-1].points)
    remarks = [f"{METRICS[found.metric].plural.capitalize()} are per transform."]
    remarks += ["Those that changed most come first."] * bool(found.changes)
    if len(panels) < len(problems):
        remarks.append(
            f"This shows {len(panels)} of {len(problems):,}: choose others with --where."
        )
    return Chart("Each case over time", "", fitted(panels, False), remarks)


def _moved(track: Track, case: int) -> float:
    """To a tenth, so that cases which moved together stay in their order."""
    return round(float(np.nansum(np.abs(np.diff(track.fit.levels[:, case])))), 1)


def _case(wording: Wording, track: Track, case: int) -> Iterator[Curve]:
    line = track.line
    series = wording.names.series(wording.placed(track, line.cases[case]))
    values: Array = np.exp(track.fit.logs[:, case])
    points = []
    for run, value in zip(track.runs, values, strict=True):
        if row := line.runs.get(run, {}).get(case):
            said = ": ".join(filter(None, (wording.when(run), row.message)))
            points.append(
                Point(row._replace(device=line.machine, message=said), series, value, x=run)
            )
    levels = np.exp(track.fit.levels[:, case])
    return _with_levels(series, points, dict(zip(track.runs, levels, strict=True)))


def _time_axis(wording: Wording) -> Axis:
    """Runs are evenly spaced, so that a pause hides none."""
    runs = wording.found.runs
    times = [run.time for run in runs if run.time]
    labels, label = list(map(wording.commit, range(len(runs)))), "run"
    if len(times) == len(runs) and len(set(times)) > 1:
        days = (times[-1] - times[0]).days
        form = "%Y-%m-%d" if days > 300 else "%b %d" if days > 1 else "%b %d, %H:%M"
        labels, label = [f"{time:{form}}" for time in times], "runs, by their date in UTC"
    ticks: dict[str, float] = {}
    for at, text in enumerate(labels):
        ticks.setdefault(text, at)
    margin = 0.5 + 0.01 * len(runs)
    return Axis(label, -margin, len(runs) - 1 + margin, False, ticks, True)
