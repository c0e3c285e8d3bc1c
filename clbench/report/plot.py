"""`plot`: picks the kind, draws it and saves it."""

from matplotlib.figure import Figure

from clbench.analysis.comparison import comparable
from clbench.base.errors import InputError
from clbench.report.names import Names
from clbench.report.output import PICTURES, Output, check_output, write
from clbench.report.plots import KINDS, UNITS, Request
from clbench.report.plots.drawing.figure import figure_of, render
from clbench.report.plots.kinds import DESCRIBE
from clbench.results.frame.where import Where
from clbench.results.load import Results, Source, results_of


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
    results, request = results_of(sources, where), Request(metric, unit, by, baseline)
    kind = kind or _usual_kind(results, request)
    _check(kind, request)
    figure = figure_of(DESCRIBE[kind](comparable(results, metric), Names(results.cases), request))
    if output is not None:
        write(output, render(figure, suffix[1:]))
    return figure


def _usual_kind(results: Results, request: Request) -> str:
    working_sets = [run.get("options", {}).get("working_set") for run in results.infos.values()]
    if request.by or request.baseline:
        return "speedup"
    if request.metric == "energy":
        return "energy"
    if working_sets and all(isinstance(one, list) for one in working_sets):
        return "working-set"
    transfers = all(row.benchmark == "transfer" for row in results.cases)
    return "transfer" if transfers and not request.unit else "throughput"


def _check(kind: str, request: Request) -> None:
    if kind not in KINDS:
        raise InputError(f"unknown kind of plot {kind!r}: choose from {', '.join(KINDS)}")
    if request.unit not in (None, *UNITS):
        raise InputError(f"unknown unit {request.unit!r}: choose from {', '.join(UNITS)}")
    for option, value in request._asdict().items():
        useful = kind in ("speedup", "energy") if value == "energy" else option in KINDS[kind]
        if value != Request._field_defaults[option] and not useful:
            raise InputError(f"a {kind} plot has no use for --{option} {value}: leave it out")
