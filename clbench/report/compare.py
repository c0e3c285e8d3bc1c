"""`compare`: speed-ups with their intervals and verdicts, and the gate."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from clbench.analysis.comparison import compared
from clbench.analysis.gate import parse_threshold
from clbench.analysis.metrics import METRICS
from clbench.analysis.speedups import Speedup, flags
from clbench.base.errors import InputError
from clbench.report.export import TABLES, table_bytes
from clbench.report.output import Output, check_output, write
from clbench.report.text import latex
from clbench.report.text.comment import comment
from clbench.report.text.comparison import Wording
from clbench.report.text.words import one_line
from clbench.results.frame.columns import CASE_COLUMNS
from clbench.results.frame.row import NOTE_SEPARATOR
from clbench.results.frame.where import Where
from clbench.results.load import Source, load_some, results_of

_FORMATS = sorted(TABLES, key=lambda suffix: suffix != ".md")


class Comparison:
    """What `compare` found. Print it for the text of `clbench compare`."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self.gate_failures = tuple(wording.failures)
        self.passed = not self.gate_failures

    @cached_property
    def cases(self) -> pd.DataFrame:
        """A row for each case that both sides measured. A `speedup` above 1 beats the baseline."""
        found = self._wording.found.cases
        frame = self._frame(found, CASE_COLUMNS).astype({"batch": "Int64"})
        return frame.assign(
            flags=[NOTE_SEPARATOR.join(flags(one.match)) for one in found],
            baseline_backend=[one.match.both[0].backend for one in found],
            baseline_device=[one.match.both[0].device for one in found],
        )

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row for each geometric mean."""
        found = self._wording.found.means
        frame = self._frame(found, ("benchmark", "backend"))
        return frame.assign(
            backend=[one.match.backend for one in found],
            cases=[len(one.matches) for one in found],
            baseline_device=[one.match.both[0].device for one in found],
        )

    def _frame(self, found: Sequence[Speedup], columns: Sequence[str]) -> pd.DataFrame:
        columns = (*columns, "run", "device")
        rows = [
            (
                *(getattr(one.match.case, name) for name in columns),
                *(one.match.side, self._wording.found.baseline, one.difference.speedup),
                *(*one.difference.interval(), one.verdict, one.rounds),
            )
            for one in found
        ]
        outcome = ("side", "baseline", "speedup", "speedup_lo", "speedup_hi", "verdict", "rounds")
        return pd.DataFrame(rows, columns=[*columns, *outcome])

    def __repr__(self) -> str:
        return self._wording.text()


def compare(
    *sources: Source,
    by: str | None = None,
    baseline: str | None = None,
    metric: str = "time",
    where: Where = None,
    fail_if_slower: str | float | None = None,
    output: Output | None = None,
    format: str | None = None,
) -> Comparison:
    """Compare each run with the first, or, with `by`, backends, layouts or devices.

    `fail_if_slower` is `"10%"` or `0.1`, and sets `Comparison.passed`. `metric="total"` counts
    upload and download too, and `metric="energy"` compares joules. `output` is a file for
    `Comparison.cases`, as in `export`, but Markdown is a comment for a pull request.
    """
    threshold = None if fail_if_slower is None else parse_threshold(fail_if_slower)
    if format and output is None:
        raise InputError("--format is that of the output: add -o FILE, or -o -")
    suffix = "" if output is None else check_output(output, _FORMATS, sources, format)
    # Each source on its own, or one with no case would drop out of the gate unseen.
    results = results_of([load_some([source]) for source in sources], where)
    wording = Wording(compared(results, by, baseline, metric, threshold))
    if not (wording.found.cases or wording.failures):
        reasons = one_line(". ".join(wording.left_out()))[:500]
        raise InputError(f"no case has {METRICS[metric].one} on both sides. {reasons}")
    comparison = Comparison(wording)
    if output is not None:
        content: str | bytes
        if suffix == ".tex":
            table = wording.table(
                [*wording.found.cases, *wording.found.means], wording.name_speedup, True
            )
            content = latex.table_text(table)
        else:
            content = comment(wording) if suffix == ".md" else table_bytes(comparison.cases, suffix)
        write(output, content)
    return comparison
