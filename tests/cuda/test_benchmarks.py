"""The backend `builtin-cuda`, and its tuning."""

import pytest

import clbench
from clbench.backends import registry

pytestmark = pytest.mark.gpu
QUICK = {"backend": "builtin-cuda", "device": "gpu", "progress": False}
TIMED = QUICK | {"time_budget": 0.001, "working_set": "1MiB", "no_peaks": True}


@pytest.fixture(autouse=True)
def needs_cuda(device):
    backend = registry.get("builtin-cuda")
    if backend.missing() or not registry.runs_on(backend, device.info):
        pytest.skip("needs an NVIDIA GPU, CuPy and the extra `cuda`")


@pytest.mark.parametrize(
    ("benchmark_name", "options"),
    [
        ("fft", {"transform": ["c2c", "r2c", "dct2"], "placement": ["in", "out"]}),
        ("fft", {"option": {"builtin-cuda.call": "function"}, "end_to_end": "pinned"}),
        ("fft", {"precision": "half"}),
        ("convolve", {"filter": 9, "mode": "same", "real": True}),
        ("spectrum", {}),
        ("spectrum", {"hop": 16, "average": "all"}),
    ],
)
def test_it_joins_every_benchmark(benchmark_name, options):
    found = clbench.run(benchmark_name, sizes=64, **options, **TIMED)
    assert set(found.status) == {"ok"}, found.message.tolist()


def test_it_is_checked():
    assert set(clbench.run("check", sizes=60, **QUICK).status) == {"ok"}


def test_it_is_tuned():
    (row,) = clbench.tune(60, budget=12, **QUICK).itertuples()
    assert (row.status, row.backend) == ("ok", "builtin-cuda") and row.tried
