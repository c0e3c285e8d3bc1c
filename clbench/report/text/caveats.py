"""Reasons to doubt a ranking, in one short sentence each."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from clbench.analysis.ranking import Entrant
from clbench.analysis.traits import size_order
from clbench.report.text.words import counted, listed
from clbench.results.frame.columns import ABOVE_PEAK, NOISY, Row, grouped, known, measured, tags
from clbench.results.record import FAILURES

# A note's tag, and what it means for the figure.
NOTES = {
    "throttled": "throttled (the device lowered its clock)",
    "launch-bound": "launch-bound (the time is mostly Python's and the driver's)",
    NOISY: "noisy (a 95% interval that reaches more than 5% from the median)",
    ABOVE_PEAK: "more than 5% above the device's measured peak",
    "imported": "imported, so neither timed nor verified by clbench",
    "unverified": "not verified, for lack of a reference",
}
# These mislead only beside cases that were timed otherwise.
_TIMINGS = {
    "sustained": "timed under sustained load, unlike the others",
    "cold cache": "timed from a cold cache, unlike the others",
}
_MOST_NAMES = 3


def how_many(group: Sequence[Row], cases: Sequence[Row]) -> str:
    return f"{len(group):,} of {counted(len(cases), 'case')} {'is' if len(group) == 1 else 'are'}"


def all_verified(cases: Sequence[Row]) -> bool:
    """An import has no error, and nor has a case without a reference."""
    good = filter(measured, cases)
    return all(known(row.error) and "imported" not in tags(row) for row in good)


def was_wrong(row: Row, every: Sequence[Row]) -> str:
    """The clause that must go with any recommendation of this row's library."""
    wrong = (one for one in every if one.status == "wrong" and one.backend == row.backend)
    sizes = listed((one.shape for one in sorted(wrong, key=size_order)), _MOST_NAMES)
    return sizes and f", but {row.backend} gave a wrong result at {sizes}"


def caveats(cases: Sequence[Row], entrant: Callable[[Row], Entrant]) -> Iterator[str]:
    """The gravest first."""
    libraries = grouped(set(map(entrant, cases)), attrgetter("device"))

    def who(group: Sequence[Row]) -> str:
        """A device stands for all of its libraries."""
        hit = grouped(dict.fromkeys(map(entrant, group)), attrgetter("device"))
        names = (
            name
            for device, own in hit.items()
            for name in ([device] if 1 < len(own) == len(libraries[device]) else map(str, own))
        )
        return listed(names, _MOST_NAMES)

    wrong = [row for row in cases if row.status == "wrong"]
    failed = [row for row in cases if row.status in FAILURES and row.status != "wrong"]
    for group, what in ((wrong, "gave a wrong result"), (failed, "failed")):
        if group:
            sizes = listed((row.shape for row in sorted(group, key=size_order)), _MOST_NAMES)
            count = counted(len(group), "case")
            yield f"{count} {what}, and cannot win: {who(group)}, at {sizes}."
    if not (wrong or failed) and all_verified(cases):
        yield "No case gave a wrong result, and none failed."
    good = list(filter(measured, cases))
    for tag, text in (NOTES | _TIMINGS).items():
        group = [row for row in cases if tag in tags(row)]
        if group and (tag in NOTES or any(tag not in tags(row) for row in good)):
            yield f"{how_many(group, cases)} {text}: {who(group)}."
    if group := [row for row in cases if row.status == "unsupported"]:
        yield f"{how_many(group, cases)} unsupported: {who(group)}."
