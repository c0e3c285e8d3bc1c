"""What one case of a sweep costs with warm driver caches, and what `clbench --help` costs.

Further arguments go to `clbench fft`. A case's cost is the time between two lines of progress,
so it holds everything: set-up, both verifications, the samples and the write to disk.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

CLBENCH = [sys.executable, "-m", "clbench"]


def case_costs(output: Path) -> list[float]:
    sweep = ["fft", "--sizes", "2..65536", "--no-peaks", "-o", str(output), "--overwrite"]
    command = [*CLBENCH, *sweep, *sys.argv[1:]]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        lines = [(time.perf_counter(), line.decode()) for line in process.stderr]
    if process.returncode:
        sys.exit("".join(line for _, line in lines))
    stamps = [lines[0][0], *(stamp for stamp, line in lines if line.startswith("["))]
    return [end - start for start, end in pairwise(stamps)]


def help_cost() -> float:
    start = time.perf_counter()
    subprocess.run([*CLBENCH, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for caches in ("as they were", "warm"):
            costs = case_costs(Path(folder) / "run.jsonl")
            print(
                f"caches {caches}: {len(costs)} cases, median {statistics.median(costs):.2f} s, "
                f"first (with the worker's start) {costs[0]:.2f} s, in all {sum(costs):.0f} s"
            )
    print(f"--help: median {statistics.median(help_cost() for _ in range(9)):.3f} s")


if __name__ == "__main__":
    main()
