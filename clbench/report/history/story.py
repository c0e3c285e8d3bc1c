"""All that a history says, as data, and as text for the terminal and in Markdown."""

from collections.abc import Sequence
from typing import NamedTuple

from clbench.analysis.history.newest import Gate
from clbench.analysis.history.steps import LASTING
from clbench.report.history.wording import Wording, limited
from clbench.report.table import Table
from clbench.report.text import markdown
from clbench.report.text.terminal import GAP, joined, table_lines, wrap
from clbench.report.text.words import listed, one_line

TITLE = "What changed, and when?"


class Story(NamedTuple):
    scope: str
    headline: str
    reason: str
    table: Table | None
    colours: list[str]  # of the table's rows
    lists: dict[str, list[str]]  # of sentences, by heading


def gate_failures(wording: Wording, gate: Gate) -> list[str]:
    empty = [f"The newest run, {name}, holds no case." for name in gate.empty]
    return [*empty, *wording.failures(), *(wording.slowdown(*one) for one in gate.too_slow)]


def story_of(wording: Wording, gate: Gate | None) -> Story:
    lists = {"In the newest run": wording.newest(), "Notes": wording.notes()}
    if gate:
        failures = limited(gate_failures(wording, gate))
        verdict = f"The {100 * gate.threshold:g}% gate {'tripped' if failures else 'passed'}"
        lists["In the newest run"] = [one for one in wording.newest() if one not in failures]
        lists[verdict] = failures or _reach(wording, gate)
    said = map(one_line, (wording.scope(), *wording.answer()))
    scope, headline, reason = said
    lists = {heading: sentences for heading, sentences in lists.items() if sentences}
    return Story(scope, headline, reason, wording.table(), wording.colours(), lists)


def _reach(wording: Wording, gate: Gate) -> list[str]:
    said = []
    if gate.visible:
        whole, alone = gate.visible
        said.append(
            f"In the newest run alone, it could have seen a slowdown of {whole:.0%} of a whole "
            f"backend, and {alone:.0%} of a typical case."
        )
    if unjudged := listed(map(wording.who, gate.unjudged)):
        said.append(f"It could not judge {unjudged}: that takes {LASTING} earlier runs there.")
    return said


def as_text(story: Story) -> str:
    blocks: list[Sequence[str]] = [wrap(f"{story.headline}: {story.reason}")]
    blocks += [wrap(story.scope), table_lines(story.table) if story.table else []]
    blocks += [[f"{title}:", *wrap(*own, indent=GAP)] for title, own in story.lists.items()]
    return "\n\n".join(joined(block) for block in blocks if block)


def as_markdown(story: Story, picture: str | None) -> str:
    """`picture` is the address of the chart, which lies beside the text."""
    headline, reason = map(markdown.escaped, (story.headline, story.reason))
    blocks = [f"# {TITLE}", f"**{headline}:** {reason}"]
    blocks.append(f"![Each backend over time]({picture})" if picture else "")
    blocks.append(markdown.table_text(story.table) if story.table else "")
    for title, sentences in story.lists.items():
        blocks += [f"## {title}", markdown.bullets(sentences)]
    return markdown.document([*blocks, markdown.paragraph(f"From {story.scope}")])
