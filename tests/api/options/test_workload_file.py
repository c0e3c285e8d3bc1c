"""Workload files as people type them, and the mistakes in them."""

import json
from dataclasses import asdict

import pytest
from made_up import refusal

from clbench.api.options.workload.options import WorkloadOptions
from clbench.results.workload import WorkloadSpec

CLEAN = """\
[[job]]
name = "récepteur"
benchmark = "spectrum"
sizes = 4096
input = "int16"
batch = 256
rate = 2e9

[[job]]
sizes = "1080x1920"
transform = "r2c"
calls = 30

[[job]]
benchmark = "convolve"
sizes = 1000
filter = 9
mode = "same"
real = true
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "work.toml").write_bytes(text.encode(encoding))
        return WorkloadOptions.from_keywords({"files": path}).workload

    return read


def test_jobs_are_cases_of_their_commands(read):
    workload = read(CLEAN)
    spectrum, image, filtered = workload.jobs
    assert (workload.period_s, spectrum.rate, image.calls, filtered.calls) == (1, 2e9, 30, 1)
    assert (spectrum.case.batch, spectrum.case.param("window")) == (256, "hann")
    assert (image.name, image.case.shape, image.case.batch) == ("fft 1080x1920", (1080, 1920), 1)
    assert (filtered.case.transform, filtered.case.params_text) == ("r2c", "filter=9 mode=same")
    assert WorkloadSpec.from_json(json.loads(json.dumps(asdict(workload)))) == workload


def test_only_a_rate_has_an_automatic_batch_or_implies_a_period(read):
    assert read("[job]\nsizes = 8\nrate = 5").jobs[0].case.batch is None
    assert read("[job]\nsizes = 8").period_s is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        (" = ", "\xa0=\t"),
        ("[[job]]", "[[ Jobs ]]  # one more"),
        ("sizes", "Size"),
        ("4096", '"4k"'),
        ("4096", "[4096]"),
        ('"1080x1920"', "'1080 × 1920'"),
        ('"1080x1920"', "[[1080, 1920]]"),
        ("r2c", "R2C"),
        ("30", '"30"'),
        ("2e9", "2_000_000_000"),
        ("true", '"Yes"'),
    ],
)
def test_other_spellings_load_alike(read, old, new):
    assert read(CLEAN.replace(old, new)) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_other_encodings_load_alike(read, encoding):
    assert read(CLEAN, encoding) == read(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "line", "fix"),
    [
        ('"1080x1920"', "1080x1920", 10, 'write sizes = "1080x1920"'),
        ('"r2c"', "“r2c”", 11, 'write transform = "r2c"'),
        ("true", "True", 19, "write real = true"),
        ("calls = 30", "calls: 30", 12, "write calls = 30"),
        ("2e9", "2,000", 7, "no separators"),
        ("[[job]]\nsizes", "sizes", 9, "start each job with [[job]]"),
        ("calls", "cals", 12, "did you mean 'calls'"),
        ("r2c", "r2r", 11, "choose from c2c"),
        ('"r2c"', '"r2c,c2r"', 11, "give each its own [[job]]"),
        ('"1080x1920"', "[1080, 1920]", 10, 'write a shape like "1080x1920"'),
        ("1000", '"64..4096"', 16, "takes one value"),
        ('sizes = "1080x1920"\n', "", 9, "has no size"),
        ("calls = 30", "calls = 0", 12, "above 0"),
        ("calls = 30", "calls = true", 12, "above 0"),
        ("calls = 30", "calls = 30\nrate = 1", 13, "either calls or a rate"),
        ("calls = 30", 'batch = "auto"', 12, "fixed batch"),
        ("calls = 30", "axes = 2", 12, "no such axis"),
        ("calls = 30", 'direction = "inverse"', 12, "r2c is always forward"),
        ("calls = 30", 'backend = "fftw"', 12, "give --backend to the command"),
        ("calls = 30", "period_s = 2", 12, "above the first [[job]]"),
        ("calls = 30", 'window = "hann"', 12, 'benchmark = "spectrum"'),
        ("calls = 30", 'traced.function = "os.exit()"\ntraced.seconds = 1', 12, "name a function"),
        ("filter = 9", 'filter = "3x3"', 17, "as many axes"),
        ('"convolve"', '"ops"', 15, "choose from fft, convolve, spectrum"),
        ("[[job]]\nname", 'period_s = "soon"\n[[job]]\nname', 1, "above 0"),
        ("[[job]]\nbenchmark", "[[jop]]\nbenchmark", 14, "did you mean 'job'"),
    ],
)
def test_a_mistake_gets_its_line_and_the_fix(tmp_path, old, new, line, fix):
    (path := tmp_path / "work.toml").write_text(CLEAN.replace(old, new), "utf-8")
    message = refusal("workload", path, "-o", tmp_path / "run.jsonl")
    assert message.startswith(f"clbench: line {line} of ") and fix in message
    assert not (tmp_path / "run.jsonl").exists()


@pytest.mark.parametrize(
    ("text", "said"),
    [("", "has no job"), ("#" * 2**20 + "\n", "larger than 1 MiB"), ("a=" + "[" * 9999, "large")],
    ids=["empty", "long", "deep"],
)
def test_what_is_no_workload_is_refused(tmp_path, text, said):
    (path := tmp_path / "work.toml").write_text(text)
    assert said in refusal("workload", path)
