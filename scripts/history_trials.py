"""How often `clbench history` is right, on seeded histories: the table in docs/history.md."""

import argparse
from collections import Counter
from typing import NamedTuple

import numpy as np

from clbench.analysis.history.changes import traced
from clbench.analysis.history.newest import gate_of, newest
from clbench.results.frame.row import Row
from clbench.results.load import Results

RUNS, CASES, NOISE, STEP, GATE = 30, 28, 0.05, 1.2, 0.1


class Machine(NamedTuple):
    backends: int = 2
    outliers: float = 0.03  # the share of figures that are 1.2 to 3 times too long
    shared: float = 0  # further noise, the same for all cases of a run
    bad_runs: float = 0  # the share of runs that are 1.2 to 2 times too long throughout


MACHINES = {
    "Two backends": Machine(),
    "One backend": Machine(backends=1),
    "Four backends": Machine(backends=4),
    "5% more noise, shared by a night's cases": Machine(shared=0.05),
    "The same, with one backend": Machine(backends=1, shared=0.05),
    "One night in 20 is slow throughout": Machine(bad_runs=0.05),
}


def noisy_times(rng, machine):
    logs = rng.normal(0, NOISE, (RUNS, CASES)) + rng.normal(0, machine.shared, (RUNS, 1))
    times = np.exp(logs)
    for share, most, shape in (
        (machine.outliers, 3, times.shape),
        (machine.bad_runs, 2, (RUNS, 1)),
    ):
        times *= np.where(rng.random(shape) < share, rng.uniform(1.2, most, shape), 1)
    return times


def judged(times, backends):
    """The lasting changes, and whether the gate trips. Case k is of backend k % `backends`."""
    same = Row(benchmark="fft", status="ok", device="GPU")
    rows = [
        same._replace(
            backend=str(case % backends),
            shape=str(1 + case // backends),
            run=str(run),
            commit=str(run),
            time_s=time,
        )
        for (run, case), time in np.ndenumerate(times)
    ]
    found = traced(Results(None, rows, {}, []), "time")
    return found.changes, bool(gate_of(found, newest(found, 0), GATE, 0, {}).too_slow)


def trials(machine, count, seed=0):
    rng, tally, first = np.random.default_rng(seed), Counter(), slice(0, None, machine.backends)
    for _ in range(count):
        changes, tripped = judged(noisy_times(rng, machine), machine.backends)
        tally.update({"false alarm": bool(changes), "gate trips on noise": tripped})

        times, start = noisy_times(rng, machine), rng.integers(3, RUNS - 2)
        times[start:, first] *= STEP
        changes, tripped = judged(times, machine.backends)
        places = [(one.track.line.backend, one.first) for one in changes]
        tally.update({"right commit": ("0", start) in places, "gate trips": tripped})
        tally["and nothing else"] += places == [("0", start)]

        times = noisy_times(rng, machine)
        times[-1, first] *= STEP
        tally["gate trips in the first night"] += judged(times, machine.backends)[1]
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=400)
    count = parser.parse_args().tries
    for name, machine in MACHINES.items():
        tally = trials(machine, count)
        print(f"{name}:", ", ".join(f"{what} {100 * n / count:.1f}%" for what, n in tally.items()))


if __name__ == "__main__":
    main()
