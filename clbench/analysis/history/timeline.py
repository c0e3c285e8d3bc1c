"""Runs in the order of time, and which of their rows continue which."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from clbench.analysis.traits import cache_name, size_order, usual_order
from clbench.results.frame.columns import RunInfo, device_info
from clbench.results.frame.row import Row, grouped

# An upgrade, and its undoing. Setups that take turns more often are machines side by side.
_MOST_TURNS = 2


class Moment(NamedTuple):
    """A run."""

    name: str
    time: datetime | None
    commit: str


@dataclass(frozen=True, eq=False)
class Line:
    """One backend's rows of one benchmark on one machine, and on those that took its place."""

    machine: str
    benchmark: str
    backend: str  # with its variant
    cases: list[Row]  # each case's newest row
    runs: dict[int, dict[int, Row]]  # by the places of a run in time and of a case in `cases`

    def row_in(self, run: int) -> Row:
        """Any one, for what all rows of a run share."""
        return next(iter(self.runs[run].values()))


def time_of(date: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(date)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, TypeError, OverflowError):
        return None


def in_order(cases: Sequence[Row]) -> list[Moment]:
    """By date, or as they were named if any has none. A run that was named twice counts once."""
    runs: dict[object, Moment] = {}
    for name, own in grouped(cases, attrgetter("run")).items():
        first = own[0]
        content = first.date or name, first.commit, first.device, tuple(r.round_times for r in own)
        runs.setdefault(content, Moment(name, time_of(first.date), first.commit))
    dated = all(run.time for run in runs.values())
    return sorted(runs.values(), key=attrgetter("time")) if dated else list(runs.values())


def lines_of(
    cases: Sequence[Row], runs: Sequence[Moment], infos: Mapping[str, RunInfo]
) -> list[Line]:
    places = {run.name: at for at, run in enumerate(runs)}
    ordered = sorted((row for row in cases if row.run in places), key=lambda row: places[row.run])
    lines = []
    for benchmark, own in grouped(ordered, attrgetter("benchmark")).items():
        for machine, rows in _machines(own, places, infos).items():
            backends = grouped(rows, attrgetter("solver"))
            for backend in sorted(backends, key=usual_order):
                lines.append(Line(machine, benchmark, backend, *_table(backends[backend], places)))
    return lines


def _table(
    rows: Sequence[Row], places: Mapping[str, int]
) -> tuple[list[Row], dict[int, dict[int, Row]]]:
    columns = sorted(grouped(rows, _case_of).values(), key=lambda own: size_order(own[0]))
    runs: dict[int, dict[int, Row]] = {places[row.run]: {} for row in rows}
    for column, own in enumerate(columns):
        for row in own:
            runs[places[row.run]][column] = row
    return [own[-1] for own in columns], runs


def _case_of(row: Row) -> tuple[object, ...]:
    return row.problem(), row.memory, cache_name(row)


def _machines(
    ordered: Sequence[Row], places: Mapping[str, int], infos: Mapping[str, RunInfo]
) -> dict[str, list[Row]]:
    """A device continues one that it replaced. Each machine is named after its newest device."""

    def setup(row: Row) -> tuple[str, ...]:
        info = device_info(row, infos)
        facts = (str(info.get(name, "")) for name in ("vendor", "driver", "compute_units"))
        return row.device, row.host, *facts

    machines: list[list[Row]] = []
    for rows in grouped(ordered, setup).values():
        namesakes = sorted(machines, key=lambda own: own[-1].device != rows[0].device)
        if earlier := next((own for own in namesakes if _continues(rows, own, places)), None):
            earlier[:] = sorted([*earlier, *rows], key=lambda row: places[row.run])
        else:
            machines.append(rows)
    named = {}
    for device, alike in grouped(machines, lambda own: own[-1].device).items():
        for number, own in enumerate(alike, 1):
            named[device + f" (machine {number})" * (len(alike) > 1)] = own
    return named


def _continues(new: Sequence[Row], old: Sequence[Row], places: Mapping[str, int]) -> bool:
    ours, theirs = ({places[row.run] for row in rows} for rows in (new, old))
    turns = sum(a != b for a, b in pairwise(run in ours for run in sorted(ours | theirs)))
    # A device that measures old commits again takes the place of no other.
    repeated = {row.commit for row in new} & {row.commit for row in old} - {""}
    return (
        ours.isdisjoint(theirs)
        and turns <= _MOST_TURNS
        and new[0].device_kind == old[0].device_kind
        and (len(repeated) < 2 or new[0].device == old[-1].device)
    )
