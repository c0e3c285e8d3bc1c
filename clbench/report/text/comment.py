"""A comparison as Markdown, for a comment on a pull request."""

import re
from collections.abc import Sequence

from clbench.analysis import gate
from clbench.analysis.metrics import METRICS
from clbench.analysis.speedups import Speedup, flags
from clbench.report.export import markdown_table, markdown_text
from clbench.report.text.comparison import Wording, figures
from clbench.report.text.words import counted
from clbench.results.frame.columns import BATCHED

# GitHub takes 65,536 characters, and makes links of mentions and of references to issues.
_MOST_CHARACTERS = 14_000  # in each of the four lists
_LINK = re.compile(r"(?<=[@#])(?=\w)")


def comment(wording: Wording) -> str:
    judged = [*wording.means, *wording.cases]
    tripped = set(map(id, wording.too_slow))
    worst = sorted(judged, key=lambda one: one.difference.mean)
    regressions = [one for one in worst if one.verdict == "slower" or id(one) in tripped]
    shown = set(map(id, regressions))
    rest = [one for one in judged if id(one) not in shown]
    broken = wording.breakages
    if wording.threshold is None:  # then a case that one side lacks is no fault
        both = [one for one in wording.matches if one.other]
        broken = list(gate.breakages(both, wording.metric, wording.name))
    blocks = [f"## {_verdict(wording, len(regressions) + len(broken))}"]
    blocks.append(_text(" ".join([*wording.heading(), *wording.tally()])))
    if broken or regressions:
        blocks += ["### Regressions", _bullets(broken), _table(wording, regressions)]
    notes = [*wording.sensitivity(), *wording.differences, *wording.left_out()]
    if rest or notes:
        title = f"The other {counted(len(rest), 'result')}, and notes" if rest else "Notes"
        blocks += [f"<details><summary>{title}</summary>", _table(wording, rest), _bullets(notes)]
        blocks.append("</details>")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _verdict(wording: Wording, regressions: int) -> str:
    if wording.threshold is not None:
        return f"{wording.gate} {'tripped' if wording.failures else 'passed'}"
    if regressions:
        return counted(regressions, "regression")
    unclear = any(one.verdict == "unclear" for one in wording.cases)
    return "No regression is proven" if unclear else "No regression"


def _text(text: str) -> str:
    return _LINK.sub("<!-- -->", markdown_text(text[:1000]))


def _bullets(sentences: Sequence[str]) -> str:
    return _shortened([f"- {_text(sentence)}" for sentence in sentences])


def _table(wording: Wording, found: Sequence[Speedup]) -> str:
    means = set(map(id, wording.means))
    body = []
    for one in found:
        if id(one) in means:
            cells = [wording.name_mean(one), "", "", *figures(one), one.verdict]
        else:
            verdict = ", ".join([one.verdict, *flags(one.match)])
            amounts = wording.amounts(one, each=True)
            cells = [wording.name(one.match), *amounts, *figures(one), verdict]
        body.append(list(map(_text, cells)))
    each = " per transform" * all(one.match.case.benchmark in BATCHED for one in found)
    header = [
        "case",
        "baseline",
        wording.metric + each,
        METRICS[wording.metric].gain,
        "95% interval",
    ]
    table = markdown_table([*header, "verdict"], body, [False, True, True, True, True, False])
    return _shortened(table.splitlines()) if body else ""


def _shortened(lines: Sequence[str]) -> str:
    room = _MOST_CHARACTERS
    kept = [line for line in lines if (room := room - len(line) - 1) > 0]
    more = len(lines) - len(kept)
    return "\n".join([*kept, *["", f"{more:,} more are left out."] * (more > 0)])
