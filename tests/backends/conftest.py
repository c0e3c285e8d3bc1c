import pytest
from fft_cases import quick_bench

from clbench.backends import registry
from clbench.measure.host import host_info


@pytest.fixture
def bench_for(device, require, monkeypatch):
    def make(name, cores=1, **settings):
        backend = registry.get(name)
        if name == "cufft" and not registry.runs_on(backend, device.info):
            pytest.skip("needs an NVIDIA GPU")
        require(not backend.missing(), name)
        if backend.memory == "host":
            # On cores that other tests share, FFTW's threads take minutes to plan.
            monkeypatch.setattr("clbench.benchmarks.fft.benchmark.usable_cores", lambda: cores)
            return quick_bench(host_info(), **settings)
        return quick_bench(device.info, device, **settings)

    return make
