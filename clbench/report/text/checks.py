"""The table of `clbench check`: each library's errors beside the bound, and a verdict on each."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from clbench.analysis import traits
from clbench.fft.model.kinds import REAL_DIRECTIONS
from clbench.report.table import Column, Table
from clbench.report.text.sections import message_lines
from clbench.report.text.terminal import table_lines, wrap
from clbench.report.text.words import counted
from clbench.results.frame.checked import checked
from clbench.results.frame.row import Row, grouped, known
from clbench.results.record import FAILURES

_USUAL = "single", "interleaved", "out-of-place"


def check_lines(cases: Sequence[Row]) -> Iterator[str]:
    several_runs = len({row.run for row in cases}) > 1
    for (run, device), own in grouped(cases, attrgetter("run", "device")).items():
        solvers = grouped(own, attrgetter("solver"))
        names = sorted(solvers, key=traits.usual_order)
        yield from wrap(device + f" (run {run})" * several_runs)
        yield from wrap("The largest errors on six signals. ! marks a fault.")
        yield from ("", *table_lines(_table(own, names)), "")
        if messages := [*message_lines([row for row in own if row.status in FAILURES])]:
            yield from (*messages, "")
        yield from (*wrap(*(_verdict(name, solvers[name]) for name in names)), "")


def _table(cases: Sequence[Row], names: Sequence[str]) -> Table:
    columns = [Column("shape"), Column("transform"), Column("bound", True)]
    columns += [Column(title, True, name) for name in names for title in ("L2", "worst")]
    lines = []
    for alike in grouped(sorted(cases, key=traits.size_order), Row.problem).values():
        rows = {row.solver: row for row in alike}
        bound = next(filter(known, (checked(row).bound for row in alike)), None)
        cells = [cell for name in names for cell in _cells(rows.get(name))]
        lines.append([alike[0].shape, _kind(alike[0]), f"{bound:.1e}" if bound else "", *cells])
    return Table(columns, lines)


def _kind(row: Row) -> str:
    words = [traits.TRAITS[name](row) for name in ("precision", "layout", "placement", "params")]
    back = "inverse" * (row.direction == "inverse" and row.transform not in REAL_DIRECTIONS)
    batch = f"batch={row.batch}" * (not row.auto_batch)
    return " ".join(w for w in (row.transform, back, *words, batch) if w and w not in _USUAL)


def _cells(row: Row | None) -> list[str]:
    if row is None or row.status == "unsupported":
        return ["-", "-"]
    l2, worst, bound = checked(row)
    if not known(l2 / bound):
        return ["! " * (row.status in FAILURES) + row.status, ""]
    return ["! " * (error > bound) + f"{error:.1e}" for error in (l2, worst)]


def _verdict(name: str, cases: Sequence[Row]) -> str:
    ran = [row for row in cases if row.status != "unsupported"]
    lacks = [row for row in cases if row.status == "unsupported"]
    rest = f" {len(lacks):,} unsupported, such as: {lacks[0].message}." if lacks else ""
    if not ran:
        return f"{name} was not checked.{rest}"
    if failed := sum(row.status in FAILURES for row in ran):
        return f"{name} FAILS {failed:,} of {counted(len(ran), 'case')}.{rest}"
    share = max(max(l2, worst) / bound for l2, worst, bound in map(checked, ran))
    return f"{name} is right on {counted(len(ran), 'case')}, within {share:.2f} of the bound.{rest}"
