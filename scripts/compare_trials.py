"""How often `clbench compare` is right, over tries drawn from one pool of real rounds.

    python scripts/compare_trials.py results/pool.jsonl --rounds 10

If the pool does not exist it is measured first: 40 cases, on the default device. Each try deals
different rounds of it to two runs, so any change that is found between them is a false alarm.
A slowdown is made by stretching the samples of the second run.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

import clbench
from clbench.results.case import Case
from clbench.results.file import ResultFile, read
from clbench.results.frame.merge import merge

SIZES = "16..8192 100 120 240 360 480 720 1000 1080 1920 3000"
GATE = "10%"
BACKEND_SLOWDOWN = 1.30
CASE_SLOWDOWN = 1.15


def measure(args: argparse.Namespace) -> None:
    on_gpu = clbench.open_device().info.kind == "gpu"
    clbench.run(
        "fft",
        sizes=SIZES,
        backend="builtin,vkfft" if on_gpu else "builtin,fftw",
        working_set=None if on_gpu else "2MiB",
        time_budget=args.time_budget,
        rounds=args.pool_rounds or 3 * args.rounds,
        no_peaks=True,
        output=args.pool,
        progress=False,
    )


def run_of(
    pool: ResultFile, rounds: Sequence[int], name: str, stretch: Callable[[Case], float]
) -> pd.DataFrame:
    records = (
        replace(record, samples=tuple(time * stretch(record.case) for time in record.samples))
        for record in pool.records
        if record.round in rounds
    )
    return merge(pool.run, records, name)


def one_try(pool: ResultFile, rounds: Sequence[int], chance: random.Random) -> dict[str, bool]:
    half = len(rounds) // 2
    before = run_of(pool, rounds[:half], "before", lambda case: 1)

    def compare(stretch: Callable[[Case], float]) -> clbench.Comparison:
        after = run_of(pool, rounds[half:], "after", stretch)
        return clbench.compare(before, after, fail_if_slower=GATE)

    victim = chance.choice([record.case for record in pool.records if record.status == "ok"])
    unchanged = compare(lambda case: 1)
    verdicts = Counter(unchanged.cases["verdict"])
    slow_backend = compare(lambda case: BACKEND_SLOWDOWN if case.backend == victim.backend else 1)
    slow_case = compare(lambda case: CASE_SLOWDOWN if case == victim else 1)
    few_alarms = verdicts["faster"] + verdicts["slower"] <= 2
    return {
        "No change: at most 2 cases `faster` or `slower`, and the gate passes": (
            few_alarms and unchanged.passed
        ),
        "No change: at least 9 cases in 10 are `same`": verdicts["same"] >= 0.9 * verdicts.total(),
        "One backend 30% slower: the gate trips": not slow_backend.passed,
        "One case 15% slower: the gate trips": not slow_case.passed,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pool", type=Path, help="a result file with at least twice --rounds rounds")
    parser.add_argument("--rounds", type=int, default=10, help="of each of the two runs")
    parser.add_argument("--tries", type=int, default=100)
    parser.add_argument("--pool-rounds", type=int, help="of a new pool; default: 3 x --rounds")
    parser.add_argument("--time-budget", type=float, help="for a case of a new pool, in seconds")
    args = parser.parse_args()
    if not args.pool.exists():
        measure(args)
    pool = read(args.pool)
    counts = Counter(record.round for record in pool.records)
    whole = sorted(number for number, count in counts.items() if count == max(counts.values()))
    needed = 2 * args.rounds
    if len(whole) < needed:
        parser.error(f"the pool has {len(whole)} whole rounds, and two runs need {needed}")

    chance = random.Random(0)
    shuffled = [one_try(pool, chance.sample(whole, needed), chance) for _ in range(args.tries)]
    # Shuffling hides a drift that lasts for a whole run. Runs that follow each other do not.
    starts = range(len(whole) - needed + 1)
    in_order = [one_try(pool, whole[start : start + needed], chance) for start in starts]
    devices = ", ".join(pool.run.devices)
    print(f"{devices}: {max(counts.values())} cases, {args.rounds} of {len(whole)} rounds a run\n")
    print("| Outcome | Rounds drawn at random | Consecutive rounds |\n|---|---:|---:|")
    for outcome in shuffled[0]:
        tallies = (f"{sum(t[outcome] for t in ts)} of {len(ts)}" for ts in (shuffled, in_order))
        print(f"| {outcome} | {' | '.join(tallies)} |")


if __name__ == "__main__":
    main()
