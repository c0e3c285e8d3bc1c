import numpy as np
import pytest
from scipy import stats

from clbench.results._inference import (
    Difference,
    difference,
    mean_difference,
    significant,
    verdicts,
)

BEFORE, AFTER = [0.0, 0.2, 0.1, 0.05], [0.3, 0.9, 0.5, 0.35]


@pytest.mark.parametrize("paired", [False, True])
def test_a_difference_agrees_with_scipy(paired):
    test = stats.ttest_rel if paired else lambda a, b: stats.ttest_ind(a, b, equal_var=False)
    expected = test(BEFORE, AFTER)
    found = difference(dict(enumerate(BEFORE)), dict(enumerate(AFTER)), paired)
    assert found.p_value() == pytest.approx(expected.pvalue)
    assert found.interval() == pytest.approx(np.exp(expected.confidence_interval()))


def test_verdicts():
    family = [
        Difference(0.02, 0.001, 8),  # significant, yet within 5%
        Difference(0.3, 0.01, 8),
        Difference(-0.3, 0.01, 8),
        Difference(0.0, 0.1, 8),
        Difference(1.0),  # one round
    ]
    assert verdicts(family) == ["same", "faster", "slower", "unclear", "unclear"]


def test_many_comparisons_raise_the_bar():
    borderline, nothing = Difference(0.3, 0.1, 8), Difference(0.0, 0.1, 8)
    assert significant([borderline]) == [True]
    assert not any(significant([borderline, *[nothing] * 39]))


def test_rounds_that_drift_together_raise_no_more_false_alarms():
    """Counting each of the 40 cases as evidence would raise an alarm in most tries."""
    random = np.random.default_rng(0)
    alarms = 0
    for _ in range(200):
        sides = random.normal(0, 0.15, (2, 1, 10)) + random.normal(0, 0.1, (2, 40, 10))
        pairs = [
            (dict(enumerate(a)), dict(enumerate(b))) for a, b in zip(*sides.tolist(), strict=True)
        ]
        alarms += mean_difference(pairs, paired=False).p_value() < 0.05
    assert 2 <= alarms <= 18


def test_a_round_that_was_cut_short_adds_no_spread():
    quick = {0: 0.0, 1: 0.01, 2: 0.02}, {0: 0.0, 1: 0.01, 2: 0.02}
    slow = {0: 5.0, 1: 5.01, 2: 5.02}, {0: 5.0, 1: 5.01}
    assert mean_difference([quick, slow], paired=False).error < 0.01
