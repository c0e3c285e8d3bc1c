"""Who wins at each size under each condition."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from clbench.analysis import traits
from clbench.analysis.ranking import Margin, Race, Ranking, Verdict, rank, without
from clbench.analysis.recommendation import Recommendation
from clbench.results.frame.row import Row, grouped

BAND = 14  # sizes side by side in a picture
_MOST_BANDS = 3
_TRAITS: dict[str, traits.Trait] = {
    **traits.TRAITS,
    "batch": traits.batch_name,
    "cache": traits.cache_name,
}


class Condition(NamedTuple):
    words: tuple[str, ...]  # the values of the traits that vary
    metric: str


class Win(NamedTuple):
    ranking: Ranking
    verdicts: dict[Margin, Verdict]  # none if nobody, or no other device, ran these cases
    was_wrong: bool


class Winners(NamedTuple):
    sizes: list[list[str]]  # the shapes of each range
    cells: dict[Condition, dict[int, Win]]  # by the index of the range
    left_out: int  # conditions


def winners(found: Recommendation, most_rows: int) -> Winners:
    """Each condition takes a row in each band. Of too many sizes, neighbours share a cell."""
    races = found.races
    every = [(metric, race, _sample(race)) for metric, own in races.items() for race in own]
    differing = [_TRAITS[name] for name in traits.varying([one[2] for one in every], _TRAITS)]
    parts = grouped(every, lambda one: Condition(tuple(t(one[2]) for t in differing), one[0]))
    places = len({entrant.place for _, race, _ in every for entrant in race})
    # The map is for what rivals ran, and above all for what several devices ran.
    rivalled = [one for one in every if len(one[1]) > 1]
    rivalled = [one for one in rivalled if len({e.place for e in one[1]}) > 1] or rivalled
    contested = {id(race) for _, race, _ in rivalled}
    cases = {
        key: [row for _, race, row in own if id(race) in contested] for key, own in parts.items()
    }
    usual = sorted(
        filter(cases.get, parts), key=lambda one: list(map(traits.usual_order, one.words))
    )
    fullest = sorted(usual, key=lambda key: -len(cases[key]))[:most_rows]
    kept = [key for metric in races for key in usual if key.metric == metric and key in fullest]
    bands = min(_MOST_BANDS, most_rows // (len(kept) or 1))
    sizes = _ranges([row for key in kept for row in cases[key]], BAND * bands)
    column = {shape: at for at, shapes in enumerate(sizes) for shape in shapes}

    def win(own: Sequence[tuple[str, Race, Row]]) -> Win:
        ranking = rank([race for _, race, _ in own], own[0][0])
        if ranking.twin and ranking.twin < ranking.leader:  # or noise would pick each tile's name
            ranking = rank(without(ranking.races, [ranking.leader]), ranking.metric)
        alone = places > 1 and not ranking.elsewhere  # no other device ran these cases
        return Win(ranking, {} if alone else ranking.verdicts(), ranking.leader in found.faulty)

    cells = {}
    for key in kept:
        shown = (one for one in parts[key] if one[2].shape in column)
        cells[key] = {
            at: win(own) for at, own in grouped(shown, lambda one: column[one[2].shape]).items()
        }
    others = (own for key, own in parts.items() if key not in kept)
    return Winners(sizes, cells, sum(any(len(race) > 1 for _, race, _ in own) for own in others))


def _sample(race: Race) -> Row:
    return next(iter(race.values()))


def _ranges(cases: Sequence[Row], most: int) -> list[list[str]]:
    """At most `most`, if that allows one for each number of axes."""
    shapes = {row.shape: row for row in sorted(cases, key=traits.size_order)}.values()
    ranks = [[row.shape for row in own] for own in grouped(shapes, attrgetter("ndim")).values()]
    each = math.ceil(len(shapes) / most) or 1
    while sum(math.ceil(len(own) / each) for own in ranks) > max(most, len(ranks)):
        each += 1
    return [own[at : at + each] for own in ranks for at in range(0, len(own), each)]
