"""The time and memory that `load` and `report` take on large, made-up result files.

    python scripts/load_speed.py

Each is timed as a whole process, from start to exit. Opening the page needs Playwright.
"""

import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from clbench.results.case import Case
from clbench.results.file import encode
from clbench.results.record import KernelTime, Peaks, Record, Run

SAMPLES = 30
BACKENDS = ("builtin", "vkfft")


def write(path: Path, count: int) -> None:
    chance = random.Random(0)
    with path.open("wb") as stream:
        stream.write(encode(Run("", 0, {"GPU": {"name": "GPU"}}, {}, {})))
        stream.write(encode(Peaks("GPU", 3000, 50000)))
        for number in range(count):
            size, backend = 2 + number // 2, BACKENDS[number % 2]
            kind = ("c2c", "forward", "single", "interleaved", "out")
            median = chance.uniform(4e-4, 2e-3)
            record = Record(
                Case("fft", "fft", backend, (size,), None, *kind),
                "ok",
                "GPU",
                batch=2**26 // size,
                error=2e-7,
                timer="opencl",
                samples=tuple(median * chance.uniform(1, 1.02) for _ in range(SAMPLES)),
                flops=3e9,
                bytes=2**30,
                phases={"alloc": 1e-4, "plan": 0.2, "upload": 0.06, "download": 0.04},
                kernels=(KernelTime("rows", median, 3e9, 2**30),) if backend == "builtin" else (),
                details={"passes": 1, "cold_plan": False},
            )
            stream.write(encode(record))


def timed(*arguments: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def opening_seconds(page: Path) -> float:
    """Until Chromium has drawn every chart: the best of three tries."""
    from playwright.sync_api import sync_playwright

    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            tab = browser.new_page()
            tab.goto(page.as_uri())
            tab.wait_for_selector("body[data-drawn]")
            times.append(tab.evaluate("performance.now()") / 1000)
            tab.close()
    return min(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, page = Path(folder, "run.jsonl"), Path(folder, "report.html")
        for count in (25_000, 100_000):  # rising, as the peak below is over all children so far
            write(path, count)
            seconds = timed("-c", "import clbench, sys; clbench.load(sys.argv[1])", path)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
            print(f"load, {count:,} cases: {seconds:.1f} s and {megabytes:.0f} MB of memory")
        write(path, 10_000)
        seconds = timed("-m", "clbench", "report", path, "-o", page)
        megabytes = page.stat().st_size / 1e6
        print(f"report, 10,000 cases: {seconds:.1f} s and a file of {megabytes:.1f} MB")
        print(f"It opens in {opening_seconds(page):.1f} s")


if __name__ == "__main__":
    main()
