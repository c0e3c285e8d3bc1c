"""Exports read back, standard input and output, and pipes that close."""

import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from made_up import TRICKY, command, fft, refusal, rounds, write
from sweeping import CLBENCH, QUICK, environment, finish, start

import clbench


@pytest.fixture
def run(tmp_path):
    odd = [fft(at + 2, 1.234, device=text, notes=(f"'{text}",)) for at, text in enumerate(TRICKY)]
    records = [*rounds([1e-3, 2e-3]), fft(64, status="wrong", message="Größe\n"), *odd]
    return write(tmp_path / "run.jsonl", [*records, fft(backend="fftw")], label="µ")


@pytest.fixture
def piped(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize("suffix", [".json", ".parquet", ".csv", ".jsonl"])
def test_an_export_loads_whole_from_a_file_and_from_standard_input(run, piped, suffix):
    path = run.with_suffix(suffix)
    if path != run:
        clbench.export(run, output=path)
    piped(path.read_bytes())
    for source in (path, "-"):
        pd.testing.assert_frame_equal(clbench.load(source), clbench.load(run), check_exact=True)
    if suffix == ".parquet":
        assert clbench.load(path).attrs == clbench.load(run).attrs


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('[{"benchmark": "fft"', "is no JSON list of cases"),
        ("[1, 2]", "is no JSON list of cases"),
        ('[{"benchmark": "fft"}]', "has no column 'backend'"),
        ("[]", "there is no case"),
        (
            '[{"benchmark": "fft", "backend": "a", "shape": 8, "status": "ok", "time_s": -1}]',
            "case 1 of 'stdin' has time_s '-1'",
        ),
        ("PAR1 and no more", "is damaged"),
        ("", "'stdin' is empty"),
        ("\ufeff", "'stdin' is empty"),
    ],
)
def test_bad_input_is_named(piped, caplog, content, said):
    piped(content.encode())
    assert said in refusal("show", "-")
    assert not caplog.records


@pytest.mark.parametrize("extra", ['"a; b"', '"a\nb"', '"say ""a; b"""'])
@pytest.mark.parametrize("title", ["", '"5 runs\n'])
def test_a_quoted_heading_is_one_column(piped, extra, title):
    text = (
        f"{title}benchmark;backend;shape;status;{extra};time_s;gflops\nfft;builtin;64;ok;x;0.001;55"
    )
    piped(text.encode())
    assert list(clbench.load("-")[["time_s", "gflops"]].iloc[0]) == [0.001, 55]


def test_text_formats_go_to_standard_output(run, tmp_path):
    def printed(*words):
        status, out, err = command(*words, "-o", "-")
        assert (status, err) == (0, "")
        return out

    assert printed("export", run).startswith("benchmark,operation,")
    assert printed("export", run, "--format", "md").startswith("| benchmark |")
    assert len(json.loads(printed("export", run, "--format", "json"))) == 8
    (case,) = json.loads(printed("compare", run, "--baseline", "fftw", "--format", "json"))
    assert (case["backend"], case["baseline_backend"]) == ("builtin", "fftw")
    assert printed("plot", run, "--where", "device=GPU").rstrip().endswith("</svg>")
    with pytest.raises(clbench.InputError, match="choose csv or md or json"):
        clbench.export(run, output="-", format="parquet")


def test_a_sweep_pipes_into_a_reader(tmp_path):
    words = "fft", "--sizes", "8", "--backend", "scipy", "-o", "-", *QUICK
    with start([*CLBENCH, *words], cwd=tmp_path, stderr=subprocess.DEVNULL) as sweep:
        shown = finish(start([*CLBENCH, "show", "-"], stdin=sweep.stdout))
    assert (sweep.returncode, shown.status) == (0, 0)
    assert "scipy" in shown.out and not (tmp_path / "-").exists()


@pytest.mark.parametrize(
    "words",
    [
        "--help",
        "show --help",
        "show RUN",
        *(
            pytest.param(words, marks=pytest.mark.slow)
            for words in (
                "devices",
                "export RUN -o -",
                "plot RUN -o -",
                "report RUN --where device=GPU -o -",
                "compare RUN --baseline fftw",
                "advise 1024 --results RUN",
                "fft --sizes 8 --dry-run",
                f"fft --sizes 8 --backend scipy {' '.join(QUICK)}",
                "tune --sizes 2 --budget 0.1 --working-set 16KiB",
            )
        ),
    ],
)
def test_a_closed_pipe_ends_a_command_quietly(run, words):
    buffered = environment(PYTHONUNBUFFERED="")
    reading, writing = os.pipe()
    os.close(reading)
    words = [run if word == "RUN" else word for word in words.split()]
    ran = finish(start([*CLBENCH, *words], stdout=writing, cwd=run.parent, env=buffered))
    os.close(writing)
    assert ran.status == 141
    assert "pipe" not in ran.err.lower() and "Traceback" not in ran.err
