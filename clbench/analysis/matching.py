"""Which case is set against which, when runs, backends, layouts or devices are compared."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from clbench.analysis.metrics import amount, has
from clbench.analysis.traits import unlike
from clbench.base.errors import InputError
from clbench.results.frame.row import Row, grouped

_Index = dict[tuple[object, ...], list[Row]]

SIDES: dict[str, Callable[[Row], str]] = {
    "run": attrgetter("run"),
    # Converting is how a library serves a layout that it lacks. The pair is flagged.
    "backend": attrgetter("library"),
    "layout": attrgetter("layout"),
    "device": attrgetter("device"),
}
_SOLVED_BY: dict[str, Callable[[Row], str]] = {
    "backend": attrgetter("backend"),
    "params": lambda row: row.params.replace(f"end_to_end={row.memory}", "").strip(),
    "device": attrgetter("device"),
}


@dataclass(frozen=True)
class Match:
    """A case of one side and the baseline's like case. Either may be missing."""

    side: str
    baseline: Row | None
    other: Row | None
    fastest: bool = False  # each is its side's best, of whatever backend
    against: str = ""  # the baseline's device, where the same case also meets others of that run

    @property
    def backend(self) -> str:
        return "the fastest" if self.fastest else self.case.backend

    @property
    def case(self) -> Row:
        row = self.other or self.baseline
        assert row
        return row

    @property
    def both(self) -> tuple[Row, Row]:
        assert self.baseline and self.other
        return self.baseline, self.other

    def has(self, metric: str) -> bool:
        return has(self.baseline, metric) and has(self.other, metric)


def choose_baseline(cases: Sequence[Row], by: str | None, name: str | None) -> tuple[str, str]:
    """What to compare by, and the baseline's full name. `name` alone is enough to tell both."""
    if by is not None and by not in SIDES:
        raise InputError(f"cannot compare by {by!r}: choose from {', '.join(SIDES)}")
    kinds = [by] if by else list(SIDES) if name else ["run"]
    sides = {kind: list(dict.fromkeys(filter(None, map(SIDES[kind], cases)))) for kind in kinds}
    by, baseline = _find(sides, name) if name else (kinds[0], next(iter(sides[kinds[0]]), ""))
    if len(sides[by]) < 2:
        fix = _instead(cases, by, name) or f"Measure a second {by}, and name both files"
        raise InputError(f"there is only one {by} ({baseline or 'none'}) to compare. {fix}")
    return by, baseline


def _find(sides: dict[str, list[str]], name: str) -> tuple[str, str]:
    wanted = name.casefold()
    # A lone run may be named after one of its backends.
    kinds = sorted(sides, key=lambda kind: len(sides[kind]) < 2)
    every = [(kind, side) for kind in kinds for side in sides[kind]]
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


def match(
    cases: Sequence[Row], by: str, baseline: str, metric: str = "time", strict: bool = False
) -> list[Match]:
    """Runs or devices that share no backend are matched by their fastest, unless `strict`."""
    matches = _matches(cases, by, baseline, metric, strict)
    if name := _unmatched(matches, by):
        first, side = ([row for row in cases if SIDES[by](row) == n] for n in (baseline, name))
        fix = _instead(cases, by, strict=strict) or "Run the same sweep on both"
        if strict and not _unmatched(_matches(cases, by, baseline, metric, False), by):
            fix = "The gate needs like backends: leave out --fail-if-slower to compare the fastest"
        why = _why_unlike(first, side, by)
        raise InputError(f"{baseline} and {name} have no case in common: {why}. {fix}")
    return matches


def _matches(
    cases: Sequence[Row], by: str, baseline: str, metric: str, strict: bool
) -> list[Match]:
    sides = grouped((row for row in cases if SIDES[by](row)), SIDES[by])
    first = sides.pop(baseline)

    def paired(name: str, index: Callable[[Sequence[Row]], _Index], fastest: bool) -> list[Match]:
        pairs = _device_pairs(first, sides[name]) if by == "run" else [(first, sides[name], "")]
        return [
            Match(name, old, new, fastest, against)
            for wanted, found, against in ((index(a), index(b), label) for a, b, label in pairs)
            for key in wanted | found
            for old, new in _pairs(wanted.get(key, []), found.get(key, []))
        ]

    def timed(found: Sequence[Match]) -> bool:
        return any(one.has(metric) for one in found)

    matches = []
    for name in sides:
        found = paired(name, lambda side: _by_key(side, by), False)
        if by in ("run", "device") and not (strict or timed(found)):
            best = paired(name, lambda side: _fastest(side, metric), True)
            found = best if timed(best) else found
        matches += _lone_cases_once(found) if any(one.against for one in found) else found
    return matches


def _lone_cases_once(matches: Sequence[Match]) -> list[Match]:
    """A case that meets several devices is left out only if none of them has it."""
    whole = [one for one in matches if one.baseline and one.other]
    paired = {id(row) for one in whole for row in one.both}
    lone = {id(one.case): replace(one, against="") for one in matches if id(one.case) not in paired}
    return [*whole, *lone.values()]


def _pairs(ours: Sequence[Row], theirs: Sequence[Row]) -> list[tuple[Row | None, Row | None]]:
    """The rows of one case on two sides. No third run changes what two runs' rows make."""
    left, right = (grouped(side, attrgetter("run")) for side in (ours, theirs))
    pairs: list[tuple[Row | None, Row | None]] = []
    for old, new in itertools.product(left, right):
        if old == new or old not in right or new not in left:  # else each run has its own pair
            every = list(itertools.product(left[old], right[new]))
            alike = [p for p in every if len({row.memory for row in p} - {""}) < 2]
            pairs += alike or every
    paired = {id(row) for pair in pairs for row in pair}
    pairs += [(row, None) for row in ours if id(row) not in paired]
    return pairs + [(None, row) for row in theirs if id(row) not in paired]


def _fastest(side: Sequence[Row], metric: str) -> _Index:
    def cost(row: Row) -> float:
        return amount(row, metric) if has(row, metric) else math.inf

    rivals = grouped(side, lambda row: (row.problem(), row.run))
    return grouped((min(rows, key=cost) for rows in rivals.values()), Row.problem)


def _unmatched(matches: Sequence[Match], by: str) -> str:
    """A backend or layout may well stand apart from the rest, but a whole run is a mistake."""
    matched = {one.side for one in matches if one.baseline and one.other}
    apart = (one.side for one in matches if one.side not in matched)
    return next(apart, "") if by == "run" or not matched else ""


def _instead(
    cases: Sequence[Row], by: str, baseline: str | None = None, strict: bool = False
) -> str:
    """Only what would work is suggested."""

    def works(kind: str) -> bool:
        first, *others = dict.fromkeys(filter(None, map(SIDES[kind], cases))) or [""]
        with contextlib.suppress(InputError):
            found = _matches(cases, kind, first, "time", strict) if others else []
            return bool(found) and not _unmatched(found, kind)
        return False

    flags = " or ".join(f"--by {kind}" for kind in SIDES if kind != by and works(kind))
    return flags and f"Try {flags}" + ", without --baseline" * bool(baseline)


def _key(row: Row, by: str) -> tuple[object, ...]:
    backend = {"backend": "", "layout": row.library}.get(by, row.solver)
    device = row.device if by in ("backend", "layout") else ""
    return row.problem(any_layout=by == "layout"), backend, device


def _by_key(side: Sequence[Row], by: str) -> _Index:
    seen: dict[tuple[object, ...], Row] = {}
    for row in side:
        if seen.setdefault((_key(row, by), row.run, row.memory), row) is not row:
            raise InputError(
                f"{row.backend} at {row.shape} appears twice in run {row.run}: "
                "keep one of them with --where"
            )
    return grouped(side, lambda row: _key(row, by))


def _device_pairs(
    first: Sequence[Row], side: Sequence[Row]
) -> Iterator[tuple[list[Row], list[Row], str]]:
    """Devices are paired by label, then by model, then by kind, and then if only one is left.

    If that pairs none, each meets all of the other run. The third item is `Match.against`.
    """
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
                yield ours.pop(labels[0]), theirs.pop(right[value][0]), ""
    if not paired:
        for label, cases in itertools.product(ours, theirs.values()):
            yield ours[label], cases, label * (len(ours) > 1)
        return
    yield from ((cases, [], "") for cases in ours.values())
    yield from (([], cases, "") for cases in theirs.values())


def _why_unlike(first: Sequence[Row], side: Sequence[Row], by: str) -> str:
    reasons = unlike(first, side, by)
    for name, named in _SOLVED_BY.items():
        left, right = (sorted({named(row) or "none" for row in own}) for own in (first, side))
        if name != by and not reasons and set(left).isdisjoint(right):
            reasons.append(f"{name} ({', '.join(left[:4])} against {', '.join(right[:4])})")
    if not reasons:
        return "no two of their cases agree in every case column"
    return f"they differ in {' and '.join(reasons)}"
