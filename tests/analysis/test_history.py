"""What `history` finds in made-up nights, whose true changes are known."""

import random

import pytest
from made_up import command, refusal
from nightly import SIZES, commit_of, nights, step

import clbench
from scripts.history_trials import MACHINES, trials

FEW = SIZES[:6]


@pytest.fixture
def history(tmp_path):
    def find(count, *given, gate="10%", baseline=None, **how):
        files = nights(tmp_path, count, *given, **{"sizes": FEW, "noise": 0.03, **how})
        return clbench.history(*files, fail_if_slower=gate, baseline=baseline)

    return find


def found(history, *more):
    """Each change's night, backend and whichever columns are named."""
    frame = history.changes.assign(night=lambda f: f["run"].str.extract(r"(\d+)")[0].astype(int))
    return list(frame[["night", "backend", *more]].itertuples(index=False, name=None))


def both(*changes):
    return lambda *case: changes[0](*case) * changes[1](*case)


@pytest.mark.parametrize("tries", [10, pytest.param(400, marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("machine", ["Two backends", "5% more noise, shared by a night's cases"])
def test_false_alarms_are_rare_and_the_commit_is_right(machine, tries):
    tally = trials(MACHINES[machine], tries)
    assert max(tally["false alarm"], tally["gate trips on noise"]) <= 0.05 * tries
    assert min(tally["right commit"], tally["gate trips"]) >= 0.9 * tries


def test_a_slowdown_is_placed_on_its_first_commit_whatever_the_order_of_files(tmp_path):
    files = nights(tmp_path, 20, step(12))
    random.Random(0).shuffle(files)
    history = clbench.history(*files, files[0])
    (change,) = history.changes.itertuples()
    assert (change.commit, change.previous_commit) == (commit_of(12), commit_of(11))
    assert (change.backend, change.cases, change.cause) == ("builtin", 14, "code")
    assert change.slowdown == pytest.approx(0.2, abs=0.03)
    assert change.date.startswith("2026-03-13")
    assert "20 runs from 2026-03-01 to 2026-03-20" in str(history)


def test_noise_alone_is_no_change(history):
    calm = history(20, shared=0.05)
    assert (len(calm.changes), calm.passed) == (0, True)
    assert "commit" in calm.changes
    assert str(calm).startswith("No lasting change")


def test_two_steps_a_revert_and_single_cases(history):
    two = history(18, both(step(5, 1.3), step(11, 0.5, "vkfft", [128])))
    assert found(two, "cases") == [(5, "builtin", 6), (11, "vkfft", 1)]
    assert two.changes.touched[1] == "128"
    reverted = history(16, step(6, 1.3, end=9))
    assert found(reverted, "undone_in") == [(6, "builtin", commit_of(9)), (9, "builtin", "")]
    assert (two.passed, reverted.passed) == (False, True)


def test_cases_that_change_in_consecutive_nights_have_their_own_commits(history):
    near = history(20, both(step(9, 1.5, sizes=[64]), step(10, 1.5, sizes=[256])), outliers=0)
    assert found(near, "touched") == [(9, "builtin", "64"), (10, "builtin", "256")]


def test_a_slow_drift_adds_up(history):
    drift = history(30, lambda night, backend, _: 1.01 ** (night * (backend == "builtin")))
    assert {backend for _, backend in found(drift)} == {"builtin"}
    assert not drift.passed


def test_cases_that_come_go_or_fail_change_nothing(history):
    def patchy(night, backend, size):
        if size < 256 if night > 7 else size > 512:
            return None
        return "wrong" if (night, backend) == (5, "vkfft") else "unsupported" if size == 512 else 1

    calm = history(16, patchy)
    assert (found(calm), calm.passed) == ([], True)


def test_a_change_in_a_gap_is_named_with_the_last_run_before_it(history):
    gap = history(
        16, lambda n, b, s: "error" if b == "builtin" and n in (6, 7) else step(7)(n, b, s)
    )
    assert found(gap, "previous_commit") == [(8, "builtin", commit_of(5))]


@pytest.mark.parametrize(
    ("header", "cause", "told", "passed"),
    [
        ({"driver": "560"}, "driver", "driver: 550.1 -> 560", False),
        ({"name": "New"}, "machine", "device: GPU -> New", True),
        ({"versions": {"clbench": "1.1"}}, "library", "clbench: 1.0 -> 1.1", False),
        ({"versions": {"pyvkfft": "2026"}}, "code", "", False),  # builtin does not use it
        ({"method": 2}, "method", "method version: 1 -> 2", False),
        ({"commit": commit_of(6)}, "unknown", "", False),
        ({"commit": ""}, "unknown", "", False),
    ],
)
def test_the_cause_of_a_change(history, header, cause, told, passed):
    changed = history(14, step(7, 1.4), lambda night: dict(header) if night >= 7 else {})
    assert found(changed, "cause", "differences") == [(7, "builtin", cause, told)]
    assert changed.passed == passed


def test_a_fact_that_changes_every_night_explains_nothing(history):
    changed = history(14, step(7, 1.4), lambda night: {"state": {"cpu_affinity": str(night)}})
    assert found(changed, "cause") == [(7, "builtin", "code")]


def test_several_runs_of_each_commit(history):
    changed = history(18, step(9), lambda night: {"commit": f"v{night // 3}"})
    assert found(changed, "commit", "previous_commit") == [(9, "builtin", "v3", "v2")]


@pytest.mark.parametrize("other", [{"name": "Slow"}, {"driver": "470"}])
def test_machines_side_by_side_are_kept_apart(tmp_path, other):
    def header(night):
        return {"date": f"2026-03-{night + 1:02}T09:00:00+05:00", **other}

    files = nights(tmp_path, 12, step(6, 1.3), sizes=FEW, noise=0.02)
    files += nights(tmp_path, 12, lambda *_: 3, header, stem="other", sizes=FEW, noise=0.02)
    history = clbench.history(*files, fail_if_slower="10%")
    assert found(history, "run", "cause") == [(6, "builtin", "night6", "code")]
    assert not history.passed  # although the other machine's run is the newest


def test_the_gate_on_the_newest_run_alone(history):
    slow = history(12, step(11, 1.3))
    assert (found(slow), slow.passed) == ([], False)
    assert commit_of(11)[:7] in slow.gate_failures[0]
    assert history(12, step(11, 1.3), gate="50%").passed
    assert history(12, step(11, 0.5)).passed
    assert history(12, step(9, 1.5, end=10)).passed  # one bad night, which is over
    assert history(12, step(5, 1.3, end=11)).passed  # mended tonight


@pytest.mark.parametrize("start", [11, 10, 9])
def test_the_gate_stays_tripped_while_one_case_becomes_a_lasting_change(history, start):
    slow = history(12, step(start, 2, sizes=[128]), outliers=0)
    assert [commit_of(start)[:7] in text for text in slow.gate_failures] == [True]


def test_an_outlier_like_earlier_ones_does_not_trip_the_gate(history):
    assert history(12, both(step(3, 2, sizes=[64], end=4), step(11, 2, sizes=[128]))).passed


def test_a_baseline_accepts_what_was_lost_up_to_it(history):
    assert history(14, step(5, 1.3), baseline=commit_of(5)[:7]).passed
    assert not history(14, step(5, 1.3), baseline="night4").passed
    with pytest.raises(clbench.InputError, match="no run or commit matches"):
        history(5, baseline="main")


def test_a_case_that_broke_trips_the_gate_until_it_is_mended(history):
    def broken(first, end):
        return lambda n, b, s: "wrong" if first <= n < end and (b, s) == ("vkfft", 64) else 1

    (failure,) = history(8, broken(5, 8)).gate_failures
    assert f"vkfft at 64 was ok, and is wrong since commit {commit_of(5)[:7]}" in failure
    assert history(8, broken(5, 7)).passed
    assert history(8, broken(0, 8)).passed


def test_a_newest_run_with_no_case_trips_the_gate(history):
    assert not history(6, lambda night, *_: night < 5 or None, outliers=0).passed
    assert history(6, lambda night, *_: night != 3 or None, outliers=0).passed


def test_the_gate_says_what_it_cannot_judge(tmp_path, history):
    moved = history(8, step(7, 2), lambda night: {"name": "New"} if night == 7 else {})
    assert moved.passed
    assert "could not judge builtin and vkfft" in str(moved)
    files = [tmp_path / f"night{night}.jsonl" for night in range(3)]
    assert "needs 4 runs" in refusal("history", *files, "--fail-if-slower", "10%")
    assert command("history", *files)[1].startswith("Too few runs to tell")


def test_an_exported_table_gives_the_same_changes(tmp_path):
    files = nights(tmp_path, 10, step(5, 1.4), sizes=FEW)
    clbench.export(*files, output=tmp_path / "all.csv")
    assert found(clbench.history(tmp_path / "all.csv"), "commit") == [(5, "builtin", commit_of(5))]
