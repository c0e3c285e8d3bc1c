"""Sets the distributed FFT against `fftw-mpi` on one machine, with one core for each rank.

    python scripts/scaling_run.py FOLDER [--ranks 2 4 8 16] [--mpiexec COMMAND] [FFT OPTIONS...]

It writes FOLDER/distributed-N.jsonl for each count, and measures only what those files lack. It
prints each speed-up and their geometric mean. For the counts beyond the first two, it also prints
the estimate that those two give.
"""

import argparse
import math
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

import clbench
from clbench.analysis import scaling
from clbench.base.units import format_seconds
from clbench.results.frame.columns import rows

SIZES = ["--sizes", "256x256x256", "512x512x512"]
SWEEP = ["fft", "--distributed", "--backend", "builtin,fftw-mpi", "--device", "cpu", "--resume"]


def summarize(files: list[Path]) -> None:
    series = scaling.strong([row for row in rows(clbench.load(*files)) if row.measured])
    peer = {(r.shape, r.ranks): r.time_s for own in series for r in own if r.backend == "fftw-mpi"}
    speedups = []
    for own in (own for own in series if own[0].backend == "builtin"):
        # Within a machine there is no link, so the measured exchange alone sets the rate.
        later = [row.ranks for row in own[2:]]
        guessed = {r.ranks: r.time_s for r in scaling.estimates(own[:2], later, math.inf)}
        for row in own:
            line = f"{row.shape} on {row.ranks}: {format_seconds(row.time_s)}"
            if row.ranks in guessed:
                line += f" (estimated {format_seconds(guessed[row.ranks])})"
            if theirs := peer.get((row.shape, row.ranks)):
                speedups += [theirs / row.time_s] * (row.ranks > 1)
                line += f", fftw-mpi {format_seconds(theirs)}, {theirs / row.time_s:.2f}x"
            print(line)
    print(f"Geometric mean from 2 ranks up: {statistics.geometric_mean(speedups):.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4, 8, 16])
    parser.add_argument("--mpiexec", default="mpiexec", help="of the MPI that FFTW was built for")
    args, options = parser.parse_known_args()
    args.folder.mkdir(exist_ok=True)
    files = [args.folder / f"distributed-{ranks}.jsonl" for ranks in args.ranks]
    for ranks, file in zip(args.ranks, files, strict=True):
        launcher = [*shlex.split(args.mpiexec), "--bind-to", "core", "-n", str(ranks)]
        words = [*SWEEP, *SIZES * ("--sizes" not in options), "--rounds", "3", *options]
        command = [*launcher, sys.executable, "-m", "clbench", *words, "-o", str(file)]
        subprocess.run(command, check=True, stdout=sys.stderr)
    summarize(files)


if __name__ == "__main__":
    main()
