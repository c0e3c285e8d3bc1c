import re
from pathlib import Path

import pytest
from made_up import TRICKY, command, fft, rounds, write
from sweeping import CLBENCH, finish, start

from clbench.results.record import KernelTime

REFERENCE = Path(__file__).parents[3] / "results" / "reference"


@pytest.fixture
def show(tmp_path):
    def text(records, *flags, **options):
        status, out, _ = command("show", write(tmp_path / "run.jsonl", records, **options), *flags)
        assert status == 0
        assert max(map(len, out.splitlines())) <= 100
        return out

    return text


def line(out, start):
    (found,) = [text for text in out.splitlines() if text.startswith(start)]
    return " ".join(found.split())


def test_backends_stand_side_by_side(show):
    out = show([fft((32, 32), 2e-3, "vkfft"), fft((32, 32), 1e-3)], copy_gbps=2)
    assert line(out, "32x32") == "32x32 2D 100 1 ms 5.12 1.64 82% 2e-07 * 2 ms 2.56 0.819 41% 2e-07"
    assert re.search("builtin.*vkfft", out)
    assert line(out, "shape").startswith("shape rank batch")


def test_marks_and_notes(show):
    records = [*rounds([1e-3, 2e-3], 16), fft(1024, notes=("fits in cache: 1 MiB",)), fft(8)]
    out = show(records, copy_gbps=1)
    assert line(out, "16 ").endswith("~")
    assert line(out, "1024").endswith("!a")
    assert line(out, "8 ").endswith("2e-07")
    for text in ("a: fits in cache: 1 MiB", "~ noisy", "! more than 5% above"):
        assert text in out


def test_a_wrong_case_is_explained_and_never_ranked(show):
    out = show([fft(), fft(backend="vkfft", status="wrong", message="off by 1%", samples=(1e-9,))])
    assert line(out, "1024").endswith("2e-07 wrong")
    assert "off by 1%" in out


def test_different_batches_never_share_a_line(show):
    assert show([fft(ran=100), fft(backend="vkfft", ran=50)]).count("\n1024") == 2


def test_a_wide_sweep_fits_and_loses_nothing(show):
    backends = ("builtin", "vkfft", "cufft", "fftw", "scipy", "someones_long_plugin_name")
    records = [
        fft((256, 256, 256), backend=backend, layout=layout, precision=precision, ran=2**20)
        for backend in backends
        for layout in ("interleaved", "planar")
        for precision in ("single", "double")
    ]
    assert show(records, copy_gbps=None).count(" 2111062325 ") == len(records)


def test_a_zero_copy_map_shows_a_time_and_no_rate(show):
    transfer = {"benchmark": "transfer", "flops": None}
    out = show([fft(operation="map", **transfer, bytes=None), fft(operation="upload", **transfer)])
    assert line(out, "map").endswith("1 ms")
    assert line(out, "upload").endswith("1 ms 1.64")


def test_kernels(show):
    kernels = (KernelTime("rows", 3e-3, 6e6, 3e6), KernelTime("columns", 1e-3, 1e6, 4e6))
    out = show([fft(kernels=kernels), fft(backend="vkfft")], "--kernels")
    assert line(out, "1024  rows") == "1024 rows 3 ms 2.00 1.00 75%"
    assert line(out, "      columns") == "columns 1 ms 1.00 4.00 25%"


def test_text_stays_text(show):
    out = show([fft(device=text, status="error", message=f"{text}\x1b[2J") for text in TRICKY])
    for text in TRICKY:
        assert f"{text}\\x1b[2J" in out
    assert "\x1b" not in out


def cluster(slow, times):
    return [
        fft(size, time * (slow if rank == 1 else 1) * (1 + 0.01 * ((rank + at) % 3)), **where)
        for rank in range(3)
        for size in (64, 128)
        for at, time in enumerate(times)
        if (where := {"device": f"X (rank {rank})", "host": f"n{rank}", "rank": rank, "round": at})
    ]


@pytest.mark.parametrize(
    ("slow", "times", "said"),
    [
        (1.3, [1, 2, 1.5], "X (rank 1) on n1 is reliably slower"),
        (1.3, [1], "one round proves nothing"),
        (1.0, [1, 2, 1.5], "None of the 3 X devices"),
    ],
)
def test_the_slow_device_of_a_model_is_named(show, slow, times, said):
    other_model = [fft(64, 100, device="CPU")]
    out = show(cluster(slow, times) + other_model, models={f"X (rank {r})": "X" for r in range(3)})
    last = " ".join(out.split("\n\n")[-1].split())
    assert said in last
    assert not re.search("rank [02]|CPU", last)
    assert out.count("reliably") == said.count("reliably")


def test_streamed_and_pinned_trips_have_the_same_unit(show):
    pinned, streamed = (
        fft(total_samples=(total,), params=(("end_to_end", way),))
        for way, total in (("pinned", 1.024e-3), ("streamed", 0.64e-3))
    )
    out = show([pinned, streamed])
    assert re.search(r"1.02 ms +100 ", line(out, "pinned"))
    assert re.search(r"640 µs +160 ", line(out, "streamed"))
    assert "Msample/s" not in show([pinned])
    assert "nan" not in show([fft(), streamed])


def test_the_fastest_in_total_is_marked_too(show):
    out = show([fft(time=1, total_samples=(9,)), fft(time=2, backend="fftw", total_samples=(3,))])
    assert re.fullmatch(r"1024 .* 9 s .*\* .* 3 s .*\+", line(out, "1024"))
    assert "+ fastest in its row in total" in out
    assert "+" not in show([fft(time=1), fft(time=2, backend="fftw")])


@pytest.mark.parametrize("width", [60, 80, 140])
@pytest.mark.parametrize(
    "words",
    [
        "show gpu-standard",
        "show gpu-streamed --kernels",
        "compare gpu-streamed cpu-standard",
        "advise 1000 --results gpu-standard cpu-standard",
    ],
)
def test_tables_fit_the_terminal(monkeypatch, width, words):
    monkeypatch.setenv("COLUMNS", str(width))
    words = [REFERENCE / f"{w}.jsonl" if w[1:4] == "pu-" else w for w in words.split()]
    status, out, _ = command(*words, "--where", "points<=1024")
    if words[0] == "show":
        assert max(map(len, out.splitlines())) > 0.7 * width
    assert status == 0 and max(map(len, out.splitlines())) <= max(width, 80 * (words[0] != "show"))


def test_a_pipe_gets_80_columns(monkeypatch):
    monkeypatch.delenv("COLUMNS")
    ran = finish(start([*CLBENCH, "show", REFERENCE / "gpu-pow2.jsonl"]))
    assert 70 < max(map(len, ran.out.splitlines())) <= 80
