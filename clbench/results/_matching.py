"""Which case is set against which, when runs, backends, layouts or devices are compared."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from clbench._errors import InputError
from clbench.results._frame import (
    CASE_COLUMNS,
    Row,
    batch_key,
    grouped,
    problem,
    solver,
)

SIDES: dict[str, Callable[[Row], str]] = {
    "run": attrgetter("run"),
    # Converting is how a library serves a layout that it lacks. The pair is flagged.
    "backend": lambda row: solver(row, conversion=False),
    "layout": attrgetter("layout"),
    "device": attrgetter("device"),
}


@dataclass(frozen=True)
class Match:
    """A case of one side and the baseline's like case. Either may be missing."""

    side: str
    baseline: Row | None
    other: Row | None

    @property
    def case(self) -> Row:
        return self.other or self.baseline


def choose_baseline(cases: Sequence[Row], by: str | None, name: str | None) -> tuple[str, str]:
    """What to compare by, and the baseline's full name. `name` alone is enough to tell both."""
    if by is not None and by not in SIDES:
        raise InputError(f"cannot compare by {by!r}: choose from {', '.join(SIDES)}")
    kinds = [by] if by else list(SIDES) if name else ["run"]
    sides = {kind: list(dict.fromkeys(filter(None, map(SIDES[kind], cases)))) for kind in kinds}
    by, baseline = _find(sides, name) if name else (kinds[0], next(iter(sides[kinds[0]]), ""))
    if len(sides[by]) < 2:
        fix = "name a second file, or add --by backend, layout or device"
        raise InputError(
            f"there is only one {by} ({baseline or 'none'}) to compare: "
            + (fix if by == "run" else f"measure a second {by}, or choose another --by")
        )
    return by, baseline


def _find(sides: dict[str, list[str]], name: str) -> tuple[str, str]:
    wanted = name.casefold()
    every = [(kind, side) for kind, names in sides.items() for side in names]
    for found in (
        [pair for pair in every if pair[1] == name][:1],
        [pair for pair in every if pair[1].casefold() == wanted],
        [pair for pair in every if wanted in pair[1].casefold()],
    ):
        if len(found) == 1:
            return found[0]
    choices = ", ".join(side for _, side in found or every)
    raise InputError(
        f"{'more than one' if found else 'no'} {' or '.join(sides)} matches the baseline "
        f"{name!r}: choose from {choices}"
    )


def match(cases: Sequence[Row], by: str, baseline: str) -> list[Match]:
    sides = grouped((row for row in cases if SIDES[by](row)), SIDES[by])
    # Two files may each hold one side. If both hold the same side, each stands alone.
    per_run = by != "run" and any(
        len({_key(row, by, False) for row in side}) < len(side) for side in sides.values()
    )
    first = sides.pop(baseline)
    matches: list[Match] = []
    for name, side in sides.items():
        for ours, theirs in _device_pairs(first, side) if by == "run" else [(first, side)]:
            wanted = _by_key(ours, by, per_run)
            found = _by_key(theirs, by, per_run)
            matches += [Match(name, wanted.get(key), found.get(key)) for key in wanted | found]
    matched = {one.side for one in matches if one.baseline and one.other}
    for name in sides:
        # A backend or layout may well stand apart from the rest, but a whole run is a mistake.
        if name not in matched and (by == "run" or not matched):
            why = _why_unlike(first, sides[name], by)
            raise InputError(f"{baseline} and {name} have no case in common: {why}")
    return matches


def _key(row: Row, by: str, per_run: bool) -> tuple[Any, ...]:
    backend = "" if by == "backend" else solver(row, conversion=by != "layout")
    device = row.device if by in ("backend", "layout") else ""
    return *problem(row, by), backend, device, row.run if per_run else ""


def _by_key(side: Sequence[Row], by: str, per_run: bool) -> dict[tuple[Any, ...], Row]:
    found: dict[tuple[Any, ...], Row] = {}
    for row in side:
        if found.setdefault(_key(row, by, per_run), row) is not row:
            raise InputError(
                f"{row.backend} at {row.shape} appears twice in run {row.run}: "
                "keep one of them with --where"
            )
    return found


def _device_pairs(first: Sequence[Row], side: Sequence[Row]) -> Iterator[tuple[list[Row], ...]]:
    """Devices are paired by label, then by model, then by kind, and then if only one is left."""
    ours, theirs = (grouped(cases, attrgetter("device")) for cases in (first, side))
    paired = False
    for column in ("device", "device_model", "device_kind", None):
        left, right = (
            grouped(devices, lambda label: column and getattr(devices[label][0], column))  # noqa: B023
            for devices in (ours, theirs)
        )
        for value, labels in left.items():
            if len(labels) == len(right.get(value, ())) == 1:
                paired = True
                yield ours.pop(labels[0]), theirs.pop(right[value][0])
    if not paired and len(ours) == 1:
        yield from ((list(first), cases) for cases in theirs.values())
        return
    yield from ((cases, []) for cases in ours.values())
    yield from (([], cases) for cases in theirs.values())


def _why_unlike(first: Sequence[Row], side: Sequence[Row], by: str) -> str:
    reasons: list[str] = []
    columns = [name for name in (*CASE_COLUMNS, "device") if name != by]
    for name in columns:
        read = (lambda row: batch_key(row) or "auto") if name == "batch" else attrgetter(name)
        left, right = (Counter(str(read(row)) or "none" for row in rows) for rows in (first, side))
        if not left.keys() & right.keys() and not (name == "device" and by == "run" and reasons):
            shown = (", ".join(list(values)[:4]) for values in (left, right))
            reasons.append(f"{name} ({' against '.join(shown)})")
    if not reasons:
        return "no two of their cases agree in every case column. Run the same sweep on both"
    by_instead = [kind for kind in ("backend", "layout") if reasons[0].startswith(kind)]
    fix = f"Try --by {by_instead[0]}" if by_instead else "Run the same sweep on both"
    return f"they differ in {' and '.join(reasons)}. {fix}"
