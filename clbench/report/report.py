"""`write_report`: the full HTML report, or its summary alone."""

from pathlib import Path

from clbench.base.errors import InputError
from clbench.base.terminal import STANDARD_STREAM
from clbench.report.output import Output, check_output, write, write_beside
from clbench.report.page.html import report_page, summary_page
from clbench.report.plots.draw import render
from clbench.report.summary import summarize
from clbench.report.summary_formats import as_markdown, as_sheet
from clbench.report.summary_page import Summary
from clbench.results.frame.columns import rows, run_infos
from clbench.results.frame.where import Where, select
from clbench.results.load import Source, load_some

_HTML = (".html", ".htm")
_SUMMARY_ONLY = (".md", ".pdf")


def write_report(
    *sources: Source,
    output: Output,
    where: Where = None,
    summary: bool = False,
    format: str | None = None,
) -> None:
    """Write a summary, findings, plots, a table, the devices and the method to one HTML file.

    With `summary`, write the summary alone: one page of HTML, PDF or Markdown. Markdown's plot
    goes beside it, so `choice.md` comes with `choice-plot.png`. `format` is as in `export`.
    """
    if not summary and (f".{format}" if format else Path(output).suffix).lower() in _SUMMARY_ONLY:
        raise InputError("the full report is HTML only: write HTML, or add --summary")
    suffix = check_output(output, _SUMMARY_ONLY + _HTML if summary else _HTML, sources, format)
    whole = load_some(sources, None)
    frame = select(whole, where)
    cases = rows(frame)
    page = summarize(cases, run_infos(frame), rows(whole))
    if suffix == ".pdf":
        write(output, render(as_sheet(page), "pdf"))
    elif suffix == ".md":
        text = as_markdown(page, _write_plot(page, output))
        write(output, text.encode(errors="replace"))
    else:
        text = summary_page(page) if summary else report_page(page, cases, run_infos(frame))
        write(output, text.encode(errors="replace"))


def _write_plot(summary: Summary, text: Output) -> str | None:
    """Returns its name. It is a file of its own, since GitHub shows no embedded picture."""
    if not summary.plot or text == STANDARD_STREAM:
        return None
    return write_beside(text, "-plot", ".png", render(summary.plot.picture(), "png"))
