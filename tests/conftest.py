import os
from collections import defaultdict
from random import Random

import pytest

import clbench

_FEWEST_CASES = 2


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep wisdom, tuned plans and locks out of the user's cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLBENCH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def terminal_width(monkeypatch):
    """Tables must not depend on the terminal that runs the tests."""
    monkeypatch.setenv("COLUMNS", "100")


@pytest.fixture(scope="session")
def device():
    """The default device: the GPU where there is one, unless CLBENCH_DEVICE says otherwise."""
    return clbench.open_device()


@pytest.fixture
def require():
    """`require(present, "what")` skips without an optional component, and fails in CI."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")

    return check


@pytest.fixture
def bench_for(device, require, monkeypatch):
    """`bench_for(name)` measures with that backend, on the device or the host as it needs."""
    from fft_cases import quick_bench

    from clbench.backends import registry
    from clbench.measure.host import host_info

    def make(name, cores=1, **settings):
        is_other_self = name.endswith("-cuda") and name not in registry.names()
        backend = registry.get(name.removesuffix("-cuda") if is_other_self else name)
        backend = backend.on_cuda if is_other_self else backend
        if backend.memory == "cuda" and not registry.runs_on(backend, device.info):
            pytest.skip("needs an NVIDIA GPU")
        if backend.name == "torch":  # too large a download for CI
            pytest.importorskip("torch")
        require(not backend.missing(), name)
        if backend.memory == "host":
            # On cores that other tests share, FFTW's threads take minutes to plan.
            monkeypatch.setattr("clbench.benchmarks.fft.benchmark.usable_cores", lambda: cores)
            return quick_bench(host_info(), **settings)
        return quick_bench(device.info, device, **settings)

    return make


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        from clbench.opencl.devices.discover import discover

        if not any(info.kind == "gpu" for info in discover()):
            asked = item.config.getoption("markexpr") == "gpu"
            (pytest.fail if asked else pytest.skip)("needs a GPU, and there is none")


def pytest_addoption(parser):
    parser.addoption(
        "--share", type=int, default=1, help="run one in so many of a long test's cases"
    )


@pytest.hookimpl(trylast=True)  # after the markers have chosen
def pytest_collection_modifyitems(config, items):
    """Most cases of the long tests are a build each, so CI has time only for a seeded share."""
    cases = defaultdict(list)
    for item in items:
        cases[item.path, item.originalname].append(item)
    share, left_out = config.getoption("share"), set()
    for (_, name), own in cases.items():
        kept = max(_FEWEST_CASES, len(own) // share)
        left_out.update(Random(name).sample(own, max(0, len(own) - kept)))
    config.hook.pytest_deselected(items=[*left_out])
    items[:] = [item for item in items if item not in left_out]
