"""The search, on made-up times."""

import itertools

import numpy as np

from clbench.fft.model.target import Knobs
from clbench.tuning.search import is_real_gain, search

START = Knobs(radix=8, longest=1024, longest_column=1024, run=64, fused_block=2**20)


def searched(seconds, has_time=lambda repeats: True):
    seen = {START}

    def is_new(knobs):
        return knobs not in seen and not seen.add(knobs)

    return search(START, 1.0, "cpu", is_new, seconds, has_time)


def test_it_combines_gains():
    found = searched(lambda k: (0.8 if k.run == 128 else 1) * (0.5 if k.prefetch else 1))
    assert (found.winner.run, found.winner.prefetch, found.best_s) == (128, True, 0.4)


def test_a_plan_that_is_not_right_never_wins():
    found = searched(lambda k: None if k.run == 128 else 1.0)
    assert (found.winner, found.rejected) == (None, 1)


def test_a_plan_that_is_right_only_once_does_not_win():
    answers = itertools.chain([0.5], itertools.repeat(None))
    assert searched(lambda k: next(answers) if k.run == 128 else 1.0).winner is None


def test_noise_seldom_makes_a_winner():
    rng = np.random.default_rng(0)
    wins = sum(searched(lambda k: rng.lognormal(0, 0.1)).winner is not None for _ in range(200))
    assert wins <= 4


def test_a_steady_but_tiny_gain_is_not_kept():
    assert not is_real_gain([1.01] * 6, [1.0] * 6)
    assert is_real_gain([1.05] * 6, [1.0] * 6)


def test_it_stops_when_time_is_up():
    turns = iter([True, True, True])
    found = searched(lambda k: 1.0, lambda repeats: next(turns, False))
    assert (found.tried, found.out_of_time) == (3, True)


def test_time_is_not_short_when_there_is_nothing_to_try():
    found = search(START, 1.0, "cpu", lambda k: False, lambda k: 1.0, lambda repeats: False)
    assert (found.tried, found.out_of_time) == (0, False)
