"""The options of the commands that read result files. Each is a keyword of its function too."""

from typing import Any

from clbench.api.options.option import Options, Section
from clbench.api.options.values import choice
from clbench.report.plots import KINDS, UNITS

_CASES = Section(5, "the cases")
_VERDICT = Section(6, "the comparison")
_OUTPUT = Section(7, "the output")


def _output(suffixes: str, required: bool = True) -> Any:
    text, metavar = "a file, or - for standard output", f"OUT.{{{suffixes}}}"
    return _OUTPUT.value(str, None, metavar, text, flags=("-o",), required=required)


def _format(*formats: str, default: str = "") -> Any:
    text = f"for -o -, which has no suffix to tell it; default: {default or formats[0]}"
    return _OUTPUT.value(choice(formats), None, "|".join(formats), text)


def _link_rate() -> Any:
    text = "what each rank can send, like 12.5GB/s or 100Gbit/s: adds estimates for more ranks"
    return _OUTPUT.value(str, None, "RATE", text)


def where(section: Section) -> Any:
    return section.repeated(
        str,
        (),
        "COLUMN=VALUE",
        "keep only these cases, like precision=double, backend=builtin,vkfft, points>=2^20 or "
        "device~h100; may be repeated",
    )


class ReadingOptions(Options):
    files: tuple[str, ...] = _CASES.repeated(
        str,
        (),
        "FILE",
        "result files, exported tables, gearshifft CSV or pyvkfft-benchmark SQLite; "
        "- is standard input",
        nargs="+",
        positional=True,
    )
    where: tuple[str, ...] = where(_CASES)


class _MetricOptions(ReadingOptions):
    metric: str = _VERDICT.value(
        choice(("time", "total", "energy")),
        "time",
        "time|total|energy",
        "total includes upload and download, from --end-to-end; energy is from --sustain",
    )


class _SidesOptions(_MetricOptions):
    by: str | None = _VERDICT.value(
        choice(("run", "backend", "layout", "device")),
        None,
        "run|backend|layout|device",
        "what to compare",
    )
    baseline: str | None = _VERDICT.value(str, None, "NAME", "the one to compare the others with")


class ShowOptions(ReadingOptions):
    command = "show"

    kernels: bool = _OUTPUT.switch("also list each kernel's time, rate and share")


class ExportOptions(ReadingOptions):
    command = "export"

    output: str = _output("csv,parquet,md,json,tex")
    format: str | None = _format("csv", "md", "json", "tex")
    columns: str | None = _OUTPUT.value(
        str,
        None,
        "NAMES",
        "these columns in this order, like shape,backend,gflops; default: all, but few for .tex",
    )
    pivot: str | None = _OUTPUT.value(
        str, None, "COLUMN", "turn this column's values into columns, like backend"
    )


class PlotOptions(_SidesOptions):
    command = "plot"

    output: str = _output("png,svg,pdf")
    kind: str | None = _OUTPUT.value(
        choice(list(KINDS)),
        None,
        "KIND",
        f"{', '.join(KINDS)}; default: throughput, or transfer for transfers, working-set for a "
        "run with several, or scaling for several counts of ranks",
    )
    unit: str | None = _OUTPUT.value(
        choice(list(UNITS)),
        None,
        "|".join(UNITS),
        "of throughput; default: gflops for FFTs, else gbps",
    )
    link_rate: str | None = _link_rate()
    size: str | None = _OUTPUT.value(
        str, None, "WxH", "of the figure in print, like 3.4x2.4in or 8.6x6cm"
    )
    title: str | None = _OUTPUT.value(
        str, None, "TEXT", "in place of the heading, which --size leaves out"
    )
    style: str | None = _OUTPUT.value(str, None, "NAME|FILE", "a Matplotlib style, like grayscale")
    y_scale: str | None = _OUTPUT.value(
        choice(("log", "linear")), None, "log|linear", "default: what suits the values"
    )
    order: str = _OUTPUT.value(str, "", "NAMES", "the series that come first, like vkfft,builtin")
    rename: tuple[str, ...] = _OUTPUT.repeated(
        str,
        (),
        "OLD=NEW",
        "a library's, device's or series' name, like builtin=Ours; may be repeated",
    )


class ReportOptions(ReadingOptions):
    command = "report"

    output: str = _output("html,pdf,md")
    summary: bool = _OUTPUT.switch(
        "only the one page that says which device and library win; PDF and Markdown need it"
    )
    format: str | None = _format("md", "html", default="md with --summary, else html")
    link_rate: str | None = _link_rate()


class CompareOptions(_SidesOptions):
    command = "compare"

    fail_if_slower: str | None = _VERDICT.value(
        str,
        None,
        "PERCENT",
        "exit 1 on a significant slowdown above this, like 10%%, or on a case that broke; "
        "needs 3 rounds or more",
    )
    output: str | None = _output("md,csv,parquet,json,tex", required=False)
    format: str | None = _format("md", "csv", "json", "tex")


class HistoryOptions(_MetricOptions):
    command = "history"

    fail_if_slower: str | None = _VERDICT.value(
        str,
        None,
        "PERCENT",
        "exit 1 if the newest run is slower than an earlier level by more than this, like "
        "10%%, or has a case that broke; needs 4 runs or more",
    )
    baseline: str | None = _VERDICT.value(
        str, None, "COMMIT", "for the gate: accept what was lost up to this commit or run"
    )
    output: str | None = _output("md,html,png,svg,pdf", required=False)
    format: str | None = _format("md", "html", "svg")
