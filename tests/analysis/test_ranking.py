"""A sentence agrees with its figure, whichever cases the files share."""

import re
from statistics import geometric_mean

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from made_up import fft, write

import clbench
from clbench.analysis.ranking import entrant_namer, races_of, rank, rank_by_size
from clbench.report.fastest import Contest, ranking_sentences
from clbench.report.text.words import figure
from clbench.results.frame.columns import rows

SIZES = [2**power for power in range(4, 12)]
TIMES = st.sampled_from([1.0, 1.01, 1.1, 2.0, 3.0, 50.0]) | st.floats(0.01, 100)
# For each device, the time of each size that it ran.
FILES = st.dictionaries(
    st.sampled_from("ABCDE"), st.dictionaries(st.sampled_from(SIZES), TIMES, min_size=1), min_size=2
)
MOST_WINS_BUT_SLOWER = {"A": {16: 1, 32: 1, 64: 9}, "B": {16: 1.01, 32: 1.01, 64: 1}}
CIRCLE = {"A": {16: 1, 64: 2}, "B": {16: 2, 32: 1}, "C": {32: 2, 64: 1}}
CLAIM = re.compile(
    r"(?:At|From) (\d+)(?: to (\d+))?: builtin on (\w) is fastest, "
    r"(?:level with|([\d.]+)x as fast as) builtin on (\w)"
)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def cases_of(tmp_path_factory):
    (sample,) = rows(clbench.load(write(tmp_path_factory.mktemp("r") / "r.jsonl", [fft()])))
    return lambda files: [
        sample._replace(run=device, device=device, shape=str(size), points=size, time_s=time)
        for device, times in files.items()
        for size, time in times.items()
    ]


def ratio(files, leader, rival, sizes):
    shared = [size for size in sizes if size in files[leader] and size in files[rival]]
    return geometric_mean(files[rival][size] / files[leader][size] for size in shared), len(shared)


@quick
@given(files=FILES)
@example(files=MOST_WINS_BUT_SLOWER)
@example(files=CIRCLE)
def test_a_leader_is_behind_nobody_on_the_cases_they_share(cases_of, files):
    cases = cases_of(files)
    races = races_of(cases, entrant_namer(cases), "time")
    assert len(races) == sum(sum(size in own for own in files.values()) > 1 for size in SIZES)
    for leader, margins, own, _ in (
        [rank(races, "time"), *rank_by_size(races, "time")] if races else []
    ):
        sizes = [race[leader].points for race in own]
        for rival, quoted, count in margins:
            true, shared = ratio(files, leader.device, rival.device, sizes)
            assert (quoted, count) == (pytest.approx(true), shared)
            assert true > 1 - 1e-6
        assert margins == sorted(margins, key=lambda margin: margin.ratio)
        assert {margin.rival for margin in margins} == set().union(*own) - {leader}


@quick
@given(files=FILES)
@example(files=MOST_WINS_BUT_SLOWER)
@example(files=CIRCLE)
def test_a_sentence_can_be_checked_from_the_sizes_it_names(cases_of, files):
    sentences = [one for one in ranking_sentences(cases_of(files))["time"] if "is fastest" in one]
    assert len(sentences) <= 4
    assert bool(sentences) == any(sum(size in own for own in files.values()) > 1 for size in SIZES)
    for sentence in sentences:
        first, last, leader, quoted, rival = CLAIM.match(sentence).groups()
        sizes = [size for size in SIZES if int(first) <= size <= int(last or first)]
        true = ratio(files, leader, rival, sizes)[0]
        assert float(quoted or 1) == pytest.approx(true, rel=0.006) or "each loses" in sentence
        assert float(quoted or 1) >= 1


@quick
@given(files=FILES)
def test_the_order_of_the_files_changes_no_ranking(cases_of, files):
    def ranked(cases):
        races = races_of(cases, entrant_namer(cases), "time")
        return races and rank(races, "time")[:2]

    assert ranked(cases_of(files)) == ranked(cases_of(dict(reversed(files.items()))))


def test_the_mean_ranks_and_not_the_count_of_wins(cases_of):
    cases = cases_of(MOST_WINS_BUT_SLOWER)
    leader, (margin,), *_ = rank(races_of(cases, entrant_namer(cases), "time"), "time")
    assert (leader.device, figure(margin.ratio)) == ("B", "2.07")


def test_a_circle_is_admitted(cases_of):
    cases = cases_of(CIRCLE)
    first = next(Contest(cases, entrant_namer(cases), "time").overall())
    assert first.endswith("as builtin on B. That is on 1 case: on all, each loses to another.")


def test_leads_that_flicker_make_no_ranges(cases_of):
    files = {"A": dict.fromkeys(SIZES, 1), "B": dict(zip(SIZES, [0.99, 1.05] * 4, strict=True))}
    assert ranking_sentences(cases_of(files))["time"][0].startswith("From 16 to 2048: builtin on A")
