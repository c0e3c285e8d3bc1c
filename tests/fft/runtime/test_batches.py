"""The batch is an argument of the kernels."""

import numpy as np
import pytest
from fft_checks import SHORT, check, design, problem_of

import clbench
from clbench.fft.codegen.blueprint import designed_for
from clbench.fft.model.target import Target
from clbench.fft.planning.solvers.gridding import AcrossSignals

TARGETS = [
    Target("gpu", 132, 1024, 231424, 1, registers=65536, shared_cache=50 * 2**20, ptx=True),
    Target("cpu", 16, 4096, 2**20, 16, clang_builtins=True),
]


@pytest.mark.parametrize("target", TARGETS, ids=["gpu", "cpu"])
@pytest.mark.parametrize(
    ("shape", "transform"), [((64,), "c2c"), ((45,), "r2c"), ((30, 40), "c2r"), ((65537,), "dct2")]
)
def test_all_batches_share_a_few_designs(target, shape, transform):
    most, axes = 2**26 // np.prod(shape), range(1, len(shape) + 1)
    batches = np.unique(np.geomspace(1, most, 200).astype(int)).tolist()
    problems = [problem_of((batch, *shape), axes, transform=transform).typed for batch in batches]
    assert len({designed_for(problem, target) for problem in problems}) <= 6


@pytest.mark.parametrize(("length", "batch"), [(2**16, 101), (3**10, 112), (20011, 164)])
def test_passes_are_fused_as_soon_as_they_outgrow_the_cache(length, batch):
    (kernel,) = design(problem_of((batch, length)), TARGETS[0]).kernels
    assert kernel.launch(batch).progress_bytes


def test_a_new_batch_builds_nothing(device):
    own = clbench.Device(device.queue)
    clbench.fft.Plan(own, (3, 12), ndim=1)
    builds = own._program.cache_info().misses
    for shape in [(2, 12), (2, 1, 12), (1, 3, 12)]:
        clbench.fft.Plan(own, shape, ndim=1)
    assert own._program.cache_info().misses == builds


@pytest.mark.parametrize("family", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("length", "transform", "knobs"),
    [
        (15, "r2c", {}),
        *(pytest.param(37, kind, SHORT, marks=pytest.mark.slow) for kind in ("r2c", "c2r")),
    ],
    ids=["pairs", "from the grid", "to the grid"],
)
def test_lines_that_span_signals_end_with_the_batch(device, family, length, transform, knobs):
    for batch in (2, 3, 5, 64, 65, 71):
        check(device, problem_of((batch, length), transform=transform), family=family, knobs=knobs)


@pytest.mark.parametrize("target", TARGETS, ids=["gpu", "cpu"])
@pytest.mark.parametrize("length", [20011, 100003])
def test_no_batch_has_fewer_signals_than_share_their_weights(target, length):
    for batch in range(1, 20):
        last = design(problem_of((batch, length), transform="r2c"), target).kernels[-1]
        assert last.fused.passes[-1].src.find(AcrossSignals).length <= batch
