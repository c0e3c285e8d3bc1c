"""Random problems on one driver, in worker processes that may crash or hang: `make test-driver`.

A problem follows from the seed and its number, so `--only NUMBER` runs a failure again, in this
process and so under a debugger too.
"""

import argparse
import importlib
import itertools
import math
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from random import Random
from unittest import mock

from cuda_users import through_library
from fft_checks import (
    SHORT,
    Problem,
    as_large_images,
    check,
    planned_with,
    problem_of,
    target_of,
    whole,
)
from random_calls import Case, check_call, draw_call
from random_frames import Framed, FramedCall, check_framed, check_framed_call, draw_frames
from random_pipelines import (
    Convolved,
    Fused,
    FusedPlan,
    check_convolution,
    check_plan,
    draw_convolution,
    draw_plan,
)
from small_problems import Convolve, Shift, check_convolve, check_shift, draw_small, guarded

import clbench
from clbench.cuda.arrays import lent
from clbench.fft.codegen.cpu import moves
from clbench.fft.codegen.gpu import pipeline
from clbench.fft.model.kinds import FOURIER, TRIGONOMETRIC
from clbench.fft.runtime import on_host
from clbench.fft.runtime.frames import averages
from clbench.opencl.arrays.layout import LAYOUTS
from clbench.opencl.devices.discover import discover
from clbench.sweep.suites import random_shapes
from clbench.sweep.worker import Worker, WorkerError

# The start of the platform's name and of the driver's version.
DRIVERS = {
    "pocl3": ("Portable Computing Language", "3.0"),
    "pocl7": ("Portable Computing Language", "7."),
    "intel": ("Intel(R) OpenCL", ""),
    "rusticl": ("rusticl", ""),
    "nvidia": ("NVIDIA CUDA", ""),
}
LIBRARIES = "cupy", "torch"  # whose arrays the problems can run on, under CUDA
# Other devices, as far as this one can stand in for them.
LIMITS = {
    "gpu": [
        {"max_work_group": 1},
        {"max_work_group": 24},
        {"local_memory": 2**12},
        *(
            {"max_work_group": 256, "local_memory": 2**15, "simd_width": lanes}
            for lanes in (8, 16, 32, 64)
        ),
    ],
    "cpu": [
        {"local_memory": 2**14},
        {"compute_units": 7},
        {"system_calls": False},
        *({"vector_width": width} for width in (4, 8, 8, 16)),
    ],
}
TINY_CACHE = {"limits": {"shared_cache": 2**10}, "knobs": {"fused_block": 2**20, "lead": 2**15}}
# Each of these once went wrong on some compiler. They run before the random ones.
REGRESSIONS = [
    (whole((65537,), 4, layout="blocked"), {"family": "cpu"}),
    (whole((43003,), 6, layout="blocked"), {"family": "cpu"}),
    (whole((1009,), 64, transform="c2r", layout="blocked"), {"family": "cpu"}),
    (whole((546, 33), transform="r2c"), {"family": "gpu"}),
    (whole((59910,)), {"family": "gpu"}),
    (whole((64,), 4), {"family": "cpu", "knobs": SHORT}),
    (whole((251, 127), 16, transform="r2c", in_place=True), {"family": "cpu"}),
    (whole((3779,), 2), {"family": "gpu", "limits": LIMITS["gpu"][3]}),
    (
        FusedPlan(whole((16,), 23, transform="dct2"), Fused(input="f2", output="f2")),
        {"family": "cpu"},
    ),
]
CHECKS = {Problem: check, Case: check_call, FusedPlan: check_plan, Convolved: check_convolution}
CHECKS |= {Convolve: check_convolve, Shift: check_shift}
CHECKS |= {Framed: check_framed, FramedCall: check_framed_call}
PROBLEMS_PER_WORKER = 50  # drivers never unload what they have compiled
TIMEOUT_S = 300  # a hang. Rusticl can take two minutes to build one problem


def draw(seed, number, most_points):
    """One of the kinds in CHECKS, how it is planned, and the bytes above which a CPU streams."""
    rng = Random(f"{seed} {number}")
    if not most_points:
        return draw_small(rng, number), {"family": rng.choice(["gpu", "cpu"])}, moves.CACHED_BYTES
    shapes = random_shapes(rng, 2, most_points // 4)
    shape = next(itertools.islice(shapes, rng.randrange(35), None))
    room = max(1, most_points // math.prod(shape))
    batch = rng.choice([1, min(room, rng.randint(2, 19)), math.ceil(room ** rng.random())])
    axes = list(range(1, len(shape) + 1))
    if rng.random() < 0.25:
        axes = rng.sample(axes, rng.randint(1, len(axes)))
    transform = rng.choice(FOURIER if rng.random() < 0.75 else TRIGONOMETRIC)
    if transform == "dct1":
        shape = [max(n, 2) for n in shape]
    problem = problem_of(
        (batch, *shape),
        axes,
        rng.choice(["single", "double"]),
        transform,
        inverse={"r2c": False, "c2r": True}.get(transform, rng.random() < 0.5),
        layout=rng.choice(LAYOUTS),
        in_place=rng.random() < 0.5,
        scaled=rng.random() < 0.5,
    )
    family = rng.choice(["gpu", "cpu"])
    how = {
        "family": family,
        "limits": rng.choice(LIMITS[family]) if rng.random() < 0.4 else {},
        "knobs": SHORT if rng.random() < 0.2 and problem.points < 2**12 else {},
    }
    if rng.random() < 0.3 and math.prod(problem.shape) <= most_points // 4:
        problem = draw_call(rng, problem.shape[batch == 1 :], doubles=rng.random() < 0.5)
    elif rng.random() < 0.3 and math.prod(problem.shape) <= most_points // 2:
        if rng.random() < 0.3 and problem.points < 2**12:  # few would take several passes by chance
            how["knobs"] = SHORT
        problem = rng.choice([draw_plan, draw_convolution])(rng, problem)
    elif rng.random() < 0.2:
        problem = draw_frames(rng, problem.shape[-1], most_points // 2)
    return problem, how, rng.choice([0, moves.CACHED_BYTES])


def run(device, problem, how, cached_bytes):
    if is_cuda := device.dialect == "cuda":
        problem, how = for_cuda(problem), how if how["family"] == "gpu" else {"family": "gpu"}
    if not device.info.fp64:
        problem = in_single(problem)
    if device.info.vector_width == 1 and how.get("limits", {}).get("vector_width", 0) > 4:
        how = how | {"limits": {"vector_width": 4}}  # it takes minutes to split wider vectors
    # No array here outgrows a real cache, so a card that hands over is told of a tiny one.
    hands_over = not cached_bytes and how["family"] == "gpu" and target_of(device).shared_cache
    if hands_over:
        how = how | {part: TINY_CACHE[part] | how.get(part, {}) for part in TINY_CACHE}
    with (
        mock.patch.object(pipeline, "SLICE_BYTES", 2**14 if hands_over else pipeline.SLICE_BYTES),
        mock.patch.object(moves, "CACHED_BYTES", cached_bytes),
        mock.patch.object(averages, "_UNIT_POINTS", 2**16 if cached_bytes else 1),  # longer bundles
        mock.patch.object(on_host, "default_device", lambda: device),
        nullcontext() if cached_bytes else as_large_images(),
        planned_with(**how),
        (through_library if is_cuda else guarded)(device),
    ):
        CHECKS[type(problem)](device, problem, **how if isinstance(problem, Problem) else {})


def for_cuda(case):
    """Its libraries have no blocked layout, and a real array cannot say that it is planar."""
    if isinstance(case, FusedPlan):
        return replace(case, problem=for_cuda(case.problem))
    if isinstance(case, FramedCall):
        is_planar = case.kind == "planar" and case.function == "stft" and "c" in case.dtype
        return replace(case, kind="planar" if is_planar else "interleaved")
    return replace(case, layout="planar") if getattr(case, "layout", "") == "blocked" else case


def open_device(driver):
    """With no driver, the default device."""
    if driver in LIBRARIES:
        module = importlib.import_module(driver)
        return lent(module.cuda.Device(0) if driver == "cupy" else module.device("cuda"))
    return clbench.open_device(find(driver).index if driver else None)


def in_single(case):
    if isinstance(case, Case | FramedCall):
        return replace(case, dtype="c8" if "c" in case.dtype else "f4")
    if isinstance(case, Convolve | Shift):
        return replace(case, dtypes=["c8" if "c" in dtype else "f4" for dtype in case.dtypes])
    if isinstance(case, FusedPlan):
        return replace(case, problem=in_single(case.problem))
    return replace(case, precision="single")


def find(driver):
    platform, version = DRIVERS[driver]
    for info in discover():
        if info.platform.startswith(platform) and info.driver.startswith(version):
            return info
    sys.exit(f"{driver} is not among the devices")


def failures(driver, cases, jobs):
    """The number of each case that fails, and why."""
    import random_problems  # a worker cannot find functions in `__main__`

    stopped = threading.Event()

    def work(share):
        found, worker = [], None
        for number, case in itertools.takewhile(lambda _: not stopped.is_set(), share):
            try:
                if worker is None:
                    worker = Worker()
                    worker.call(random_problems.open_device, driver, timeout=TIMEOUT_S)
                worker.call(random_problems.run, *case, timeout=TIMEOUT_S)
            except WorkerError as error:
                print(f"{number}: {case}\n    {error.status}: {error}", flush=True)
                found.append(number)
                worker.close()
                worker = None
        if worker:
            worker.close()
        return found

    size = min(PROBLEMS_PER_WORKER, math.ceil(len(cases) / jobs))
    shares = [cases[start : start + size] for start in range(0, len(cases), size)]
    with ThreadPoolExecutor(jobs) as pool:
        try:
            return [number for found in pool.map(work, shares) for number in found]
        finally:
            stopped.set()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", choices=[*DRIVERS, *LIBRARIES])
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=Random().randrange(10**6))
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--points", type=int, default=2**19, help="the most in an array")
    parser.add_argument("--small", dest="points", action="store_const", const=0, help="tiny shapes")
    parser.add_argument("--kinds", nargs="+", choices=[kind.__name__ for kind in CHECKS])
    parser.add_argument("--only", type=int, metavar="NUMBER")
    args = parser.parse_args()
    info = open_device(args.driver).info if args.driver in LIBRARIES else find(args.driver)
    print(f"{info.name}, {info.platform} {info.driver}, seed {args.seed}", flush=True)
    if args.only is not None:
        return run(open_device(args.driver), *draw(args.seed, args.only, args.points))
    start = time.monotonic()
    cases = [("regression", (*case, moves.CACHED_BYTES)) for case in REGRESSIONS]
    drawn = ((number, draw(args.seed, number, args.points)) for number in itertools.count())
    wanted = (case for case in drawn if not args.kinds or type(case[1][0]).__name__ in args.kinds)
    cases += itertools.islice(wanted, args.count)
    failed = failures(args.driver, cases, args.jobs)
    print(f"in {time.monotonic() - start:.0f} s")
    print(f"{args.driver}: {len(cases) - len(failed)} passed, {len(failed)} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
