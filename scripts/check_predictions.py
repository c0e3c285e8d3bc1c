"""Trace each program, make the switch that its verdict prints, and time it against the prediction.

    python scripts/check_predictions.py [SCRIPT...]        # default: those in examples/

It needs scikit-image and a quiet machine, and exits with 1 if a prediction is off by over 25%.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from clbench.analysis.workload.verdict import judge, recorded_workload
from clbench.results.load import results_of

EXAMPLES = Path(__file__).parents[1] / "examples"
MEASURE = "--backend builtin,fftw,scipy --option fftw.effort=estimate --time-budget 0.1"
ROUNDS = 3  # of the measurement, and of the later runs, as a machine's speed wanders
MOST_ERROR = 0.25


def python(*words, **variables):
    """Its output and its seconds."""
    start = time.perf_counter()
    command, environment = [sys.executable, *map(str, words)], os.environ | variables
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, env=environment)
    return done.stdout, time.perf_counter() - start


def holds(script: Path, folder: Path) -> bool:
    work, results, switched = folder / "work.toml", folder / "work.jsonl", folder / script.name
    expected, _ = python("-m", "clbench", "trace", "-o", work, script)
    printed, _ = python(
        "-m", "clbench", "workload", work, "-o", results, "--rounds", ROUNDS, *MEASURE.split()
    )
    print(printed)
    loaded = results_of([results])
    verdict = judge(recorded_workload(loaded), loaded)
    if not (switch := verdict.recommended):
        return False
    lines = re.findall(r"^    (.*\n)", printed.partition("imports:")[2], re.MULTILINE)
    switched.write_text("".join(lines) + script.read_text("utf-8"), "utf-8")
    empty_caches = dict.fromkeys(("POCL_CACHE_DIR", "CUDA_CACHE_PATH"), str(folder / "kernels"))
    good = True
    for run, predicted, times in (
        ("first run", switch.first_run_s, 1),
        ("later runs", switch.run_s, ROUNDS),
    ):
        outputs, taken = zip(*(python(switched, **empty_caches) for _ in range(times)), strict=True)
        seconds, is_same = statistics.median(taken), {*outputs} == {expected}
        error = seconds / predicted - 1
        print(
            f"{script.name}: {verdict.workload.program.seconds:.1f} s. "
            f"With {switch.entrant.library}, {run}: predicted {predicted:.1f} s, "
            f"measured {seconds:.1f} s ({error:+.0%}), "
            f"{'same' if is_same else 'DIFFERENT'} output",
            flush=True,
        )
        good &= abs(error) <= MOST_ERROR and is_same
    return good


if __name__ == "__main__":
    outcomes = []
    for name in sys.argv[1:] or sorted(EXAMPLES.glob("*.py")):
        with tempfile.TemporaryDirectory() as scratch:
            outcomes.append(holds(Path(name), Path(scratch)))
    sys.exit(not all(outcomes))
