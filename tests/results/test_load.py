import json
import math
import subprocess
import sys

import numpy as np
import pytest
from made_up import command, fft, refusal, rounds, write
from scipy import stats

import clbench
from clbench.results.frame.columns import run_infos
from clbench.results.statistics import from_samples


def one(tmp_path, records, **options):
    frame = clbench.load(write(tmp_path / "run.jsonl", records, **options))
    assert len(frame) == 1
    return frame.iloc[0]


def test_a_record_becomes_a_row(tmp_path):
    samples = (2.02e-3, 1.98e-3, 2e-3, 2e-3, 2.01e-3, 1.99e-3)
    row = one(tmp_path, [fft((32, 32), samples=samples, phases={"plan": 0.5}, host="n1", rank=3)])
    assert (row["shape"], row["batch"], row["ndim"], row["run"]) == ("32x32", 100, 2, "run")
    assert (row["time_lo_s"], row["time_s"], row["time_hi_s"]) == (1.98e-3, 2e-3, 2.02e-3)
    assert (row["gflops"], row["gbps"], row["copy_pct"]) == pytest.approx((2.56, 0.8192, 0.08192))
    assert (row["plan_s"], row["host"], row["rank"], row["notes"]) == (0.5, "n1", 3, "")
    assert math.isnan(row["upload_s"])


def test_rounds_merge_into_a_t_interval(tmp_path):
    times = [1.0, 1.3, 0.9, 1.1, 1.2]
    row = one(tmp_path, rounds(times))
    logs = np.log(times)
    interval = np.exp(stats.t.interval(0.95, 4, logs.mean(), stats.sem(logs)))
    assert (row["time_s"], row["rounds"], row["notes"]) == (1.1, 5, "noisy")
    assert [row["time_lo_s"], row["time_hi_s"]] == pytest.approx(interval)


@pytest.mark.parametrize("count", [6, 9, 30, 200])
def test_the_interval_of_one_round_is_the_tightest_that_covers(count):
    outside = int(from_samples(range(1, count + 1)).lo) - 1
    assert 2 * stats.binom.cdf(outside, count, 0.5) <= 0.05
    assert 2 * stats.binom.cdf(outside + 1, count, 0.5) > 0.05


def test_one_wrong_round_leaves_no_speed(tmp_path):
    wrong = fft(status="wrong", message="off", error=0.1, round=2)
    row = one(tmp_path, [*rounds([1, 1]), wrong])
    assert (row["status"], row["error"]) == ("wrong", 0.1)
    assert row["message"] == "off (failed in 1 of 3 rounds)"
    assert row[["time_s", "gflops", "gbps", "copy_pct"]].isna().all()


def test_a_round_that_was_measured_again_counts_once(tmp_path):
    row = one(tmp_path, [fft(status="crashed"), fft(time=2)])
    assert (row["status"], row["rounds"], row["time_s"]) == ("ok", 1, 2)


def test_rounds_with_different_batches_are_scaled(tmp_path):
    row = one(tmp_path, [fft(time=1, ran=100), fft(time=0.5, ran=50, round=1)])
    assert (row["time_s"], row["batch"]) == (1, 100)
    assert "batch varied" in row["notes"]


@pytest.mark.parametrize(("copy_gbps", "flagged"), [(1.6384 / 1.06, True), (1.6384 / 1.04, False)])
def test_a_figure_above_the_peak_is_flagged(tmp_path, copy_gbps, flagged):
    assert ("above peak" in one(tmp_path, [fft()], copy_gbps=copy_gbps)["notes"]) == flagged


def test_text_in_another_encoding_costs_no_result(tmp_path):
    row = one(tmp_path, [fft(device="caf\udce9")], label="caf\udce9")
    assert (row["run"], row["device"], row["time_s"]) == ("caf?", "caf?", 1e-3)


def test_runs_of_one_name_stay_apart(tmp_path):
    paths = [write(tmp_path / folder / "fft.jsonl", [fft()]) for folder in ("old", "new")]
    labelled = write(tmp_path / "x.jsonl", [fft()], label="mine")
    assert list(clbench.load(*paths, labelled)["run"]) == ["fft", "fft (2)", "mine"]


@pytest.fixture
def mixed(tmp_path):
    records = [
        fft(1024, precision="double"),
        fft(2**20, backend="vkfft", device="Big, fast GPU"),
        fft((1080, 1920), batch=4),
    ]
    return write(tmp_path / "mixed.jsonl", records)


@pytest.mark.parametrize(
    ("where", "shapes"),
    [
        ("Precision = FLOAT64", ["1024"]),
        ("backend!=builtin", ["1048576"]),
        ("shape=2^10,1080X1920", ["1024", "1080x1920"]),
        (["points>=1M", "ndim=1"], ["1048576"]),
        ("device=Big, fast GPU", ["1048576"]),
        ("device~big", ["1048576"]),
        ("batch=auto", ["1024", "1048576"]),
        ("batch=4", ["1080x1920"]),
    ],
)
def test_where(mixed, where, shapes):
    assert list(clbench.load(mixed, where=where)["shape"]) == shapes


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("double", "COLUMN=VALUE"),
        ("precison=double", "did you mean 'precision'"),
        ("backend=fftw", "builtin, vkfft"),
        ("points>big", "not a number"),
        ("layout<3", "is text"),
        ("rank=2", "ndim"),
    ],
)
def test_a_bad_condition_is_explained(mixed, where, said):
    assert said in refusal("show", mixed, "--where", where)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "not a clbench result file"),
        (b"\x89PNG\r\n\x1a\n\xff\xfe", "not a clbench result file"),
        (b"SQLite format 3\0 and no more", "pyvkfft-benchmark"),
    ],
)
def test_other_files_are_refused(tmp_path, content, said):
    (tmp_path / "file").write_bytes(content)
    assert said in refusal("show", tmp_path / "file")


def test_a_value_of_the_wrong_kind_is_refused(tmp_path):
    assert "run.jsonl" in refusal("show", write(tmp_path / "run.jsonl", [fft(flops="many")]))


def test_a_run_with_no_case_loads_but_has_nothing_to_show(tmp_path):
    path = write(tmp_path / "run.jsonl", [])
    assert clbench.load(path).empty
    assert "no case" in refusal("show", path)
    assert command("export", path, "-o", tmp_path / "out.json")[0] == 0
    assert json.loads((tmp_path / "out.json").read_text()) == []


def test_analysis_needs_no_opencl(tmp_path):
    path = write(tmp_path / "run.jsonl", rounds([1, 1.1, 1.2]))
    script = (
        "import sys; sys.modules['pyopencl'] = None\n"
        "from clbench.cli import main\n"
        "path, out = sys.argv[1:]\n"
        "for words in (['show'], ['compare', path], ['export', '-o', out + '.csv'],\n"
        "              ['report', '-o', out + '.html']):\n"
        "    assert main([*words, path]) == 0"
    )
    subprocess.run([sys.executable, "-c", script, path, tmp_path / "out"], check=True)


def test_text_that_is_no_unicode_and_a_huge_seed_load(tmp_path):
    path = write(tmp_path / "run.jsonl", [fft(status="error", message="a\udcff", details={"x": 1})])
    path.write_bytes(path.read_bytes().replace(b'"seed":1', b'"seed":%d' % (2**70 + 1)))
    frame = clbench.load(path)
    assert (frame["message"].item()[0], frame["details"].item()) == ("a", '{"x":1}')
    assert run_infos(frame)["run"]["seed"] == 2**70 + 1


def test_a_row_has_its_worst_element_its_run_and_its_sample_rate(tmp_path):
    records = [fft(round=at, max_error=error) for at, error in enumerate((1e-6, 3e-6, 2e-6))]
    records.append(fft(512, total_samples=(4e-3,)))
    frame = clbench.load(write(tmp_path / "run.jsonl", records))
    assert frame["max_error"][0] == 3e-6 and frame["max_error"].isna()[1]
    assert list(frame["samples_per_s"]) == pytest.approx([102_400 / 1e-3, 51_200 / 4e-3])
    assert set(zip(frame["date"], frame["commit"], strict=True)) == {("2026-01-02T03:04:05Z", "")}
