"""`plot`: picks the kind, draws it and saves it."""

from collections.abc import Collection, Sequence
from importlib import import_module

from matplotlib.figure import Figure

from clbench.analysis.speedups import check_metric
from clbench.base.errors import InputError
from clbench.report.output import PICTURES, Output, check_output, write
from clbench.report.plots import KINDS, UNITS, Request
from clbench.report.plots.draw import render
from clbench.results.frame.columns import Row, RunInfo, rows, run_infos
from clbench.results.frame.where import Where
from clbench.results.load import Source, load_some


def plot(
    *sources: Source,
    kind: str | None = None,
    where: Where = None,
    metric: str = "time",
    unit: str | None = None,
    by: str | None = None,
    baseline: str | None = None,
    output: Output | None = None,
) -> Figure:
    """Draw results, and save the picture to `output` (PNG, SVG or PDF) if that is given.

    `kind` is throughput, working-set, time, energy, speedup, roofline, phases, kernels, accuracy
    or transfer. `metric` (time, total or energy), `by` and `baseline` are as in `compare`, and the
    last two are for speedup. `unit` (gflops or gbps) is for throughput and working-set.
    """
    suffix = "" if output is None else check_output(output, PICTURES, sources)
    frame = load_some(sources, where)
    cases = rows(frame)
    if metric == "energy" and kind in (None, "energy") and not (by or baseline):
        kind, metric = "energy", Request.metric
    elif kind is None and not (by or baseline) and _sweep_working_sets(run_infos(frame).values()):
        kind = "working-set"
    elif kind is None:
        transfers = all(row.benchmark == "transfer" for row in cases) and not unit
        kind = "speedup" if by or baseline else "transfer" if transfers else "throughput"
    figure = draw(cases, kind, Request(metric, unit, by, baseline))
    if output is not None:
        write(output, render(figure, suffix[1:]))
    return figure


def _sweep_working_sets(runs: Collection[RunInfo]) -> bool:
    given = (run.get("options", {}).get("working_set") for run in runs)
    return bool(runs) and all(isinstance(one, list) for one in given)


def draw(cases: Sequence[Row], kind: str, request: Request) -> Figure:
    if kind not in KINDS:
        raise InputError(f"unknown kind of plot {kind!r}: choose from {', '.join(KINDS)}")
    if request.unit not in (None, *UNITS):
        raise InputError(f"unknown unit {request.unit!r}: choose from {', '.join(UNITS)}")
    module = import_module(f"{__package__}.{KINDS[kind]}")
    for option, value in vars(request).items():
        useful = option in (*module.OPTIONS, "most_panels")
        if option == "metric" and value == "energy":
            useful = kind == "speedup"
        if value != getattr(Request, option) and not useful:
            raise InputError(f"a {kind} plot has no use for --{option} {value}: leave it out")
    check_metric(cases, request.metric)
    figure: Figure = module.draw(cases, request)
    return figure
