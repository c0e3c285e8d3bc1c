"""The backends that are timed by the call that people write."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from fft_cases import fft_case

from clbench.api.options.fft import FftOptions
from clbench.backends import registry
from clbench.measure.host import host_info
from clbench.sweep.devices import RunDevice
from clbench.sweep.schedule import agenda_of

slow, gpu = pytest.mark.slow, pytest.mark.gpu
ACCURACY = {"single": 6e-7, "double": 2e-15}
KINDS = [("c2c", "forward"), ("c2c", "inverse"), ("r2c", "forward"), ("c2r", "inverse")]
ON_CARD = [pytest.param("cupy", marks=gpu), pytest.param("torch-cuda", marks=gpu)]
PEERS = ["numpy", pytest.param("torch", marks=slow), *ON_CARD]
OURS = pytest.param("builtin", marks=slow)


def case_of(name, *arguments, **changes):
    call = {"builtin.call": "function"} if name == "builtin" else {}
    return fft_case(name.removesuffix("-cuda"), *arguments, **changes, **call)


def pipeline(name, benchmark, transform, **params):
    case = case_of(name, (100,), 5, transform=transform, direction="", placement="", **params)
    return replace(case, benchmark=benchmark, operation=benchmark)


@pytest.mark.parametrize("name", [*PEERS, OURS])
@pytest.mark.parametrize(
    ("shape", "precision", "axes"),
    [((60,), "single", {}), ((6, 15), "double", {}), ((7, 4, 6), "single", {"axes": "0,1"})],
)
def test_every_kind_is_right_and_says_what_was_called(bench_for, name, shape, precision, axes):
    bench = bench_for(name)
    for (transform, direction), function in zip(
        KINDS, ["fft", "ifft", "rfft", "irfft"], strict=True
    ):
        kind = {"transform": transform, "direction": direction, "precision": precision}
        record = bench.run(case_of(name, shape, **kind, **axes))
        assert record.status == "ok", record
        assert 0 < record.error < ACCURACY[precision]
        module = "clbench" if name == "builtin" else name.removesuffix("-cuda")
        called = f"everyday call: {module}.fft.{function}{'n' * (len(shape) > 1)}"
        assert {called, "allocates its output"} <= set(record.notes)


@pytest.mark.parametrize("name", [pytest.param("cupy", marks=gpu), OURS])
@pytest.mark.parametrize("transform", ["dct2", "dst3"])
def test_cosine_and_sine(bench_for, name, transform):
    for shape, direction in (((30,), "forward"), ((6, 5), "inverse")):
        record = bench_for(name).run(case_of(name, shape, transform=transform, direction=direction))
        assert record.status == "ok", record


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize("transform", ["c2c", "r2c"])
def test_pipelines(bench_for, name, transform):
    for case in (
        pipeline(name, "convolve", transform, mode="circular"),
        pipeline(name, "convolve", transform, mode="same", filter="9"),
        pipeline(name, "spectrum", transform, input="int16", window="hann"),
        pipeline(name, "spectrum", transform, input="single", window="none"),
    ):
        record = bench_for(name).run(case)
        assert record.status == "ok", record
        assert "everyday call" in record.notes[0]


@slow
def test_our_convolution_and_layouts_as_functions(bench_for):
    for case in (
        pipeline("builtin", "convolve", "r2c", mode="same", filter="9"),
        case_of("builtin", transform="r2c", layout="planar", end_to_end="pageable"),
    ):
        assert (record := bench_for("builtin").run(case)).status == "ok", record


@pytest.mark.parametrize("name", ["builtin", *ON_CARD])
def test_end_to_end_downloads_the_new_array(bench_for, name):
    record = bench_for(name).run(case_of(name, end_to_end="pinned"))
    assert record.status == "ok" and record.total_samples


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        (case_of("numpy", placement="in"), "out of place"),
        (case_of("numpy", transform="dct2"), "numpy has no dct2"),
        (case_of("builtin", placement="in"), "out of place"),
        (case_of("builtin", family="gpu"), "takes no --family"),
        (case_of("builtin", precision="half"), "no half precision"),
        (case_of("builtin", end_to_end="streamed"), "is not streamed"),
        (pipeline("builtin", "convolve", "c2c", mode="circular"), "no circular mode"),
    ],
)
def test_what_the_call_cannot_do_has_its_reason(bench_for, case, reason):
    record = bench_for(case.backend).run(case)
    assert record.status == "unsupported" and reason in record.message


def test_an_inverse_without_its_scale_is_wrong(bench_for, monkeypatch):
    ifft = np.fft.ifft
    monkeypatch.setattr(np.fft, "ifft", lambda x, axis: ifft(x, axis=axis, norm="forward"))
    assert bench_for("numpy").run(case_of("numpy", direction="inverse")).status == "wrong"


@slow
def test_torch_gets_the_threads_that_were_asked_for_and_numpy_has_one(bench_for):
    for (name, most), cores in itertools.product((("torch", 3), ("numpy", 1)), (3, 1)):
        record = bench_for(name, cores=cores).run(case_of(name))
        assert record.details["threads"] == min(cores, most)


def test_they_run_only_if_named():
    cases = FftOptions.from_keywords({"sizes": 8}).request().cases(host_info())
    assert {case.backend for case in cases} & {"scipy", "numpy", "torch"} == {"scipy"}
    assert "numpy" in [backend.name for backend in registry.available(host_info())]


@pytest.mark.parametrize(("vendor", "where"), [("NVIDIA Corporation", "card"), ("AMD", "cpu")])
def test_torch_runs_on_a_chosen_card_that_has_cuda(monkeypatch, device, vendor, where):
    monkeypatch.setattr("clbench.backends.everyday.torch.has_module", lambda name: True)
    card = replace(device.info, kind="gpu", vendor=vendor)
    devices = [RunDevice("card", card), RunDevice("cpu", host_info(), chosen=False)]
    request = FftOptions.from_keywords({"sizes": 8, "backend": "numpy,torch"}).request()
    placed = {
        c.backend: label for label, cases in agenda_of(request, devices).items() for c in cases
    }
    assert placed == {"numpy": "cpu", "torch": where}
