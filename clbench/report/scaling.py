"""The tables of distributed transforms: each count of ranks, and where its time goes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from clbench.analysis import scaling, traits
from clbench.base.units import format_bytes, format_seconds
from clbench.report.table import Column, Table
from clbench.report.text.terminal import table_lines, wrap
from clbench.report.text.words import percent
from clbench.results.frame.row import PHASES, Row, grouped, known

EFFICIENCY = "Efficiency is the speed of a rank, against that at the fewest ranks."


def estimate_remark(rows: Iterable[Row], link_rate: str | None) -> list[str]:
    if any(row.notes == scaling.ESTIMATE for row in rows):
        return [
            "An estimate was not measured: it continues the phases of the two largest counts "
            f"that were, and lets each rank send {link_rate} at most, with no congestion."
        ]
    return ["An estimate needs the phases of a run on two ranks or more."] * bool(link_rate)


def scaling_tables(cases: Sequence[Row], link_rate: str | None = None) -> dict[str, Table]:
    """By their titles: one for each device and kind of transform."""
    good = [row for row in cases if row.measured]
    weak = {
        id(row): share
        for rows in scaling.weak(good)
        for row, share in zip(rows, scaling.efficiencies(rows), strict=True)
    }

    def title(rows: Sequence[Row]) -> str:
        return f"{rows[0].device}; {traits.shared([scaling.uncounted(rows[0])])}"

    def order(rows: Sequence[Row]) -> tuple[object, ...]:
        return traits.size_order(rows[0]), traits.usual_order(rows[0].solver)

    tables = {}
    series = sorted(scaling.strong(good, link_rate), key=order)
    for name, alike in grouped(series, title).items():
        lines = [
            _cells(row, share if len(rows) > 1 else None, weak.get(id(row)))
            for rows in alike
            for row, share in zip(rows, scaling.efficiencies(rows), strict=True)
        ]
        columns = [column for column in lines[0] if any(line[column] for line in lines)]
        remarks = [EFFICIENCY] * any(column.group == "efficiency" for column in columns)
        caption = " ".join(remarks + estimate_remark(chain(*alike), link_rate))
        tables[name] = Table(columns, [[line[c] for c in columns] for line in lines], caption)
    return tables


def _cells(row: Row, strong: float | None, weak: float | None) -> dict[Column, str]:
    def share(value: float | None) -> str:
        return percent(value / 100) if value is not None and known(value) else ""

    memory = format_bytes(row.rank_bytes) if known(row.rank_bytes) else ""
    return {
        Column("shape"): row.shape,
        Column("backend"): row.solver + ", estimate" * (row.notes == scaling.ESTIMATE),
        Column("ranks", True): str(row.ranks),
        Column("grid", True): row.grid * ("x" in row.grid),
        Column("memory/rank", True): memory,
        Column("time", True): format_seconds(row.time_s),
        Column("strong", True, "efficiency"): share(strong),
        Column("weak", True, "efficiency"): share(weak),
        **{Column(name, True, "share"): share(getattr(row, f"{name}_pct")) for name in PHASES},
    }


def scaling_lines(cases: Sequence[Row]) -> Iterator[str]:
    for title, table in scaling_tables(cases).items():
        yield from ("", *wrap(f"Over the ranks of {title}"), "", *table_lines(table))
