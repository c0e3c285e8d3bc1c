"""FFT cases for the tests of the measuring loop and the backends."""

import subprocess
import sys

from clbench.benchmarks.registry import Bench
from clbench.measure.settings import Settings
from clbench.results.case import Case


def fft_case(backend, shape=(16,), batch=23, **changes):
    fields = {
        "transform": "c2c",
        "direction": "forward",
        "precision": "single",
        "layout": "interleaved",
        "placement": "out",
    }
    fields |= {name: changes.pop(name) for name in fields if name in changes}
    return Case("fft", "fft", backend, shape, batch, **fields, params=tuple(changes.items()))


def quick_bench(info, device=None, **settings):
    return Bench(info, Settings(time_budget=0, **settings), device)


def run_fft(folder, *words, env=None):
    """`clbench fft` in a folder, with its results in `out.jsonl` there."""
    options = ["--time-budget", "0.001", "--no-peaks", "-o", "out.jsonl", "--overwrite"]
    command = [sys.executable, "-m", "clbench", "fft", *options, *words]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
