"""Runs under Oclgrind: `tiles` is each kind of GPU-family pass, and `fused` those of several.

`serial-fused` runs each fused kernel in one work-group, where the race detector can follow it.
"""

import re
import sys

from fft_checks import as_large_images, check, planned_with, problem_of, program_of
from random_frames import Framed, check_framed
from random_pipelines import Convolved, Fused, FusedPlan, check_convolution, check_plan

import clbench
from clbench.fft.codegen.gpu import pipeline
from clbench.fft.runtime.frames import averages

SHORT = {
    "longest": 16,
    "longest_column": 16,
    "rows_first_from": 0,
    "group": 32,
    "fused_group": 32,
    "points": 8,
    "radix": 8,
    "largest_prime": 31,
}
RADER = {"largest_prime": 31}

TILES = [
    (problem_of((37, 12)), {}),
    (problem_of((3, 1024), layout="planar", in_place=True), {}),
    (problem_of((3, 1000), precision="double", inverse=True), {"split_exchange": True}),
    (problem_of((2, 30, 7), [1], layout="blocked", in_place=True), SHORT),
    (problem_of((2, 960)), SHORT),
    (problem_of((2, 40, 6), [1, 2], layout="planar"), SHORT),
    (problem_of((5, 127), in_place=True), RADER),
    (problem_of((2, 149)), SHORT),
    (problem_of((19, 61), in_place=True), RADER),
    (problem_of((3, 606), inverse=True), RADER),
    (problem_of((2, 74, 9), [1], layout="planar"), RADER),
    (problem_of((2, 47 * 41)), RADER | {"longest": 100}),
    (problem_of((3, 6 * 67), in_place=True), {}),
    (problem_of((2, 2 * 97, 9), [1], layout="planar"), {}),
    (problem_of((2, 37 * 41)), {}),
    (problem_of((37, 6, 12), [1, 2], in_place=True), {}),
    (problem_of((3, 4, 7, 48), [1, 2, 3], layout="planar"), {"split_exchange": True}),
    (problem_of((3, 64), transform="dct2", in_place=True), {}),
    (problem_of((3, 45), transform="dst3", in_place=True), {}),
    (problem_of((3, 9, 5), [1, 2], transform="dst1"), {}),
    (problem_of((3, 60), transform="dct4", in_place=True), SHORT),
    *(
        (problem_of(shape, axes, transform=transform, in_place=in_place), knobs)
        for transform in ("r2c", "c2r")
        for shape, axes, in_place, knobs in [
            ((3, 64), [1], True, {}),
            ((3, 45), [1], True, {}),
            ((37, 15), [1], True, {}),
            ((3, 625), [1], False, {}),
            ((3, 127), [1], True, {}),
            ((3, 45, 5), [1], False, {}),
            ((2, 315), [1], True, SHORT),
            ((3, 10, 6), [2, 1], False, {}),
            ((3, 256), [1], False, SHORT),
            ((3, 105), [1], False, SHORT),
            ((2, 1920), [1], True, SHORT),
            ((3, 74), [1], True, SHORT),
            ((3, 148), [1], False, SHORT),
            ((3, 37), [1], True, SHORT),
            ((2, 3, 105), [1, 2], False, SHORT),
            ((3, 37), [0, 1], True, SHORT),
            ((1, 37), [1], True, {}),
            ((19, 149), [1], True, SHORT),
            ((1, 1031), [1], False, {"gridded_from": 1024}),
            ((3, 7, 64), [1, 2], False, {"rows_first_from": 0}),
        ]
    ),
]

FUSED_CASES = [
    (problem_of((41, 256)), SHORT),
    (problem_of((41, 256), in_place=True), SHORT),
    (problem_of((41, 101)), SHORT),
    (problem_of((41, 16, 12), [1, 2], transform="c2r", layout="planar"), SHORT),
    (problem_of((41, 3, 5, 15), [1, 2, 3], transform="r2c"), SHORT),
    (problem_of((41, 225), transform="r2c", in_place=True), SHORT),
    (problem_of((41, 225), transform="c2r"), SHORT),
    (problem_of((41, 12, 15), [1, 2], transform="dct2"), SHORT),
    (problem_of((83, 101), transform="r2c"), SHORT),
    (problem_of((41, 3, 16, 12), [1, 2, 3], transform="c2r"), SHORT),
    (problem_of((1, 4096), layout="blocked"), SHORT | {"fused_block": 2**14, "strip": 64}),
]

# With little data, each pass follows the last at once. Three is no whole number of chunks.
LITTLE = SHORT | {"lead": 0}
FUSED_CASES += [
    (problem_of((1, 256), in_place=True), LITTLE),
    (problem_of((3, 101)), LITTLE),
    (problem_of((3, 6, 37), [1, 2]), {"lead": 0}),
    (problem_of((3, 16, 12), [1, 2], transform="c2r"), LITTLE),
    (problem_of((1, 101), transform="r2c"), LITTLE),
]

NARROW = Fused(True, True, ("i1", 2), ("f2", 2))
CONVOLUTIONS = [
    (Convolved((5, 24), (5, 24), (1,), "circular", fused=NARROW), {}),
    (Convolved((3, 700), (1, 9), (1,), "circular", True, real=True), {}),
    (Convolved((2, 300), (1, 200), (1,), "same"), SHORT),
    (Convolved((3, 12, 20), (3, 12, 20), (1, 2), "circular"), {}),
    (Convolved((2, 9, 14), (2, 3, 5), (1, 2), "valid", real=True), SHORT),
]
FUSED_CONVOLUTIONS = [
    (Convolved((41, 256), (1, 256), (1,), "circular", fused=NARROW), SHORT),
    (Convolved((41, 9, 10), (41, 4, 3), (1, 2), "full"), LITTLE),
    (Convolved((41, 16, 12), (1, 16, 12), (1, 2), "circular"), {"largest_image": 0}),
    (Convolved((41, 9, 10), (1, 4, 3), (1, 2), "same", real=True), {}),
]

FRAMES = [
    Framed(120, 30, 700, real=True, remove_mean=True, average="all", input="i2", cuts=(333,)),
    Framed(300, 99, 900, signals=2, remove_mean=True, average=3),
    Framed(37, 9, 90, real=True, remove_mean=True),
]

STRIPS = SHORT | {"longest": 32, "longest_column": 32, "points": 16, "fused_block": 2**17}
DISCARDS = [
    (problem_of((2, 2**15), in_place=True), STRIPS),
    (problem_of((1, 2**16), transform="c2r", in_place=True), STRIPS),
]


FUSED_KERNEL = re.compile(r"(LOCAL_VARIABLE uint drawn;)(.*)}", re.DOTALL)
IN_ONE_GROUP = """%s
    volatile __global uint *const start = progress;
    for (uint group = 0; get_group_id(0) == 0 && group < get_num_groups(0); group++) {
        progress = start;
        %s
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}
"""


def edit_sources(device, edit):
    build = device.build
    device.build = lambda text, *more: build(edit(text), *more)


def spoil_what_is_discarded(text):
    """Oclgrind has no cache to drop a line from, so the line turns into NaNs."""
    spoil = "for (int i = 0; i < 128 / sizeof(real); i++) line[i] = NAN;"
    return re.sub(r'asm volatile\("discard.*', spoil, text)


def in_one_group(text):
    """The first work-group of a fused kernel does the work of all, in their order."""
    return FUSED_KERNEL.sub(lambda found: IN_ONE_GROUP % found.groups(), text)


if __name__ == "__main__":
    device = clbench.open_device("oclgrind")
    if sys.argv[1] == "tiles":
        for problem, knobs in TILES:
            check(device, problem, family="gpu", knobs=knobs)
        check_plan(device, FusedPlan(problem_of((3, 45)), NARROW), family="gpu")
        for case, knobs in CONVOLUTIONS:
            with planned_with(family="gpu", knobs=knobs):
                check_convolution(device, case)
        with planned_with(family="gpu"), as_large_images():
            check_convolution(device, Convolved((2, 40, 31), (1, 4, 3), (1, 2), "same", real=True))
        averages._UNIT_POINTS = 1  # so that a bundle has several frames
        for case in FRAMES:
            check_framed(device, case, family="gpu")
    else:
        pipeline.SLICE_BYTES = 2**12
        if sys.argv[1] == "serial-fused":
            edit_sources(device, in_one_group)
        for problem, knobs in FUSED_CASES:
            how = {"family": "gpu", "limits": {"shared_cache": 2**10}}
            how["knobs"] = {"fused_block": 2**20, "lead": 2**12} | knobs
            assert any(
                k.launch(1).progress_bytes
                for k in program_of(device, problem, **how).blueprint.kernels
            )
            check(device, problem, **how)
        for case, own in FUSED_CONVOLUTIONS:
            knobs = {"fused_block": 2**20, "lead": 2**12} | own
            with planned_with(family="gpu", limits={"shared_cache": 2**10}, knobs=knobs):
                kernels = check_convolution(device, case).launcher.blueprint.kernels
                assert any(kernel.launch(1).progress_bytes for kernel in kernels)
        edit_sources(device, spoil_what_is_discarded)
        for problem, knobs in DISCARDS:
            how = {"family": "gpu", "limits": {"shared_cache": 2**10, "discards": True}}
            how["knobs"] = {"lead": 2**12} | knobs
            kernels = program_of(device, problem, **how).blueprint.kernels
            assert "discard(work" in kernels[-1].source
            check(device, problem, **how)
    print("all checked")
