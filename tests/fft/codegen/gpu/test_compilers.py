"""A seeded sample of kernels, through three vendors' GPU compilers. None of them needs a card."""

import itertools
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import fft_checks
import pytest
import random_problems

from clbench.backends.protocol import has_module
from clbench.fft.codegen.blueprint import design
from clbench.fft.model.target import Target
from clbench.opencl.devices.templates import render

pytestmark = pytest.mark.slow

_HOPPER = Target("gpu", 132, 1024, 226 * 1024, 1, 32, 65536, 50 * 2**20, True, discards=True)
_TURING = Target("gpu", 40, 1024, 63 * 1024, 1, 32, 65536, ptx=True)
_HEAVY_SPILL_BYTES = 512  # of a work-item, which holds about 256 bytes of points
_SAMPLE = {"Problem": 6, "Case": 2, "FusedPlan": 3, "Convolved": 3, "Framed": 3}
# It holds more than any card has registers for.
_GREEDY = """
#define EACH _Pragma("unroll") for (int i = 0; i < 450; i++)
__kernel void greedy(volatile __global real *a) {
    real held[450];
    EACH held[i] = a[get_global_id(0) + 64 * i];
    EACH a[get_global_id(0) + 64 * i] = held[449 - i];
}
"""


class _Asked(Exception):
    pass


@cache
def _problems(device, has_double):
    """What random calls and plans ask of the planner. Every other one gets a large batch."""

    def ask(runtime, problem, *_):
        raise _Asked(problem)

    found = []
    for kind, count in _SAMPLE.items():
        drawn = (random_problems.draw(32, number, 2**19) for number in itertools.count())
        for case, *rest in itertools.islice(
            (d for d in drawn if type(d[0]).__name__ == kind), count
        ):
            case = case if has_double else random_problems.in_single(case)
            with mock.patch.object(fft_checks, "Program", ask), pytest.raises(_Asked) as asked:
                random_problems.run(device, case, *rest)
            (problem,) = asked.value.args
            if kind == "Framed" and problem.points % 2:  # no pass sums or centres odd real frames
                problem = replace(problem, summed=False, mean="kept")
            found.append(problem.with_batch(4096) if len(found) % 2 else problem)
    return found


def _run(*command):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def _nvidia(architecture, kernel, folder):
    from clbench.cuda.compiler import compiled

    # The runtime settles for the last of these caps, if the others spill.
    options = [f"-arch={architecture}", f"-maxrregcount={kernel.register_caps[:3][-1]}"]
    _, log = compiled(kernel.source, [*options, "--ptxas-options=-v"])
    return int(re.search(r"(\d+) bytes stack frame", log)[1])


def _intel(card, kernel, folder):
    (source := folder / "kernel.cl").write_text(kernel.source)
    log = _run("ocloc", "compile", "-file", source, "-device", card, "-out_dir", folder)
    found = re.search(r"compiled SIMD(\d+) allocated \d+ regs and spilled around (\d+)", log)
    return int(found[2]) * 32 // int(found[1]) if found else 0  # a register has 32 bytes


def _amd(card, kernel, folder):
    (source := folder / "kernel.cl").write_text(kernel.source)
    libraries = next(Path("/usr/lib").glob("*/amdgcn/bitcode"))
    target = "-target", "amdgcn-amd-amdhsa", f"-mcpu={card}", f"--rocm-device-lib-path={libraries}"
    listing = _run("clang-15", *target, "-cl-std=CL1.2", "-O3", "-w", "-S", "-o", "-", source)
    return int(re.search(r"\.private_segment_fixed_size: +(\d+)", listing)[1])


COMPILERS = {
    "sm_90": (_nvidia, replace(_HOPPER, dialect="cuda")),
    "sm_75": (_nvidia, replace(_TURING, dialect="cuda")),
    "tgllp": (_intel, Target("gpu", 96, 512, 2**16, 1, 32)),
    "acm-g10": (_intel, Target("gpu", 512, 1024, 2**16, 1, 32)),
    "gfx1030": (_amd, Target("gpu", 40, 256, 2**16, 1, 32)),
    "gfx90a": (_amd, Target("gpu", 104, 256, 2**16, 1, 64)),
}


def _check(card, device, folder):
    compiler, target = COMPILERS[card]
    # A compiler's two cards share the sample, in pairs, so that each gets both sizes of batch.
    is_first = card in ("sm_90", "tgllp", "gfx1030")
    problems = enumerate(_problems(device, has_double=compiler is not _intel))
    own = [problem for number, problem in problems if (number % 4 < 2) == is_first]
    if is_first:
        source = render("prelude.cl", target.dialect, precision="single") + _GREEDY
        greedy = SimpleNamespace(source=source, register_caps=(255,))
        assert compiler(card, greedy, folder) > _HEAVY_SPILL_BYTES, "the test cannot see a spill"
    spills = {
        (str(problem), kernel.name): compiler(card, kernel, folder)
        for problem in own
        for kernel in design(problem, target).kernels
    }
    assert {name: nbytes for name, nbytes in spills.items() if nbytes > _HEAVY_SPILL_BYTES} == {}


@pytest.mark.parametrize("card", ["sm_90", "sm_75"])
def test_nvrtc_takes_the_kernels(device, require, tmp_path, card):
    require(has_module("cuda") and has_module("cuda.bindings"), "cuda-bindings")
    _check(card, device, tmp_path)


@pytest.mark.parametrize("card", ["tgllp", "acm-g10"])
def test_intel_s_compiler_takes_the_portable_kernels(device, require, tmp_path, card):
    require(shutil.which("ocloc"), "ocloc")
    _check(card, device, tmp_path)


@pytest.mark.parametrize("card", ["gfx1030", "gfx90a"])
def test_amd_s_compiler_takes_the_portable_kernels(device, require, tmp_path, card):
    require(shutil.which("clang-15"), "clang-15")
    _check(card, device, tmp_path)
