"""Convolution, the spectrum, half precision and streaming, through the measuring loop."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from fft_cases import fft_case, quick_bench
from fft_checks import whole

from clbench import UnsupportedError, to_device
from clbench.backends.own import builtin
from clbench.backends.protocol import Planned
from clbench.benchmarks.fft import half
from clbench.benchmarks.pipelines import callbacks, device_frames, host_frames, padding, steps
from clbench.benchmarks.pipelines.steps import Link, launch_of, names_of
from clbench.fft import Step
from clbench.fft.model.convolution import extent_of
from clbench.measure.host import host_info
from clbench.measure.spaces import transfers

slow, gpu = pytest.mark.slow, pytest.mark.gpu
ON_DEVICE = [*(pytest.param(n, marks=slow) for n in ("builtin", "vkfft", "clfft"))]
ON_DEVICE += [pytest.param(name, marks=gpu) for name in ("builtin", "vkfft", "cufft")]
BACKENDS = ["scipy", "ducc", "fftw", "mkl", *ON_DEVICE]
ON_CARD = [pytest.param(name, marks=gpu) for name in ("cupy", "torch-cuda")]
# The least that a plug-in can be. It keeps neither its input nor to its output, if so told.
PLUGIN = """
import numpy as np
from scipy import fft

memory = "host"

class plan:
    destroys_input = {destroys}

    def __init__(self, problem, source, target):
        assert not problem.in_place
        self.problem, self.source, self.target = problem, source, target

    def execute(self):
        function, norm = (fft.ifftn, "forward") if self.problem.inverse else (fft.fftn, "backward")
        self.target[...] = function(self.source, axes=self.problem.axes, norm=norm)
        {statement}
"""


def pipeline(benchmark, backend, shape=(16,), batch=23, **changes):
    case = fft_case(backend, shape, batch, direction="", placement="", **changes)
    return replace(case, benchmark=benchmark, operation=benchmark)


def frames(backend, shape=(20,), batch=50, **changes):
    return pipeline(
        "spectrum", backend, shape, batch, **{"input": "int16", "window": "hann"} | changes
    )


def plugin_bench(folder, statement="pass", destroys=False):
    (path := folder / "mine.py").write_text(PLUGIN.format(statement=statement, destroys=destroys))
    return quick_bench(host_info(), plugins={"mine": str(path)})


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((16,), {"mode": "circular"}),
        ((3000,), {"mode": "circular", "filter": "20", "transform": "r2c"}),
        ((6, 10), {"mode": "same", "filter": "7x4", "precision": "double"}),
    ],
    ids=str,
)
def test_every_library_convolves(bench_for, device, name, shape, options):
    options = options if device.info.fp64 else options | {"precision": "single"}
    record = bench_for(name).run(pipeline("convolve", name, shape, **options))
    assert record.status == "ok", record.message
    assert 0 < record.error < (2e-15 if record.case.precision == "double" else 2e-6)


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((16,), {"input": "int16", "window": "hann"}),
        ((6, 10), {"input": "int8", "window": "flattop", "transform": "r2c"}),
        ((16,), {"input": "half", "window": "none"}),
    ],
    ids=str,
)
def test_every_library_takes_a_spectrum(bench_for, name, shape, options):
    record = bench_for(name).run(pipeline("spectrum", name, shape, **options))
    assert record.status == "ok", record.message
    assert 0 < record.error < 2e-6


@pytest.mark.parametrize("mode", ["circular", "full", "same", "valid"])
def test_the_padding_of_a_library_is_right_for_any_filter(bench_for, mode):
    rng, bench = Random(mode), bench_for("scipy")
    for _ in range(8):
        rank = rng.choice([1, 1, 2, 3])
        shape = tuple(rng.randint(1, 5000 if rank == 1 else 12) for _ in range(rank))
        longest = 1 if mode in ("circular", "valid") else 2
        taps = [
            rng.choice([n, rng.randint(1, longest * n), rng.randint(1, min(n, 40))]) for n in shape
        ]
        options = {"filter": "x".join(map(str, taps)), "transform": rng.choice(["c2c", "r2c"])}
        record = bench.run(pipeline("convolve", "scipy", shape, 9, mode=mode, **options))
        assert record.status == "ok", record


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "taps", "mode"),
    [((3000,), (20,), "circular"), ((2000,), (33,), "full"), ((6, 10), (7, 4), "same")],
    ids=str,
)
def test_padding_in_one_statement_is_that_of_the_copies(device, shape, taps, mode):
    extents = [extent_of(size, count, mode) for size, count in zip(shape, taps, strict=True)]
    blocks = padding.blocks_for(extents, mode == "circular", True)
    padded, kept = padding.padded_shape(3, blocks), (3, *(w.count for w in blocks))
    for whole_step, pieces, given, made, order in (
        (steps.padded, padding.pieces_in(3, blocks), (3, *shape), padded, 1),
        (steps.cropped, padding.pieces_out(3, blocks), padded, kept, -1),
    ):
        src = to_device(device, np.arange(1, np.prod(given) + 1, dtype="f4").reshape(given))
        found, expected = (to_device(device, np.zeros(made, "f4")) for _ in range(2))
        launch_of(whole_step(src, found, pieces))()
        for box, *places in pieces:
            launch_of(steps.copied(src, expected, box, *places[::order]))()
        assert expected.get().any()
        np.testing.assert_array_equal(found.get(), expected.get())


def prefer(monkeypatch, steps):
    monkeypatch.setattr(callbacks, "_seconds", lambda links: names_of(links) != steps)


FILTER = {"shape": (3000,), "mode": "same", "filter": "20", "transform": "r2c"}


@gpu
@pytest.mark.parametrize(
    ("case", "steps"),
    [
        (pipeline("convolve", "cufft", **FILTER), "pad+fft multiply+ifft+crop"),
        (pipeline("convolve", "cufft", (6, 10), mode="circular"), "fft+multiply ifft"),
        (pipeline("spectrum", "cufft", input="half", window="hann"), "window+fft+power"),
    ],
)
def test_cufft_is_right_with_callbacks(bench_for, monkeypatch, case, steps):
    prefer(monkeypatch, steps)
    record = bench_for("cufft").run(case)
    assert (record.status, record.details["steps"]) == ("ok", steps), record


@gpu
@pytest.mark.parametrize("steps", ["fft+multiply ifft", "fft multiply+ifft"])
def test_a_callback_that_cufft_skips_is_not_used(bench_for, monkeypatch, steps):
    prefer(monkeypatch, steps)
    record = bench_for("cufft").run(pipeline("convolve", "cufft", (128, 128), 512, mode="circular"))
    assert record.status == "ok", record


@pytest.mark.parametrize(
    ("fastest", "chosen"),
    [
        ("pad fft multiply ifft", "pad fft multiply ifft"),
        ("pad+fft+multiply ifft", "pad+fft+multiply ifft"),
        ("pad+fft multiply+ifft", "pad fft multiply ifft"),
        ("pad+fft multiply ifft", "pad fft multiply ifft"),
        ("pad fft+multiply ifft", "pad fft multiply ifft"),
    ],
)
def test_the_fastest_callbacks_that_build_and_are_right_are_taken(monkeypatch, fastest, chosen):
    def with_callbacks(problem, src, dst, given):
        if problem.inverse:
            raise UnsupportedError("not here")
        assert src == "padded"  # never the smaller array, as a load callback may be skipped
        return Planned(lambda: None)

    prefer(monkeypatch, fastest)
    monkeypatch.setattr(callbacks, "_callback", lambda step, end: end)
    wrong = {"pad+fft multiply ifft": 1.01, "pad fft+multiply ifft": np.nan}
    monkeypatch.setattr(callbacks, "_fill", lambda signals: None)
    monkeypatch.setattr(callbacks, "_result", lambda way: np.float32([wrong.get(names_of(way), 1)]))
    forward = whole((8,))
    links = [
        Link("pad", [], "padded", steps.Step("signals", "padded", "")),
        Link("fft", [], "spectra", transform=(forward, "padded")),
        Link("multiply", [], "products", steps.Step("spectra", "products", "")),
        Link("ifft", [], "results", transform=(replace(forward, direction="inverse"), "products")),
    ]
    backend = replace(builtin.BACKEND, with_callbacks=with_callbacks)
    found, notes = callbacks.fastest(backend, [links], "signals")
    assert names_of(found) == chosen
    assert [link.dst for link in found[-2:]] == ["products", "results"]
    reasons = {"not here", *(f"`{names}` gives a wrong result" for names in wrong)}
    assert set(notes) == {f"callbacks not used: {reason}" for reason in reasons}


@pytest.mark.parametrize("transform", ["c2c", "r2c"])
def test_one_sample_is_a_signal(bench_for, transform):
    case = pipeline("convolve", "scipy", (1,), mode="circular", transform=transform)
    assert bench_for("scipy").run(case).status == "ok"


def test_a_library_gets_overlap_save_and_fast_lengths(bench_for):
    def details(taps):
        case = pipeline("convolve", "scipy", (50_000,), 2, mode="full", filter=taps)
        return bench_for("scipy").run(case).details

    assert details("33")["blocks"] > 10
    assert (details("49000")["blocks"], details("49000")["lengths"]) == (1, "99225")


def test_threads_share_the_steps(bench_for, monkeypatch):
    monkeypatch.setattr("clbench.benchmarks.pipelines.host_steps._SHARE", 1)
    monkeypatch.setattr("clbench.benchmarks.pipelines.host_steps.HostSteps.tune", lambda *_: {})
    for case in (
        pipeline("convolve", "scipy", (700,), 5, mode="same", filter="9"),
        pipeline("spectrum", "scipy", (7, 5), 2, input="int16", window="hann"),
    ):
        assert bench_for("scipy", cores=3).run(case).status == "ok"


CASES = [
    pipeline("convolve", "mine", mode="circular"),
    pipeline("convolve", "mine", mode="full", filter="5"),
    pipeline("spectrum", "mine", input="int16", window="hann"),
    pipeline("spectrum", "mine", input="single", window="none"),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.params_text)
@pytest.mark.parametrize(
    ("statement", "destroys", "status"),
    [
        ("pass", False, "ok"),
        ("self.source[...] = 1", True, "ok"),
        ("made = self.target.copy(); self.target[...] = 0; return made", False, "ok"),
        ("self.target[17] *= 1.001", False, "wrong"),
        ("self.target[[3, 4]] = self.target[[4, 3]] + self.problem.inverse", False, "wrong"),
    ],
)
def test_a_plugin_takes_part_unchanged_and_is_checked(tmp_path, case, statement, destroys, status):
    assert plugin_bench(tmp_path, statement, destroys).run(case).status == status


def test_what_a_library_lacks_is_named(bench_for):
    for case, cause in [
        (pipeline("convolve", "fftw", mode="full", layout="planar"), "only the interleaved"),
        (fft_case("fftw", precision="half"), "fftw has no half precision"),
    ]:
        record = bench_for("fftw").run(case)
        assert (record.status, cause in record.message) == ("unsupported", True)


@pytest.mark.parametrize(
    ("name", "transform", "bound"),
    [
        ("builtin", "c2c", 2.0**-11),
        *(pytest.param("builtin", kind, 2.0**-11, marks=slow) for kind in ("r2c", "c2r", "dct2")),
        *(pytest.param("cufft", kind, 5e-3, marks=gpu) for kind in ("c2c", "r2c", "c2r")),
    ],
)
def test_half_precision(bench_for, name, transform, bound):
    record = bench_for(name).run(fft_case(name, transform=transform, precision="half"))
    assert record.status == "ok", record.message
    assert 5e-5 < record.error < bound
    assert record.bytes == 23 * 2 * {"c2c": 64, "dct2": 32}.get(transform, 34)


def test_overflow_in_half_is_reported_and_not_timed(bench_for, monkeypatch):
    def too_loud(*arguments):
        return builtin._fused(*arguments, store=Step("z *= 1e5f;"))

    loud = replace(builtin.BACKEND, half=too_loud)
    monkeypatch.setattr("clbench.backends.registry.get", lambda *_: loud)
    record = bench_for("builtin").run(fft_case("builtin", precision="half"))
    assert (record.status, record.samples, record.message[:8]) == ("wrong", (), "overflow")

    monkeypatch.setattr(half, "_LARGEST", 2.0)
    record = bench_for("builtin").run(fft_case("builtin", precision="half"))
    assert (record.status, record.samples, record.message[:8]) == ("unsupported", (), "overflow")


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(transfers, "_LEAST_BYTES", 1)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("case", "blocks"),
    [
        (fft_case("builtin"), 12),
        pytest.param(fft_case("builtin", batch=1), 1, marks=slow),
        pytest.param(fft_case("builtin", (5,), 150, layout="blocked"), 5, marks=slow),
        pytest.param(fft_case("builtin", layout="planar", placement="in"), 12, marks=slow),
        pytest.param(
            fft_case("vkfft", transform="c2r", layout="planar", convert="y"), 12, marks=slow
        ),
        pytest.param(pipeline("spectrum", "vkfft", input="int8", window="hann"), 12, marks=slow),
        pytest.param(fft_case("builtin", (1024,), 1000), 16, marks=gpu),
    ],
)
def test_a_streamed_batch_arrives_whole(bench_for, case, blocks):
    record = bench_for(case.backend).run(case.with_params(end_to_end="streamed"))
    assert record.status == "ok", record.message
    assert (record.details["streamed_blocks"], len(record.total_samples) >= 6) == (blocks, True)


@pytest.mark.usefixtures("small_blocks")
def test_a_block_that_is_lost_on_the_way_is_wrong(bench_for, monkeypatch):
    cut = transfers.Stream._cut

    def astray(*arguments):
        *blocks, (last,) = cut(*arguments)
        return [*blocks, [np.zeros_like(last)]]

    monkeypatch.setattr(transfers.Stream, "_cut", astray)
    record = bench_for("builtin").run(fft_case("builtin", end_to_end="streamed"))
    assert (record.status, "end to end" in record.message) == ("wrong", True)


def test_a_global_backend_of_scipy_s_is_not_timed_in_its_place(bench_for):
    class Refusing:
        __ua_domain__ = "numpy.scipy.fft"

        def __ua_function__(*_):
            raise AssertionError("the plug-in's backend was called")

    with scipy.fft.set_backend(Refusing):
        record = bench_for("scipy").run(pipeline("convolve", "scipy", mode="circular"))
    assert record.status == "ok", record.message


@pytest.mark.parametrize("name", [*BACKENDS, "numpy", "torch", *ON_CARD])
@pytest.mark.parametrize(
    "options",
    [
        {"hop": "25%"},
        {"hop": "7", "average": "70", "transform": "r2c", "input": "single"},
        {"hop": "33", "average": "all", "window": "none", "input": "int8"},
    ],
    ids=str,
)
def test_every_library_takes_frames(bench_for, name, options):
    record = bench_for(name).run(frames(name.removesuffix("-cuda"), **options))
    assert record.status == "ok", record.message
    assert 0 < record.error < 1e-6


@gpu
@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, "window+fft+power"),
        ({"transform": "r2c", "input": "single"}, "overlapping-fft power"),
        ({"average": "70"}, "window+fft+power sum sum"),
        ({"average": "all", "window": "flattop"}, "widen overlapping-fft power"),
    ],
)
def test_cufft_reads_frames_in_place(bench_for, monkeypatch, options, steps):
    prefer(monkeypatch, steps)
    record = bench_for("cufft").run(frames("cufft", (64,), hop="7", **options))
    assert (record.status, record.details["steps"]) == ("ok", steps), record


@pytest.mark.parametrize(
    ("size", "window", "is_half"),
    [
        (12, "hann", True),
        *(
            pytest.param(*case, marks=slow)
            for case in [(15, "flattop", True), (20, "blackman", False), (3, "flattop", True)]
        ),
    ],
)
def test_a_window_after_the_transform_is_that_before_it(device, size, window, is_half):
    x, weights = (
        np.random.default_rng(0).normal(size=(6, size)),
        scipy.signal.get_window(window, size),
    )
    transform = np.fft.rfft if is_half else np.fft.fft
    wanted = (abs(transform(x * weights)) ** 2).reshape(2, 3, -1).sum(axis=1)
    src, dst = (
        to_device(device, a) for a in (transform(x).astype("c8"), (0 * wanted).astype("f4"))
    )
    term = steps.windowed_power(device_frames.taps_of(weights.astype("f4")), size, is_half)
    launch_of(steps.summed(src, dst, 3, term, 1))()
    np.testing.assert_allclose(dst.get(), wanted, 1e-5)
    assert not device_frames.taps_of(np.bartlett(40))


@pytest.mark.parametrize("average", ["1", "3", "11", "all"])
@pytest.mark.parametrize("hop", ["1", "20"])
def test_threads_share_a_stream_whose_rows_straddle_their_chunks(
    bench_for, monkeypatch, hop, average
):
    monkeypatch.setattr(host_frames, "_CHUNK_BYTES", 8 * 20 * 8)
    record = bench_for("scipy", cores=3).run(frames("scipy", batch=31, hop=hop, average=average))
    assert (record.status, record.details["threads"]) == ("ok", 3), record.message


@pytest.mark.parametrize("slip", [{"hop": 6}, {"number": 149}])
def test_frames_from_the_wrong_place_or_one_too_few_are_wrong(bench_for, monkeypatch, slip):
    plan = host_frames.plan

    def slipping(backend, space, chunk, frames, *rest):
        return plan(backend, space, chunk, frames._replace(**slip), *rest)

    monkeypatch.setattr(host_frames, "plan", slipping)
    assert (
        bench_for("scipy").run(frames("scipy", batch=150, hop="7", average="all")).status == "wrong"
    )


@slow
@pytest.mark.parametrize("average", ["1", "all"])
def test_a_stream_of_frames_is_cut_into_blocks_that_overlap(bench_for, monkeypatch, average):
    monkeypatch.setattr(transfers, "_LEAST_BYTES", 200)
    case = frames("builtin", batch=53, hop="25%", average=average, end_to_end="streamed")
    record = bench_for("builtin").run(case)
    assert record.status == "ok", record.message
    assert record.details["streamed_blocks"] == 5
