"""`write_report`: the full HTML report, or its summary alone."""

from pathlib import Path
from urllib.parse import quote

from clbench.base.errors import InputError
from clbench.base.terminal import STANDARD_STREAM
from clbench.report.names import Names
from clbench.report.output import Output, check_output, write, write_beside
from clbench.report.page.html import report_page, summary_page
from clbench.report.plots.drawing.figure import render
from clbench.report.plots.drawing.summary import as_picture, as_sheet
from clbench.report.summary import as_markdown, summarize
from clbench.results.frame.where import Where
from clbench.results.load import Source, results_of

_HTML = (".html", ".htm")
_SUMMARY_ONLY = (".md", ".pdf")


def write_report(
    *sources: Source,
    output: Output,
    where: Where = None,
    summary: bool = False,
    format: str | None = None,
    link_rate: str | None = None,
) -> None:
    """Write the answer, charts to explore, a table, the devices and the method to one HTML file.

    With `summary`, write the answer alone: one page of HTML, PDF or Markdown. Markdown's picture
    goes beside it, so `choice.md` comes with `choice-plot.png`. `format` is as in `export`.
    With a `link_rate` such as `"12.5GB/s"`, distributed transforms get estimates for more ranks.
    """
    if not summary and (f".{format}" if format else Path(output).suffix).lower() in _SUMMARY_ONLY:
        raise InputError("the full report is HTML only: write HTML, or add --summary")
    suffix = check_output(output, _SUMMARY_ONLY + _HTML if summary else _HTML, sources, format)
    results = results_of(sources, where)
    names = Names(results.cases)
    if link_rate and (summary or not any(row.ranks for row in results.cases)):
        raise InputError("--link-rate is for the full report of `fft --distributed`: leave it out")
    if suffix in _HTML:
        text = summary_page(results, names) if summary else report_page(results, names, link_rate)
        write(output, text)
        return
    page, picture = summarize(results, names), None
    if suffix == ".md" and page.chart and output != STANDARD_STREAM:
        # It is a file of its own, since GitHub shows no embedded picture.
        name = write_beside(output, "-plot", ".png", render(as_picture(page, curves=True), "png"))
        picture = quote(name, errors="surrogateescape")
    write(output, as_markdown(page, picture) if suffix == ".md" else render(as_sheet(page), "pdf"))
