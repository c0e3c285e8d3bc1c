"""`history`: the lasting changes in many runs, and the gate on the newest."""

from functools import cached_property
from urllib.parse import quote

import pandas as pd

from clbench.analysis import traits
from clbench.analysis.gate import parse_threshold
from clbench.analysis.history.changes import Change, Traced, traced
from clbench.analysis.history.newest import baseline_run, gate_of, newest
from clbench.base.errors import InputError
from clbench.base.terminal import STANDARD_STREAM
from clbench.report.history.charts import single_cases, trends
from clbench.report.history.story import TITLE, Story, as_markdown, as_text, gate_failures, story_of
from clbench.report.history.wording import Wording
from clbench.report.output import PICTURES, Output, check_output, write, write_beside
from clbench.results.frame.columns import run_infos
from clbench.results.frame.row import NOTE_SEPARATOR
from clbench.results.frame.where import Where
from clbench.results.load import Source, load_some, results_of

_FORMATS = (".md", ".html", ".htm", *PICTURES)
_COLUMNS = {
    **dict.fromkeys(("commit", "date", "run", "previous_commit", "previous_run"), "str"),
    **dict.fromkeys(("device", "benchmark", "backend"), "str"),
    "slowdown": "float64",
    "cases": "int64",
    **dict.fromkeys(("touched", "cause", "differences", "undone_in"), "str"),
}


class History:
    """What `history` found. Print it for the text of `clbench history`."""

    def __init__(self, found: Traced, story: Story, failures: list[str]) -> None:
        self._found, self._story = found, story
        self.gate_failures = tuple(failures)
        self.passed = not failures

    @cached_property
    def changes(self) -> pd.DataFrame:
        """A row for each lasting change of a backend, the oldest first."""
        rows = list(map(self._row, self._found.changes))
        return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)

    def _row(self, change: Change) -> tuple[object, ...]:
        line, runs = change.track.line, self._found.runs
        first, before = line.row_in(change.first), runs[change.before]
        undone = None if change.undone is None else runs[change.undone]
        return (
            *(first.commit, first.date, first.run, before.commit, before.name),
            *(first.device, line.benchmark, line.backend, change.slowdown, len(change.cases)),
            NOTE_SEPARATOR.join(map(traits.namer(line.cases), change.cases)),
            change.cause,
            NOTE_SEPARATOR.join(map(str, change.differences)),
            undone.commit or undone.name if undone else "",
        )

    def __repr__(self) -> str:
        return as_text(self._story)


def history(
    *sources: Source,
    where: Where = None,
    metric: str = "time",
    fail_if_slower: str | float | None = None,
    baseline: str | None = None,
    output: Output | None = None,
    format: str | None = None,
) -> History:
    """Order runs by their date, and find the first commit of each lasting change of speed.

    `fail_if_slower` is `"10%"` or `0.1`, and sets `History.passed`. It accepts what was lost up to
    `baseline`, a commit or a run. `metric` is as in `compare`. `output` is Markdown, an HTML page
    or a picture, and `format` is as in `export`.
    """
    threshold = None if fail_if_slower is None else parse_threshold(fail_if_slower)
    if format and output is None:
        raise InputError("--format is that of the output: add -o FILE, or -o -")
    if baseline is not None and threshold is None:
        raise InputError("--baseline is that of the gate: add --fail-if-slower 10%")
    suffix = "" if output is None else check_output(output, _FORMATS, sources, format)
    whole = load_some(sources)
    empty = run_infos(whole, empty=True)
    found = traced(results_of([whole], where), metric)
    start = baseline_run(found.runs, baseline)
    now = newest(found, start)
    gate = None if threshold is None else gate_of(found, now, threshold, start, empty)
    wording = Wording(found, now, list(empty))
    story = story_of(wording, gate)
    if output is not None:
        write(output, _content(wording, story, output, suffix))
    return History(found, story, gate_failures(wording, gate) if gate else [])


def _content(wording: Wording, story: Story, output: Output, suffix: str) -> str | bytes:
    if suffix == ".md" and output == STANDARD_STREAM:
        return as_markdown(story, None)

    # These load Matplotlib, which takes longer than a short history does.
    from clbench.report.page.html import history_page
    from clbench.report.plots.drawing.figure import figure_of, render

    chart = trends(wording)
    if suffix in PICTURES:
        reason, remarks = story.reason[0].upper() + story.reason[1:], [story.scope, *chart.remarks]
        titled = chart._replace(title=story.headline, subtitle=reason, remarks=remarks)
        return render(figure_of(titled), suffix[1:])
    if suffix == ".md":
        name = write_beside(output, "-plot", ".png", render(figure_of(chart), "png"))
        return as_markdown(story, quote(name, errors="surrogateescape"))
    charts = {"trends": chart, "cases": single_cases(wording)}
    return history_page(TITLE, story, charts, wording.names)
