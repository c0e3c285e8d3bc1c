import os

import pytest

import clbench


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep wisdom, tuned plans and locks out of the user's cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLBENCH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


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


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        from clbench.opencl.devices.discover import discover

        if not any(info.kind == "gpu" for info in discover()):
            asked = item.config.getoption("markexpr") == "gpu"
            (pytest.fail if asked else pytest.skip)("needs a GPU, and there is none")
