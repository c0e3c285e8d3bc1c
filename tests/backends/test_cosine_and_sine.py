"""The DCT and DST of each type: the reference, the peers and plug-ins."""

import itertools
import math

import numpy as np
import pytest
from fft_cases import fft_case, quick_bench
from scipy import fft

from clbench.backends.registry import get, resolve
from clbench.benchmarks.fft.benchmark import problem_of
from clbench.benchmarks.fft.data import make_data
from clbench.benchmarks.registry import size_up
from clbench.fft.model.kinds import FOURIER, TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.measure.host import host_info
from clbench.measure.settings import Settings

ACCURACY = {"single": 6e-7, "double": 2e-15}
HOST = ["scipy", "fftw", "ducc"]
PEERS = [*HOST, pytest.param("vkfft", marks=pytest.mark.slow)]
# It computes type II, whatever it is asked for.
PLUGIN = """
from scipy import fft
memory = "host"
def plan(problem, source, target):
    return lambda: fft.dctn(source, 2, axes=problem.axes)
"""


def definition(transform, length):
    """The matrix of the sum that defines the transform."""
    k, n = np.indices((length, length), dtype=float)
    weights = np.full(length, 2.0)
    weights[{"dct1": [0, -1], "dct3": [0], "dst3": [-1]}.get(transform, [])] = 1
    half_turns = {
        "dct1": k * n / (length - 1),
        "dct2": k * (n + 0.5) / length,
        "dct3": (k + 0.5) * n / length,
        "dst1": (k + 1) * (n + 1) / (length + 1),
        "dst2": (k + 1) * (n + 0.5) / length,
        "dst3": (k + 0.5) * (n + 1) / length,
    }.get(transform, (k + 0.5) * (n + 0.5) / length)
    return weights * (np.cos if transform.startswith("dct") else np.sin)(np.pi * half_turns)


@pytest.mark.parametrize("transform", TRIGONOMETRIC)
def test_the_reference_is_the_unscaled_definition_in_a_higher_precision(transform):
    data = make_data(Problem((1, 9), (1,), transform), seed=0)
    exact = data.output.values.astype(float) + data.output.residues
    assert exact == pytest.approx(data.input.values @ definition(transform, 9).T, abs=1e-12)


@pytest.mark.parametrize("transform", TRIGONOMETRIC)
def test_the_inverse_is_scipys_without_its_scaling(transform):
    case = fft_case("scipy", (4, 9), transform=transform, direction="inverse")
    data = make_data(problem_of(case, 1, Settings()), seed=0)
    given = data.input.values.astype(float).reshape(-1, 4, 9)
    inverse = getattr(fft, f"i{transform[:3]}n")
    expected = inverse(given, int(transform[3]), axes=(1, 2), norm="forward")
    assert data.output.values.ravel() == pytest.approx(expected.ravel(), rel=1e-6)


def test_cufft_is_never_given_one():
    assert get("cufft").transforms == FOURIER


def test_builtin_runs_them_too(bench_for):
    record = bench_for("builtin").run(fft_case("builtin", transform="dct2", direction="inverse"))
    assert record.status == "ok", record
    assert sum(kernel.bytes for kernel in record.kernels) == record.bytes


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize(("shape", "precision"), [((60,), "single"), ((6, 15), "double")])
def test_every_type_is_right(bench_for, name, shape, precision):
    bench, points = bench_for(name), math.prod(shape)
    kinds = list(itertools.product(TRIGONOMETRIC, ["out", "in"]))
    # Each of VkFFT's is a build of several seconds, so the two shapes share them out.
    for transform, placement in kinds[len(shape) - 1 :: 2] if name == "vkfft" else kinds:
        kind = {"transform": transform, "placement": placement, "precision": precision}
        record = bench.run(fft_case(name, shape, **kind))
        assert record.status == "ok", record
        assert 0 < record.error < ACCURACY[precision]
        assert record.bytes == 2 * 23 * points * (4 if precision == "single" else 8)
        assert record.flops == pytest.approx(2.5 * 23 * points * math.log2(points))
        assert ("allocates its output" in record.notes) == ((name, placement) == ("scipy", "out"))


@pytest.mark.parametrize("name", PEERS)
def test_columns_in_place_and_end_to_end(bench_for, name):
    more = {"placement": "in", "axes": "0", "end_to_end": "pageable"}
    record = bench_for(name).run(fft_case(name, (6, 5), transform="dst3", **more))
    assert record.status == "ok" and record.total_samples, record


@pytest.mark.parametrize("name", HOST)
def test_an_axis_of_one_point_is_scaled(bench_for, name):
    assert bench_for(name).run(fft_case(name, (1, 6), transform="dct4")).status == "ok"


@pytest.mark.parametrize(
    ("name", "shape", "transform", "reason"),
    [
        ("scipy", (4, 1), "dct1", "dct1 is not defined for an axis of length 1"),
        ("vkfft", (4, 1), "dct2", "skips an axis of length 1"),
        ("mkl", (8,), "dct2", "one line a call"),
        ("clfft", (8,), "dst4", "clfft has no dst4"),
    ],
)
def test_what_cannot_be_done_has_its_reason(bench_for, name, shape, transform, reason):
    record = bench_for(name).run(fft_case(name, shape, transform=transform))
    assert record.status == "unsupported" and reason in record.message


@pytest.mark.parametrize(
    ("declaration", "statuses"),
    [
        ("transforms = object()", ["unsupported"] * 4),
        (
            "supported_transforms = ['dct2', 'dct3', 'dst2']",
            ["ok", "wrong", "wrong", "unsupported"],
        ),
    ],
)
def test_a_plugin_gets_only_what_it_declares_and_a_wrong_type_is_caught(
    tmp_path, declaration, statuses
):
    (tmp_path / "mine.py").write_text(PLUGIN + declaration)
    bench = quick_bench(host_info(), plugins=resolve([str(tmp_path / "mine.py")])[1])
    records = [bench.run(fft_case("mine", transform=t)) for t in ("dct2", "dct3", "dst2", "dct4")]
    assert [record.status for record in records] == statuses
    assert records[-1].message == "mine has no dct4 in its `supported_transforms`"


def test_repeats_in_place_stay_finite(bench_for, monkeypatch):
    """Each axis multiplies the data, so many short ones outgrow an FFT of as many points."""
    caps = []
    monkeypatch.setattr(
        "clbench.measure.stopping.repeats_for", lambda *given: caps.append(given[-1]) or 1
    )
    bench_for("scipy").run(fft_case("scipy", (2,) * 6, 1, transform="dct2", placement="in"))
    data = np.ones((2,) * 6, np.float32)
    for _ in range(max(caps)):
        data = fft.dctn(data)
    assert np.isfinite(data).all()


def test_the_batch_and_the_memory_count_real_samples():
    def sized(transform, length=1024):
        case = fft_case("scipy", (length,), None, transform=transform)
        return size_up(case, host_info(), Settings(working_set=2**20))

    assert (sized("dct2").batch, sized("dct2").footprint.input) == (256, 2**20)
    # Type I of 2^19 points is an FFT of twice the prime 2^19 - 1.
    rough, smooth = (sized("dct1", length).footprint.host for length in (2**19, 2**19 + 1))
    assert rough > 1.5 * smooth
