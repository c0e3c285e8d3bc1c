"""A ranking agrees with its figures, whichever cases the files share."""

from statistics import geometric_mean

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from clbench.analysis.ranking import entrants_of, races_of, rank
from clbench.results.frame.row import Row

SIZES = [2**power for power in range(4, 12)]
TIMES = st.sampled_from([1.0, 1.01, 1.1, 2.0, 3.0, 50.0]) | st.floats(0.01, 100)
# For each device, the time of each size that it ran.
FILES = st.dictionaries(
    st.sampled_from("ABCDE"), st.dictionaries(st.sampled_from(SIZES), TIMES, min_size=1), min_size=2
)
MOST_WINS_BUT_SLOWER = {"A": {16: 1, 32: 1, 64: 9}, "B": {16: 1.01, 32: 1.01, 64: 1}}
CIRCLE = {"A": {16: 1, 64: 2}, "B": {16: 2, 32: 1}, "C": {32: 2, 64: 1}}
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def races(files):
    cases = [
        Row(
            backend="builtin", device=device, shape=str(size), points=size, status="ok", time_s=time
        )
        for device, times in files.items()
        for size, time in times.items()
    ]
    return races_of(cases, entrants_of(cases), "time")


def ratio(files, leader, rival, sizes):
    shared = [size for size in sizes if size in files[leader] and size in files[rival]]
    return geometric_mean(files[rival][size] / files[leader][size] for size in shared), len(shared)


@quick
@given(files=FILES)
@example(files=MOST_WINS_BUT_SLOWER)
@example(files=CIRCLE)
def test_a_leader_is_behind_nobody_on_the_cases_they_share(files):
    leader, margins, own, *_ = rank(races(files), "time")
    assert bool(margins) == any(sum(size in own for own in files.values()) > 1 for size in SIZES)
    sizes = [race[leader].points for race in own]
    for rival, quoted, count in margins:
        true, shared = ratio(files, leader.place.device, rival.place.device, sizes)
        assert (quoted, count) == (pytest.approx(true), shared)
        assert true > 1 - 1e-6
    assert margins == sorted(margins, key=lambda margin: margin.ratio)
    assert {margin.rival for margin in margins} == set().union(*own) - {leader}


@quick
@given(files=FILES)
def test_the_order_of_the_files_changes_no_ranking(files):
    backwards = dict(reversed(files.items()))
    assert rank(races(files), "time")[:2] == rank(races(backwards), "time")[:2]


def test_the_mean_ranks_and_not_the_count_of_wins():
    leader, (margin,), *_ = rank(races(MOST_WINS_BUT_SLOWER), "time")
    assert (leader.place.device, round(margin.ratio, 2)) == ("B", 2.07)


def test_a_circle_is_admitted():
    ranking = rank(races(CIRCLE), "time")
    assert ranking.narrowed and len(ranking.races) == 1
