"""What a case needs is known without a device: these ones do not exist."""

from dataclasses import replace

import pytest
from fft_cases import fft_case, quick_bench

from clbench.benchmarks import registry
from clbench.benchmarks.registry import size_up
from clbench.measure.host import free_memory, host_info
from clbench.measure.settings import Settings

MIB, GIB = 2**20, 2**30
GPU = replace(
    host_info(99),
    name="Made-up GPU",
    kind="gpu",
    platform="made up",
    unified_memory=False,
    global_memory=8 * GIB,
    max_allocation=2 * GIB,
)


@pytest.fixture(autouse=True)
def host_with_16_gib(monkeypatch):
    monkeypatch.setattr(registry, "free_memory", lambda: 16 * GIB)


@pytest.mark.parametrize(
    ("info", "mib"),
    [(GPU, 512), (replace(GPU, unified_memory=True), 128), (replace(GPU, kind="cpu"), 64)],
)
def test_an_automatic_batch_fills_the_working_set(info, mib):
    assert size_up(fft_case("builtin", (1024,), None), info, Settings()).batch == mib * MIB // 8192


@pytest.mark.parametrize("placement", ["out", "in"])
def test_real_input_is_half_the_size(placement):
    case = fft_case("builtin", (1024,), None, transform="r2c", placement=placement)
    assert size_up(case, GPU, Settings(working_set=MIB)).batch == 256


def test_an_automatic_batch_is_at_least_one_and_a_recorded_one_is_kept():
    case = fft_case("builtin", (2**20,), None)
    assert size_up(case, GPU, Settings(working_set=MIB)).batch == 1
    assert size_up(case, GPU, Settings(), batch=5).batch == 5


def test_an_automatic_batch_shrinks_where_memory_is_short():
    small = replace(GPU, global_memory=256 * MIB)
    sizing = size_up(fft_case("builtin", (1024,), None), small, Settings())
    assert not sizing.unsupported
    assert 0.79 * 256 * MIB < sizing.footprint.device <= 0.8 * 256 * MIB


@pytest.mark.parametrize(
    ("case", "info", "words"),
    [
        (fft_case("builtin", (1024,), 2**22), GPU, "device memory (68,719,"),
        (fft_case("builtin", (1024,), 3 * 2**17), GPU, "3 GiB in one buffer (3,221,225,472 bytes)"),
        (fft_case("builtin", (2**40,), None), GPU, "8 GiB is available (8,589,934,592 bytes)"),
        (fft_case("scipy", (1024,), 2**22), host_info(), "of host memory"),
        (fft_case("builtin", precision="double"), replace(GPU, fp64=False), "no double precision"),
        (fft_case("builtin"), host_info(), "builtin does not run on host"),
        (fft_case("scipy", layout="planar"), host_info(), "scipy has no planar layout"),
        (fft_case("scipy", layout="planar", convert="yes"), host_info(), "no planar layout"),
    ],
)
def test_what_cannot_run_is_refused_before_the_device_is_opened(case, info, words):
    record = quick_bench(info).run(case)
    assert record.status == "unsupported"
    assert words in record.message


def test_a_host_backend_needs_no_fp64_on_the_device():
    info = replace(host_info(), fp64=False)
    assert quick_bench(info).run(fft_case("scipy", precision="double")).status == "ok"


def test_a_batch_jobs_memory_limit_counts(tmp_path):
    files = {
        "proc/self/cgroup": "0::/job/step\n",
        "sys/fs/cgroup/job/step/memory.max": "max\n",
        "sys/fs/cgroup/job/memory.max": "5000\n",
        "sys/fs/cgroup/job/memory.stat": "anon 1000\nfile 3000\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert free_memory(tmp_path) == 4000
