"""A prime factor above 31 as a stage of a pass: one item's butterfly, or shared by several."""

from dataclasses import replace

import pytest
from fft_checks import check, design, problem_of, program_of, whole

from clbench.fft.codegen.gpu.shared_prime import shared_prime
from clbench.fft.codegen.gpu.stages import Stage
from clbench.fft.model.target import Target

H100 = Target("gpu", 132, 1024, 226 * 1024, 1, 32, 65536, 50 * 2**20, ptx=True)


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


def passes_of(problem, target=H100):
    kernels = design(problem, target).kernels
    return [pass_ for kernel in kernels for pass_ in kernel.fused.passes]


@pytest.mark.parametrize(
    ("problem", "knobs", "shared"),
    [
        (whole((6 * 67,), 5, inverse=True, scaled=True), {}, 1),
        (whole((3 * 97,), 3, transform="dct2"), {}, 1),  # 96 has no coprime radices
        slow(whole((2 * 37 * 41,), 2, precision="double", in_place=True), {}, 2),
        slow(whole((37 * 37,), 3, layout="planar"), {}, 2),
        slow(whole((60 * 257,), 2), {}, 1),
        slow(problem_of((2, 3 * 61, 19), [1], layout="blocked"), {}, 1),
        slow(whole((71 * 48,), 3), {"longest": 150}, 1),  # between two passes' twiddles
        slow(whole((71 * 45,), 3, transform="c2r"), {"longest": 150}, 1),
        slow(whole((5 * 127,), 37, transform="r2c"), {}, 1),
        slow(whole((10 * 53,), 7, transform="r2c", in_place=True), {}, 1),
        slow(whole((10 * 53,), 7, transform="c2r"), {}, 1),
        slow(whole((5 * 73,), 7, precision="double", transform="dst3"), {}, 1),
        slow(whole((20 * 83,), 3), {"largest_butterfly": 43}, 1),  # 82 is 2 x 41
        slow(whole((19, 2 * 43), 5), {"largest_butterfly": 43}, 0),
    ],
    ids=str,
)
def test_no_line_is_convolved_and_the_result_is_right(device, problem, knobs, shared):
    kernels = program_of(device, problem, "gpu", knobs=knobs).blueprint.kernels
    assert not any(pass_.between for kernel in kernels for pass_ in kernel.fused.passes)
    assert sum(line.count("+ 1)") for kernel in kernels for line in kernel.summary) == shared
    check(device, problem, family="gpu", knobs=knobs)


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize("length", [2775, 16 * 257, 9 * 163, 47 * 53])
def test_a_middling_factor_takes_one_pass_of_the_length_itself(length, precision):
    passes = passes_of(whole((length,), 2**14, precision=precision))
    assert [(pass_.length, pass_.between) for pass_ in passes] == [(length, ())]


def test_a_long_line_with_two_large_primes_takes_a_pass_for_each():
    assert sorted(pass_.length for pass_ in passes_of(whole((71 * 127,), 2**12))) == [71, 127]


def test_only_the_prime_of_a_long_length_is_convolved():
    passes = passes_of(whole((200 * 719,), 256))
    assert sorted(bool(pass_.between) for pass_ in passes) == [False, True]


def test_a_cpu_has_no_such_stages():
    passes = passes_of(whole((2775,), 256), Target("cpu", 2, 4096, 512 * 1024, 8))
    assert any(pass_.between for pass_ in passes)


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize(("radix", "lines"), [(4, 2), (1, 1)])
def test_the_layout_keeps_to_the_room_that_it_is_given(across, radix, lines):
    writer = Stage(radix, done=1, count=radix * 61, lines=lines, group=64, across=across)
    stage = replace(writer, radix=61, done=radix, count=radix**2)
    reader, points = replace(writer, done=radix * 61), lines * radix**2 * 61
    assert shared_prime(writer, stage, reader, (4, 15), 8, points).size == points
