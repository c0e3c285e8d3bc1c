"""One page for a decision, as data. HTML, Markdown and PDF print the same `Summary`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from operator import attrgetter

from clbench.analysis import traits as traits_module
from clbench.analysis.ranking import Entrant, Ranking, best_first, entrant_namer
from clbench.analysis.transfers import NO_COPY, PROBES, with_totals
from clbench.base.units import format_joules
from clbench.report.fastest import ONE_ROUND, Contest, contests_of, kind_order, unopposed
from clbench.report.plots.overview import Overview
from clbench.report.summary_page import Summary, Table, Verdict, has_room
from clbench.report.text.caveats import caveats
from clbench.report.text.words import counted, figure, listed, one_line, shortened
from clbench.results.frame.columns import (
    Row,
    RunInfo,
    batch_key,
    grouped,
    measured,
    per_item,
    problem,
    tags,
)

_HEADINGS = {"time": "Without transfers", "total": "With transfers", "energy": "Energy"}
_COLUMNS = {"time": "time", "total": "with transfers", "energy": "energy"}
_MOST_LIBRARIES, _MOST_DEVICES = 12, 20  # rows of the table
_MOST_CURVES = 6
_MOST_KINDS = 6
_MOST_UNOPPOSED = 4
_LONGEST_SCOPE = 160

_Namer = Callable[[Row], Entrant]


def summarize(
    every: Sequence[Row], infos: Mapping[str, RunInfo], unfiltered: Sequence[Row]
) -> Summary:
    # A mean over FFTs and copies would mean nothing, so the page is about one benchmark.
    counts = Counter(row.benchmark for row in every)
    benchmark = max(counts, key=lambda name: (name == "fft", counts[name]))
    cases = [row for row in every if row.benchmark == benchmark]
    entrant = entrant_namer(cases)
    good = list(filter(measured, cases))
    based = [
        one
        for one in with_totals(every, infos)
        if one[0].benchmark == benchmark and measured(one[0])
    ]
    completed = [row for row, _ in based]
    contests = contests_of(completed, entrant, unfiltered)
    rankings = {metric: one.ranking for metric, one in contests.items() if one.ranking}
    order = list(dict.fromkeys([*best_first(contests["time"].races, "time"), *map(entrant, good)]))

    doubts = [*caveats(cases, entrant), *_limits(good, entrant, order, rankings)]
    doubts += _bases(based, entrant) if benchmark not in PROBES else []
    if others := [name for name in counts if name != benchmark]:
        doubts.append(f"This page leaves out {listed(others)}: try --where benchmark={others[0]}.")
    headings = _HEADINGS | ({"time": "Time"} if benchmark in PROBES else {})
    answers = {headings[metric]: " ".join(contests[metric].overall()) for metric in rankings}
    if not answers:
        alone = " ".join(unopposed(good, entrant, _MOST_UNOPPOSED))
        answers = {"No ranking": alone or "No case has a time."}
    if "energy" not in rankings and (energy := " ".join(_lone_energy(good, entrant))):
        answers[headings["energy"]] = f"{energy} No rival's energy was measured for these cases."
    summary = Summary(
        scope=_scope(cases),
        verdicts={heading: Verdict(one_line(text), []) for heading, text in answers.items()},
        plot=_overview(completed, entrant, order, "total" in contests),
        table=_table(good, entrant, order, rankings),
        caveats=list(map(one_line, doubts)),
    )
    _add_sizes(summary, {headings[metric]: contests[metric] for metric in rankings})
    return summary


def _scope(cases: Sequence[Row]) -> str:
    devices = counted(len({row.device for row in cases}), "device")
    (kind,) = shortened([traits_module.shared(cases)], _LONGEST_SCOPE).values()
    return f"{counted(len(cases), 'case')} on {devices} ({kind})"


def _add_sizes(summary: Summary, contests: Mapping[str, Contest]) -> None:
    """Each metric's fullest kind of case, and then further kinds in turn while there is room."""
    left_out = "More kinds of case are in the full report, and --where brings one to this page."
    summary.caveats.append(left_out)
    turns = zip_longest(*(contest.kinds for contest in contests.values()))
    for turn, kinds in enumerate(turns):
        for (heading, contest), races in zip(contests.items(), kinds, strict=True):
            sentences = summary.verdicts[heading].sizes
            count = len(sentences)
            sentences += map(one_line, contest.by_size(races, brief=True) if races else ())
            if turn == _MOST_KINDS or not has_room(summary, squeezed=turn == 0):
                del sentences[count:]
                return
    summary.caveats.remove(left_out)


def _best_of_each_device(order: Sequence[Entrant]) -> list[Entrant]:
    return [own[0] for own in grouped(order, attrgetter("device")).values()]


def _table(
    good: Sequence[Row], entrant: _Namer, order: Sequence[Entrant], rankings: Mapping[str, Ranking]
) -> Table | None:
    if not order:
        return None
    columns = {}
    for metric, (leader, margins, *_) in rankings.items():
        cells = {one.rival: f"{figure(one.ratio)}x ({one.cases:,})" for one in margins}
        columns[_COLUMNS[metric]] = {leader: "best", **cells}
    for title, column in (("top GFLOP/s", "gflops"), ("top GB/s", "gbps")):
        if rated := grouped((row for row in good if getattr(row, column) > 0), entrant):
            rate = attrgetter(column)
            columns[title] = {one: figure(max(map(rate, own))) for one, own in rated.items()}
            break
    caption = (
        "Multiples of the best in each column, so less is better: geometric means over the cases "
        "that the two share, counted in brackets. A dash: none shared, or not measured."
    ) * bool(rankings)
    devices = _best_of_each_device(order)
    leaders = [ranking.leader for ranking in rankings.values()]
    kept = {*devices[:_MOST_DEVICES], *leaders}
    if len(order) <= _MOST_LIBRARIES or len(devices) == 1:
        kept.update(order[:_MOST_LIBRARIES])
    elif len(kept) < len(order):
        caption += " A device is listed with its best library."
    if len(kept) < len(order):
        caption += f" These are {len(kept)} of {len(order)} pairs of device and library."
    body = [
        [one.device, one.library, *(cells.get(one, "-") for cells in columns.values())]
        for one in order
        if one in kept
    ]
    return Table(["device", "library", *columns], body, caption.strip())


def _overview(
    good: Sequence[Row], entrant: _Namer, order: Sequence[Entrant], totals: bool
) -> Overview | None:
    """The kind of case that most devices ran, and each device's best library before any second."""
    kinds = grouped(good, lambda row: (traits_module.shared([row]), row.ndim))
    if not kinds:
        return None

    def fullness(own: Sequence[Row]) -> tuple[object, ...]:
        return -len({entrant(row).device for row in own}), -len(own), kind_order(own[0])

    cases = min(kinds.values(), key=fullness)
    # Of several batches, one that every device ran gives the cleanest curves.
    alike = min(grouped(cases, batch_key).values(), key=fullness)
    cases = alike if fullness(alike)[0] == fullness(cases)[0] else cases
    own = grouped(cases, entrant)
    present = [one for one in order if one in own]
    chosen = list(dict.fromkeys([*_best_of_each_device(present), *present]))[:_MOST_CURVES]
    (caption,) = shortened([traits_module.shared(cases)], _LONGEST_SCOPE).values()
    batches = listed((str(batch_key(row) or "auto") for row in cases), 3)
    caption += f", {cases[0].ndim}D, batch {batches}"
    if len(chosen) < len(present):
        caption += f"; {len(chosen)} of {len(present)} curves, the best of each device first"
    return Overview(caption, {str(one): own[one] for one in present if one in chosen}, totals)


def _limits(
    good: Sequence[Row], entrant: _Namer, order: Sequence[Entrant], rankings: Mapping[str, Ranking]
) -> Iterator[str]:
    """What the way of measuring leaves open, and how to settle it."""
    own = grouped(good, entrant)
    ran = set(map(problem, own[order[0]])) if order else set()
    strangers = [one for one in order[1:] if ran.isdisjoint(map(problem, own[one]))]
    if strangers and (unlike := _differences(own[order[0]], own[strangers[0]])):
        yield f"{order[0]} and {strangers[0]} differ in {unlike}: run the same cases on both."
    if rankings and any((row.rounds or 1) < 2 and "imported" not in tags(row) for row in good):
        yield ONE_ROUND


def _bases(based: Sequence[tuple[Row, str]], entrant: _Namer) -> Iterator[str]:
    """What the figures with transfers rest on."""
    bases = {
        basis: listed((entrant(row).device for row, _ in own), 3)
        for basis, own in grouped(based, lambda one: one[1]).items()
    }
    if lacking := bases.pop("", ""):
        yield f"Not ranked with transfers, which were not timed: {lacking}. Use --end-to-end."
    if bases.keys() - {NO_COPY}:
        each = "; ".join(f"{devices}: {basis}" for basis, devices in bases.items())
        yield f"The figures with transfers rest on this. {each}."


def _differences(ours: Sequence[Row], theirs: Sequence[Row]) -> str:
    traits: dict[str, traits_module.Trait] = {
        **traits_module.TRAITS,
        "batch": lambda row: str(batch_key(row) or "auto"),
        "size": attrgetter("shape"),
    }
    found = []
    for name, trait in traits.items():
        if not set(map(trait, ours)) & set(map(trait, theirs)):
            sides = (listed((trait(row) or "none" for row in own), 3) for own in (ours, theirs))
            found.append(f"{name} ({' against '.join(sides)})")
    return listed(found, 3)


def _lone_energy(good: Sequence[Row], entrant: _Namer) -> Iterator[str]:
    metered = grouped((row for row in good if row.energy_j > 0), entrant)
    for one, own in list(metered.items())[:_MOST_UNOPPOSED]:
        row = max(own, key=traits_module.size_order)
        energy = format_joules(per_item(row, row.energy_j))
        yield f"{one} uses {energy} at {row.shape}."
