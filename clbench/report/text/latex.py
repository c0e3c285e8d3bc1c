"""A table as LaTeX, with the rules of booktabs. Users' text stays text."""

import re
from itertools import groupby
from operator import attrgetter

from clbench.report.table import Table
from clbench.report.text.words import one_line

_SPELLINGS = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: f"${mark}$" for mark in "<>|"},
    **{mark: f"{{{mark}}}" for mark in "[*`"},  # after a row's end or a `!`, these are markup
    "\\": r"$\backslash$",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r'\texttt{"}',
    "µ": r"$\mu$",
    "×": r"$\times$",
}
# Past ASCII, pdfLaTeX's default fonts have only these accented letters.
_SPECIAL = re.compile(r"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]|[&%$#_{}<>|\[*`\\~^\"]|-(?=-)")
_EXPONENT = re.compile(r"(\d(?:\.\d+)?)e([+-]\d+)")


def table_text(table: Table) -> str:
    lines = [r"% Needs \usepackage{booktabs}"]
    lines.append(rf"\begin{{tabular}}{{{''.join('lr'[one.figures] for one in table.columns)}}}")
    lines.append(r"\toprule")
    if any(column.group for column in table.columns):
        titles, rules, first = [], [], 1
        for group, own in groupby(table.columns, attrgetter("group")):
            count = len(list(own))
            titles.append(rf"\multicolumn{{{count}}}{{c}}{{{escaped(group)}}}")
            rules += [rf"\cmidrule(lr){{{first}-{first + count - 1}}}"] * bool(group)
            first += count
        lines += [_row(titles), " ".join(rules)]
    lines += [_row([escaped(column.title) for column in table.columns]), r"\midrule"]
    for row in table.rows:
        cells = zip(row, table.columns, strict=True)
        lines.append(_row([_figure(cell) if one.figures else escaped(cell) for cell, one in cells]))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def escaped(text: str) -> str:
    return _SPECIAL.sub(lambda match: _spelled(match[0]), one_line(text))


def _spelled(character: str) -> str:
    if character == "-":  # two would become a dash
        return "-{}"
    # XeLaTeX and LuaLaTeX take any character. pdfLaTeX would stop, and so prints its number.
    either = rf"\ifdefined\Umathchar {character}\else U+{ord(character):04X}\fi{{}}"
    return _SPELLINGS.get(character, either)


def _figure(text: str) -> str:
    if power := _EXPONENT.fullmatch(text):
        return rf"${power[1]} \times 10^{{{int(power[2])}}}$"
    return escaped(text) or "--"


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
