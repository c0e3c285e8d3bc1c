"""Verdicts that once were silently wrong, as a user reads them."""

import re
from pathlib import Path

import pytest
from made_up import command, fft, refusal, write

import clbench

REFERENCE = Path(__file__).parents[2] / "results" / "reference"
IMPORTED = ("imported: from gearshifft",)


def said(*words):
    status, out, err = command(*words)
    assert (status, err) == (0, "")
    return " ".join(out.split())


def summary(*words):
    return said("report", *words, "--summary", "-o", "-")


def trip(memory, total, shape=1024, **fields):
    return fft(shape, total_samples=(total,), params=(("end_to_end", memory),), **fields)


@pytest.fixture
def cpu(tmp_path):
    """An OpenCL device whose memory is the host's. Its copies were timed all the same."""
    record = fft(time=0.01, device="CPU", phases={"upload": 1, "download": 1})
    return write(tmp_path / "cpu.jsonl", [record], kind="cpu")


def test_a_streamed_run_meets_a_run_without_transfers():
    files = REFERENCE / "gpu-streamed.jsonl", REFERENCE / "cpu-standard.jsonl"
    cases = clbench.compare(*files).cases
    assert "1024" in set(cases["shape"]) and (cases["speedup"] < 0.1).all()
    assert re.search(r"(\w+) on [^.]*?(H\d00|EPYC|Xeon)", summary(*files))[2].startswith("H")


@pytest.mark.parametrize("by", ["run", "device"])
def test_a_third_run_changes_no_pair(tmp_path, by):
    first = write(tmp_path / "a.jsonl", [trip("pinned", 1, device="A")])
    second = write(tmp_path / "b.jsonl", [fft(time=2e-3, device="B")])
    third = write(tmp_path / "c.jsonl", [trip(m, 1, device="B") for m in ("pinned", "streamed")])
    for files in ((first, second), (first, second, third)):
        cases = clbench.compare(*files, by=by).cases
        assert list(cases.loc[cases["run"] == "b", "speedup"]) == [pytest.approx(0.5)]


def test_a_device_that_shares_no_case_wins_nothing(tmp_path):
    slow = [fft(16, time, name, device="CPU") for time, name in ((1, "fftw"), (2, "mkl"))]
    text = summary(write(tmp_path / "r.jsonl", [*slow, fft(32)]))
    assert "No device wins, as they share no case" in text


def test_one_pageable_copy_ranks_nothing(tmp_path, cpu):
    gpu = write(tmp_path / "gpu.jsonl", [fft(phases={"upload": 9, "download": 9})])
    text = summary(gpu, cpu)
    assert "Not ranked with transfers, which were not timed: GPU" in text
    assert "| with transfers" not in text


def test_a_timed_trip_is_ranked_and_a_cpu_is_charged_no_copy(tmp_path, cpu):
    gpu = write(tmp_path / "gpu.jsonl", [trip("pinned", 0.04)])
    text = summary(gpu, cpu)
    assert "4.00x" in text and "GPU: pinned trips, timed end to end" in text
    assert "CPU: no copy" in text
    assert clbench.compare(gpu, cpu, metric="total").cases["speedup"].item() == pytest.approx(4)


def test_the_timed_copies_of_another_file_are_used(tmp_path, cpu):
    copy = {"benchmark": "transfer", "bytes": 8 * 1024 * 100}
    copies = [
        fft(time=time, operation=way, params=(("memory", memory),), **copy)
        for way in ("upload", "download")
        for memory, time in (("pageable", 1), ("pinned", 0.0145))
    ]
    files = write(tmp_path / "gpu.jsonl", [fft()]), write(tmp_path / "bus.jsonl", copies)
    text = summary(*files, cpu)
    assert "3.00x" in text and "GPU: the rate of its timed pinned copies" in text


@pytest.mark.parametrize("where", [[], ["--where", "points=1024"]])
def test_a_library_that_was_wrong_anywhere_is_named_with_its_fault(tmp_path, where):
    records = [fft(), fft(time=1e-4, backend="mine"), fft(4096, backend="mine", status="wrong")]
    path = write(tmp_path / "r.jsonl", records)
    for text in (summary(path, *where), said("advise", 1024, "--results", path, *where)):
        first = next(
            sentence for sentence in text.split(". ") if re.search("mine,? [oi]", sentence)
        )
        assert "gave a wrong result at 4096" in first


@pytest.mark.parametrize("unchecked", [{"notes": IMPORTED}, {"error": None}])
def test_rows_that_were_not_verified_are_never_called_right(tmp_path, unchecked):
    def vouches(records):
        path = write(tmp_path / "r.jsonl", records)
        page = said("report", path, "-o", "-")
        return [bool(re.search("No case (was|gave a) wrong", t)) for t in (summary(path), page)]

    assert vouches([fft()]) == [True, True]
    assert vouches([fft(), fft(backend="clfft", **unchecked)]) == [False, False]


def test_advice_ranks_cold_rows_apart(tmp_path):
    cold = [fft(n, t, notes=("cold cache",)) for n, t in ((1021, 9), (1024, 3))]
    files = write(tmp_path / "cold.jsonl", cold), write(tmp_path / "warm.jsonl", [fft(1021, 1)])
    text = said("advise", 1021, "--results", *files)
    assert "cold cache" in text and "3.00x as fast" in text and "does not pay" not in text


def test_advice_reads_half_precision_and_a_bare_table(tmp_path):
    half = write(tmp_path / "r.jsonl", [fft(n, precision="half") for n in (1021, 1024)])
    assert "+0.3% (12 B)" in said("advise", 1021, "--results", half)
    table = tmp_path / "t.csv"
    table.write_text("benchmark,backend,shape,status,time_s\nfft,a,1024,ok,0.1\nfft,a,1021,ok,0.2")
    assert "2.00x as fast" in said("advise", 1021, "--results", table)
    assert list(clbench.advise(1021, results=table)["per_transform_s"]) == [0.1, 0.2]


def test_advice_offers_the_library_s_own_fast_length(tmp_path):
    fast = clbench.fft.next_fast_len(10007)
    planned = clbench.advise(10007, backend="scipy", batch=1, dry_run=True)
    assert str(fast) in set(planned["shape"])
    text = said("advise", 10007, "--results", write(tmp_path / "r.jsonl", [fft(10007)]))
    assert f"next_fast_len gives {fast}, which was not measured" in text


@pytest.mark.parametrize(
    "words",
    [
        "export --format csv -o b.jsonl",
        "compare --by backend --format md -o b.jsonl",
        "report --format html -o b.jsonl",
        "report --summary -o b.md",
        "plot -o b.png",
    ],
)
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf\r\n"])
def test_no_output_replaces_a_result_file(tmp_path, words, mark):
    source = write(tmp_path / "a.jsonl", [fft(), fft(backend="fftw")])
    name, *options, victim = words.split()
    (tmp_path / victim).write_bytes(before := mark + source.read_bytes())
    assert "holds results" in refusal(name, source, *options, tmp_path / victim)
    assert (tmp_path / victim).read_bytes() == before


def test_a_summary_s_picture_replaces_no_file(tmp_path):
    source = write(tmp_path / "a.jsonl", [fft(), fft(backend="fftw")])
    (tmp_path / "s-plot.png").write_bytes(b"mine")
    for _ in range(2):
        assert command("report", source, "--summary", "-o", tmp_path / "s.md")[0] == 0
    assert (tmp_path / "s-plot.png").read_bytes() == b"mine"
    assert "(s-plot-2.png)" in (tmp_path / "s.md").read_text()
    assert len(list(tmp_path.glob("*.png"))) == 2
