"""Reasons to doubt a ranking, in one short sentence each."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from clbench.analysis import traits
from clbench.analysis.inference import BEYOND_NOISE
from clbench.analysis.recommendation import Recommendation, all_verified
from clbench.analysis.slow_devices import Standing, standings
from clbench.analysis.transfers import NO_COPY, PROBES
from clbench.report.names import Names
from clbench.report.text.words import counted, listed
from clbench.results.frame.row import ABOVE_PEAK, NOISY, Row, grouped, known
from clbench.results.load import Results
from clbench.results.record import FAILURES

# A note's tag, and what it means for the figure.
_NOTES = {
    "throttled": "throttled (the device lowered its clock)",
    "launch-bound": "launch-bound (the time is mostly Python's and the driver's)",
    NOISY: "noisy (a 95% interval that reaches more than 5% from the median)",
    ABOVE_PEAK: "more than 5% above the device's measured peak",
    "imported": "imported, so neither timed nor verified by clbench",
    "unverified": "not verified, for lack of a reference",
}
# These matter only beside cases that were timed otherwise.
_LOADS = {
    "sustained": "timed under sustained load, unlike the others",
    "cold cache": "timed from a cold cache, and so ranked apart",
}
_MOST_NAMES = 3


def was_wrong(named: Sequence[Row], wrong: Sequence[Row]) -> str:
    """The clause that must go with any recommendation of these rows' libraries."""
    found = {row.backend: [one for one in wrong if one.backend == row.backend] for row in named}
    each = (f"{name} gave a wrong result at {_sizes(own)}" for name, own in found.items() if own)
    return (clause := listed(each)) and f", but {clause}"


def _sizes(cases: Sequence[Row]) -> str:
    return listed((row.shape for row in sorted(cases, key=traits.size_order)), _MOST_NAMES)


def caveats(found: Recommendation, results: Results, names: Names) -> Iterator[str]:
    """The gravest first."""
    cases = found.cases
    libraries = grouped(set(map(names.entrant, cases)), attrgetter("place"))

    def who(group: Sequence[Row]) -> str:
        """A device stands for all of its libraries."""
        hit = grouped(dict.fromkeys(map(names.entrant, group)), attrgetter("place"))
        whole = {place for place, own in hit.items() if 1 < len(own) == len(libraries[place])}
        each = (names.place(p) if p in whole else names.full(one) for p in hit for one in hit[p])
        return listed(each, _MOST_NAMES)

    def how_many(group: Sequence[Row]) -> str:
        return f"{len(group):,} of {counted(len(cases), 'case')} {'are' if group[1:] else 'is'}"

    failed = sorted((r for r in cases if r.status in FAILURES), key=lambda r: r.status != "wrong")
    for is_wrong, own in grouped(failed, lambda row: row.status == "wrong").items():
        what = "gave a wrong result" if is_wrong else "failed"
        yield f"{counted(len(own), 'case')} {what}, and cannot win: {who(own)}, at {_sizes(own)}."
    if not (results.wrong or failed) and all_verified(cases):
        yield "No case gave a wrong result, and none failed."
    yield from _limits(found, names)
    yield from same_model(cases)
    good = [row for row in cases if row.measured]
    for tag, text in (_NOTES | _LOADS).items():
        group = [row for row in cases if tag in row.tags]
        if group and (tag in _NOTES or any(tag not in row.tags for row in good)):
            yield f"{how_many(group)} {text}: {who(group)}."
    if group := [row for row in cases if row.status == "unsupported"]:
        yield f"{how_many(group)} unsupported: {who(group)}."
    if others := sorted({row.benchmark for row in results.cases} - {cases[0].benchmark}):
        yield f"This answer leaves out {listed(others)}: try --where benchmark={others[0]}."


def _limits(found: Recommendation, names: Names) -> Iterator[str]:
    """What the way of measuring leaves open, and how to settle it."""
    good = [pair for pair in zip(found.cases, found.bases, strict=True) if pair[0].measured]
    own = grouped((row for row, _ in good), lambda row: names.entrant(row).place)
    for _, stranger in found.strangers[:1]:
        first = found.order[0].place
        if unlike := listed(traits.unlike(own[first], own[stranger]), 3):
            pair = f"{names.place(first)} and {names.place(stranger)}"
            yield f"{pair} differ in {unlike}: run the same cases on both."
    if not found.rankings or found.cases[0].benchmark in PROBES:
        return
    if found.rankings["time"].narrowed:
        yield "Each side loses to another, so only the cases that the same sides all ran count."
    groups = grouped(good, lambda pair: pair[1]).items()
    bases = {basis: listed((names.origin(row) for row, _ in rows), 3) for basis, rows in groups}
    if (lacking := bases.pop("", "")) and (len(own) > 1 or bases):
        yield (
            f"Not ranked with transfers, which were not timed: {lacking}. Measure with "
            "--end-to-end pinned, or add a run of clbench transfer."
        )
    if bases.keys() - {NO_COPY}:
        yield f"Transfers on {'; on '.join(f'{who}: {basis}' for basis, who in bases.items())}."
    if any((row.rounds or 1) < 2 and not row.imported for row, _ in good):
        yield f"With one round, a lead of up to {BEYOND_NOISE}x may be noise: use --rounds 5."


def same_model(cases: Sequence[Row]) -> Iterator[str]:
    for devices in standings(cases):
        laggards = sorted((one for one in devices if one.lags), key=lambda one: -one.slowdown)
        for one in laggards:
            if one.reliably_slower:
                lo, hi = one.difference.interval()
                interval = f" (95% interval {1 / hi:.2f} to {1 / lo:.2f})" if known(lo) else ""
                yield (
                    f"{_device(one)} is reliably slower than the others of its model: it takes "
                    f"{1 + one.slowdown:.2f}x their time{interval}, "
                    f"over {counted(one.cases, 'case')}."
                )
        if doubtful := [one for one in laggards if not one.reliably_slower]:
            which = listed(f"{_device(one)} took {1 + one.slowdown:.2f}x" for one in doubtful)
            tested = any(one.difference.spreads for one in doubtful)
            why = "that is within the noise" if tested else "one round proves nothing"
            yield f"{which} the time of the others of its model, but {why}: measure more rounds."
        if not laggards:
            model = devices[0].device.device_model
            yield f"None of the {len(devices)} {model} devices is more than 5% behind the others."


def _device(one: Standing) -> str:
    return " on ".join(filter(None, (one.device.device, one.device.host)))
