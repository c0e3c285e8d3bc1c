"""`compare`: speed-ups with their intervals and verdicts, and the gate."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from clbench.analysis import gate
from clbench.analysis.differences import differences
from clbench.analysis.matching import choose_baseline, match
from clbench.analysis.metrics import METRICS, has
from clbench.analysis.speedups import Speedup, check_metric, flags, speedups
from clbench.analysis.transfers import needs_no_copy, plus
from clbench.base.errors import InputError
from clbench.report.export import TABLES, table_bytes
from clbench.report.output import Output, check_output, write
from clbench.report.text.comment import comment
from clbench.report.text.comparison import Wording
from clbench.report.text.words import one_line
from clbench.results.frame import columns as frame_module
from clbench.results.frame.where import Where
from clbench.results.load import Source, load, load_some

_FORMATS = sorted(TABLES, key=lambda suffix: suffix != ".md")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What `compare` found. Print it for the text of `clbench compare`."""

    gate_failures: tuple[str, ...]
    _wording: Wording = field(kw_only=True)

    @property
    def passed(self) -> bool:
        """False if `fail_if_slower` was given and the gate tripped."""
        return not self.gate_failures

    @cached_property
    def cases(self) -> pd.DataFrame:
        """A row for each case that both sides measured. A `speedup` above 1 beats the baseline."""
        found = self._wording.cases
        frame = self._frame(found, frame_module.CASE_COLUMNS).astype({"batch": "Int64"})
        return frame.assign(
            flags=[frame_module.NOTE_SEPARATOR.join(flags(one.match)) for one in found],
            baseline_backend=[(one.match.baseline or one.match.case).backend for one in found],
        )

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row for each geometric mean."""
        found = self._wording.means
        frame = self._frame(found, ("benchmark", "backend"))
        backends = [one.match.backend for one in found]
        return frame.assign(backend=backends, cases=[len(one.matches) for one in found])

    def _frame(self, found: Sequence[Speedup], columns: Sequence[str]) -> pd.DataFrame:
        columns = (*columns, "run", "device")
        rows = [
            (
                *(getattr(one.match.case, name) for name in columns),
                *(one.match.side, self._wording.baseline, one.difference.speedup),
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
    threshold = None if fail_if_slower is None else gate.parse_threshold(fail_if_slower)
    suffix = "" if output is None else check_output(output, _FORMATS, sources, format)
    # Each source on its own, or one with no case would drop out of the gate unseen.
    frame = load(*(load_some([source], None) for source in sources), where=where)
    rows = frame_module.rows(frame)
    check_metric(rows, metric)
    infos = frame_module.run_infos(frame)
    if metric == "total":
        rows = [plus(r, 0) if not has(r, metric) and needs_no_copy(r, infos) else r for r in rows]
    by, baseline = choose_baseline(rows, by, baseline)
    matches = match(rows, by, baseline, metric, strict=threshold is not None)
    cases, means = speedups(matches, metric)
    changes = differences(matches, infos)
    wording = Wording(by, baseline, metric, threshold, matches, cases, means, changes)
    if threshold is not None:
        gate.check_rounds(cases)
    if not (cases or wording.failures):
        reasons = one_line(". ".join(wording.left_out()))[:500]
        raise InputError(f"no case has {METRICS[metric].one} on both sides. {reasons}")
    comparison = Comparison(tuple(wording.failures), _wording=wording)
    if output is not None:
        if suffix == ".md":
            write(output, comment(wording).encode(errors="replace"))
        else:
            write(output, table_bytes(comparison.cases, suffix))
    return comparison
