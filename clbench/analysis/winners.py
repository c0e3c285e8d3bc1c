"""Who wins at each size under each condition."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from clbench.analysis import traits
from clbench.analysis.ranking import Margin, Race, Ranking, Verdict, rank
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
    usual = sorted(parts, key=lambda one: list(map(traits.usual_order, one.words)))
    contested = {key: sum(len(race) > 1 for _, race, _ in own) for key, own in parts.items()}
    fullest = sorted(filter(contested.get, usual), key=lambda key: -contested[key])
    kept = [key for key in usual if key in fullest[:most_rows]]
    kept.sort(key=lambda key: list(races).index(key.metric))
    bands = min(_MOST_BANDS, most_rows // (len(kept) or 1))
    sizes = _ranges([one[2] for key in kept for one in parts[key]], BAND * bands)
    column = {shape: at for at, shapes in enumerate(sizes) for shape in shapes}
    places = len({entrant.place for _, race, _ in every for entrant in race})

    def win(own: Sequence[tuple[str, Race, Row]]) -> Win:
        ranking = rank([race for _, race, _ in own], own[0][0])
        alone = places > 1 and not ranking.elsewhere  # no other device ran these cases
        return Win(ranking, {} if alone else ranking.verdicts(), ranking.leader in found.faulty)

    ranges = {key: grouped(parts[key], lambda one: column[one[2].shape]) for key in kept}
    cells = {key: {at: win(own) for at, own in part.items()} for key, part in ranges.items()}
    return Winners(sizes, cells, len(fullest) - len(kept))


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
