import math
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import stats

from clbench.analysis.inference import (
    Difference,
    Spread,
    difference,
    mean_difference,
    slower,
    verdicts,
    visible_slowdown,
)

BEFORE, AFTER = [0.0, 0.2, 0.1, 0.05], [0.3, 0.9, 0.5, 0.35]


def between(before, after, paired=False):
    return difference(dict(enumerate(before)), dict(enumerate(after)), paired)


def measured(mean, error):
    return Difference(mean, (Spread(error, 8),))


def families(before, after):
    """The cases and the mean of two arrays of log times, with a row for each case."""
    sides = ([dict(enumerate(case)) for case in side.tolist()] for side in (before, after))
    pairs = list(zip(*sides, strict=True))
    return [difference(*pair, False) for pair in pairs], [mean_difference(pairs, False)]


def false_alarms(rounds, noises, tries):
    """How often 28 unchanged cases get any `faster` or `slower`, and trip a gate of 0%."""
    random = np.random.default_rng(0)
    wrong = tripped = 0
    for _ in range(tries):
        runs = (random.normal(0, noise, (28, n)) for n, noise in zip(rounds, noises, strict=True))
        both = families(*runs)
        wrong += any({"faster", "slower"} & set(verdicts(family)) for family in both)
        tripped += any(any(slower(family)) for family in both)
    return wrong / tries, tripped / tries


def test_a_paired_interval_agrees_with_scipy():
    expected = np.exp(stats.ttest_rel(BEFORE, AFTER).confidence_interval())
    assert between(BEFORE, AFTER, paired=True).interval() == pytest.approx(expected)


def test_sides_with_like_spreads_get_welchs_interval():
    after = [value + 0.3 for value in BEFORE]
    expected = np.exp(stats.ttest_ind(BEFORE, after, equal_var=False).confidence_interval())
    assert between(BEFORE, after).interval() == pytest.approx(expected)


def test_an_interval_is_never_narrower_than_one_sides_own():
    short = [0.0, 0.1]
    low, high = stats.ttest_1samp(short, 0).confidence_interval()
    assert between(short, AFTER * 3).reach() == pytest.approx((high - low) / 2)


def test_verdicts():
    family = [
        measured(0.02, 0.001),  # significant, yet within 5%
        measured(0.3, 0.01),
        measured(-0.3, 0.01),
        measured(0.0, 0.1),
        Difference(1.0),  # one round
    ]
    assert verdicts(family) == ["same", "faster", "slower", "unclear", "unclear"]
    assert slower(family) == [False, False, True, False, False]


def test_many_comparisons_raise_the_bar_and_clear_ones_do_not():
    borderline = measured(0.35, 0.1)
    assert verdicts([borderline]) == ["faster"]
    assert verdicts([borderline, *[measured(0.0, 0.1)] * 39])[0] == "unclear"
    assert verdicts([borderline, *[measured(5.0, 0.1)] * 39])[0] == "faster"


@pytest.mark.parametrize(
    ("rounds", "noises"),
    [
        ((2, 2), (0.2, 0.2)),
        ((2, 20), (0.2, 0.2)),
        ((3, 10), (0.1, 0.1)),
        ((3, 10), (0.1, 0.03)),
        ((20, 2), (0.03, 0.3)),
        ((5, 5), (0.3, 0.01)),
        ((10, 20), (0.3, 0.13)),  # about the worst mix
    ],
)
def test_false_alarms_stay_under_5_in_100(rounds, noises):
    assert max(false_alarms(rounds, noises, tries=400)) <= 0.05


@pytest.mark.exhaustive
@pytest.mark.parametrize("noises", [(0.3, 0.01), (0.3, 0.13), (0.3, 0.2), (0.2, 0.2), (0.1, 0.3)])
@pytest.mark.parametrize("rounds", list(combinations_with_replacement((2, 3, 5, 10, 20), 2)))
def test_false_alarms_over_a_grid_of_mixes(rounds, noises):
    assert max(false_alarms(rounds, noises, tries=1000)) <= 0.05


def test_false_alarms_when_each_try_has_its_own_rounds_and_each_case_its_own_noise():
    random = np.random.default_rng(0)
    alarms = 0
    for counts in random.integers(2, 21, (500, 2)):
        noises = np.exp(random.uniform(math.log(0.02), math.log(0.4), (2, 28, 1)))
        runs = (random.normal(0, noise, (28, n)) for n, noise in zip(counts, noises, strict=True))
        alarms += any({"faster", "slower"} & set(verdicts(family)) for family in families(*runs))
    assert alarms <= 25


def test_false_alarms_when_noise_only_ever_slows_a_round():
    random = np.random.default_rng(0)
    alarms = 0
    for _ in range(400):
        runs = (random.exponential(0.15, (28, count)) for count in (5, 20))
        alarms += any({"faster", "slower"} & set(verdicts(family)) for family in families(*runs))
    assert alarms <= 20


def test_the_gate_sees_one_case_15_percent_slower_on_a_quiet_device():
    random = np.random.default_rng(0)
    for _ in range(100):
        before, after = random.normal(0, 0.01, (2, 40, 5))
        after[0] += math.log(1.15)
        cases, _ = families(before, after)
        assert slower(cases)[0]
        assert cases[0].speedup < 1 / 1.1
        assert verdicts(cases).count("same") >= 36


def test_the_gate_sees_a_backend_30_percent_slower_on_a_noisy_machine():
    random = np.random.default_rng(0)
    for _ in range(100):
        # Two runs of two backends, whose 20 cases drift together in each round.
        times = random.normal(0, 0.2, (2, 2, 20, 10)) + random.normal(0, 0.06, (2, 1, 1, 10))
        times[1, 0] += math.log(1.3)
        means = [families(before, after)[1][0] for before, after in zip(*times, strict=True)]
        assert slower(means)[0]
        assert means[0].speedup < 1 / 1.1


@pytest.mark.parametrize("rounds", [[0.0], [0.0, 0.5], [0.0, 0.5, 1.0]])
def test_a_difference_beyond_any_noise_needs_no_more_rounds(rounds):
    def verdict(factor):
        apart = between(rounds, [value + math.log(factor) for value in rounds])
        return verdicts([apart, *[between(rounds, rounds)] * 27])[0]

    assert [verdict(factor) for factor in (246, 1 / 246, 3)] == ["slower", "faster", "unclear"]


def test_one_stalled_round_is_no_verdict():
    assert verdicts([between([0.0, 0.0], [0.0, math.log(1000)])]) == ["unclear"]


@pytest.mark.parametrize("rounds", [BEFORE, [0.0, 0.5, 1.0]])
def test_the_visible_slowdown_is_where_the_gate_starts_to_trip(rounds):
    unchanged = between(rounds, rounds)
    least = math.log1p(visible_slowdown(unchanged, 40))
    for share, trips in ((0.99, False), (1.01, True)):
        slowed = between(rounds, [value + share * least for value in rounds])
        assert slower([slowed, *[unchanged] * 39])[0] == trips


def test_rounds_that_drift_together_raise_no_more_false_alarms():
    """Counting each of the 40 cases as evidence would raise an alarm in most tries."""
    random = np.random.default_rng(0)
    alarms = 0
    for _ in range(200):
        sides = random.normal(0, 0.15, (2, 1, 10)) + random.normal(0, 0.1, (2, 40, 10))
        alarms += families(*sides)[1][0].differs(0.05)
    assert 2 <= alarms <= 18


def test_a_round_that_was_cut_short_adds_no_spread():
    quick = {0: 0.0, 1: 0.01, 2: 0.02}, {0: 0.0, 1: 0.01, 2: 0.02}
    slow = {0: 5.0, 1: 5.01, 2: 5.02}, {0: 5.0, 1: 5.01}
    assert mean_difference([quick, slow], paired=False).spreads[0].error < 0.01
