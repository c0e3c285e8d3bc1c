import pytest

from clbench.report.names import Names
from clbench.results.frame.row import Row


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("NVIDIA H100 80GB HBM3", "H100"),
        ("NVIDIA GeForce RTX 4090", "RTX 4090"),
        ("NVIDIA A100-SXM4-40GB", "A100-SXM4"),
        ("pthread-AMD EPYC", "AMD EPYC"),
        ("cpu-haswell-AMD Ryzen 9 5950X 16-Core Processor", "AMD Ryzen 9 5950X"),
        ("pthread-Intel(R) Xeon(R) Platinum 8480+ CPU @ 2.00GHz", "Xeon Platinum 8480+"),
        ("Intel(R) Arc(TM) A770 Graphics", "Arc A770 Graphics"),
        ("cpu-skylake-avx512-Intel(R) Xeon(R) Processor", "Xeon"),
        ("CPU 1", "CPU 1"),
    ],
)
def test_a_device_gets_a_short_name(name, short):
    row = Row(device=name)
    assert Names([row]).origin(row) == short


def test_two_devices_never_share_a_name():
    cases = [Row(device=f"NVIDIA A100 {size}GB") for size in (40, 80)]
    assert list(map(Names(cases).origin, cases)) == [row.device for row in cases]


@pytest.mark.parametrize("devices", [1, 2, 3, 8])
def test_a_colour_means_one_series_and_grey_print_tells_them_apart(devices):
    backends = ("builtin", "vkfft", "cufft", "mine")
    cases = [Row(backend=name, device=f"GPU {at}") for at in range(devices) for name in backends]
    looks = list(map(Names(cases).series, cases))
    assert len({one.colour for one in looks}) == len(cases)
    assert len({(one.marker, one.dash) for one in looks}) == len(cases)


def test_copies_take_no_colour_from_a_library():
    ffts = [Row("fft", backend=name) for name in ("builtin", "vkfft", "cufft")]
    copies = [Row("transfer", "upload", "builtin", params=f"memory={m}") for m in ("pinned", "x")]
    assert list(map(Names(ffts).series, ffts)) == list(map(Names(copies + ffts).series, ffts))


def test_neither_a_filter_nor_the_order_of_the_files_changes_a_colour():
    gpu = [Row(backend=name, device="A", device_kind="gpu") for name in ("builtin", "vkfft")]
    cpu = [Row(backend=name, device="B", device_kind="cpu") for name in ("builtin", "fftw")]
    for cases in (cpu + gpu, [cpu[0], gpu[0]]):
        colours = [
            [names.series(row).colour for row in cases] for names in map(Names, (cases, gpu + cpu))
        ]
        assert colours[0] == colours[1]
