"""A comparison as Markdown, for a comment on a pull request."""

import re
from collections.abc import Sequence

from clbench.analysis.speedups import Speedup
from clbench.report.text import markdown
from clbench.report.text.comparison import Wording
from clbench.report.text.words import counted

# GitHub takes 65,536 characters, and makes links of mentions and of references to issues.
_MOST_CHARACTERS = 14_000  # in each of the four lists
_LONGEST_SENTENCE = 1000
_LINK = re.compile(r"(?<=[@#])(?=\w)")


def comment(wording: Wording) -> str:
    found = wording.found
    judged = [*found.means, *found.cases]
    bad = set(map(id, [*found.too_slow, *(one for one in judged if one.verdict == "slower")]))
    regressions = sorted((s for s in judged if id(s) in bad), key=lambda s: s.difference.mean)
    rest = [one for one in judged if id(one) not in bad]
    broken = wording.breakages()
    opening = " ".join([*wording.heading(), *wording.tally()])[:_LONGEST_SENTENCE]
    blocks = [f"## {_verdict(wording, len(regressions) + len(broken))}"]
    blocks.append(_cut(markdown.paragraph(opening)))
    if broken or regressions:
        blocks += ["### Regressions", _bullets(broken), _table(wording, regressions)]
    notes = [*wording.sensitivity(), *found.differences, *wording.left_out()]
    if rest or notes:
        title = f"The other {counted(len(rest), 'result')}, and notes" if rest else "Notes"
        blocks += [f"<details><summary>{title}</summary>", _table(wording, rest), _bullets(notes)]
        blocks.append("</details>")
    return markdown.document(blocks)


def _verdict(wording: Wording, regressions: int) -> str:
    if wording.found.threshold is not None:
        return f"{wording.gate} {'tripped' if wording.failures else 'passed'}"
    if regressions:
        return counted(regressions, "regression")
    unclear = any(one.verdict == "unclear" for one in wording.found.cases)
    return "No regression is proven" if unclear else "No regression"


def _bullets(sentences: Sequence[str]) -> str:
    return _cut(markdown.bullets(sentence[:_LONGEST_SENTENCE] for sentence in sentences))


def _table(wording: Wording, found: Sequence[Speedup]) -> str:
    table = wording.table(found, wording.name_speedup, each=True)
    caption = "The amounts are those of one item of the batch."
    return _cut(markdown.table_text(table._replace(caption=caption))) if found else ""


def _cut(text: str) -> str:
    lines, room = _LINK.sub("<!-- -->", text).splitlines(), _MOST_CHARACTERS
    kept = [line for line in lines if (room := room - len(line) - 1) > 0]
    more = len(lines) - len(kept)
    return "\n".join([*kept, *["", f"{more:,} more are left out."] * (more > 0)])
