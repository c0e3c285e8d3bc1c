"""`export` with chosen columns, with a pivot, and as LaTeX."""

import json
import shutil
import subprocess

import pandas as pd
import pytest
from made_up import TRICKY, command, fft, refusal, write

import clbench


@pytest.fixture
def run(tmp_path):
    records = [fft(1024, 1e-3), fft(1024, 2e-3, "=vk"), fft((8, 8), 4e-3), fft(8, status="wrong")]
    return write(tmp_path / "r.jsonl", records)


def exported(*words):
    status, out, err = command("export", *words, "-o", "-")
    assert (status, err) == (0, "")
    return out.splitlines()


def test_columns_are_chosen_and_ordered(run):
    assert exported(run, "--columns", "Time_s, shape")[:2] == ["time_s,shape", "0.001,1024"]


def test_a_pivot_has_a_column_for_each_value_in_every_format(run):
    pivot = "--columns", "shape,time_s", "--pivot", "backend"
    assert exported(run, *pivot) == ["shape,builtin,'=vk", "8,,", "1024,0.001,0.002", "8x8,0.004,"]
    assert exported(run, *pivot, "--format", "md")[3] == "| 1024 | 0.001 | 0.002 |"
    first = json.loads("".join(exported(run, *pivot, "--format", "json")))[1]
    assert first == {"shape": "1024", "builtin": 0.001, "=vk": 0.002}
    path = run.with_suffix(".parquet")
    clbench.export(run, output=path, columns=["shape", "status", "gbps"], pivot="backend")
    names = ["shape", "builtin status", "builtin gbps", "=vk status", "=vk gbps"]
    assert list(pd.read_parquet(path)) == names


def test_a_pivot_never_merges_cases(tmp_path):
    path = write(tmp_path / "r.jsonl", [fft(), fft(precision="double", ran=50)])
    words = "export", path, "--pivot", "backend", "--columns", "shape,gflops", "-o", "-"
    assert "add precision to --columns" in refusal(*words)
    lines = exported(path, "--pivot", "backend")
    assert lines == ["shape,precision,builtin", "1024,single,5.12", "1024,double,2.56"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--columns shape,glops", "did you mean 'gflops'"),
        ("--columns=,", "names no column"),
        ("--pivot library", "unknown column 'library' in --pivot"),
        ("--pivot backend --columns shape", "and a figure"),
    ],
)
def test_a_bad_choice_names_its_fix(run, words, said):
    assert said in refusal("export", run, *words.split(), "-o", "-")


def test_latex_is_for_readers(run):
    words = "--columns", "shape,time_s,error", "--pivot", "backend", "--format", "tex"
    lines = exported(run, *words)
    assert lines[1:3] == [r"\begin{tabular}{lrrrr}", r"\toprule"]
    assert lines[4:6] == [
        r"\cmidrule(lr){2-3} \cmidrule(lr){4-5}",
        r"shape & time & error & time & error \\",
    ]
    assert lines[9] == r"8$\times$8 & 4 ms & $2.00 \times 10^{-7}$ & -- & -- \\"


@pytest.mark.slow
def test_latex_compiles_and_text_stays_text(tmp_path, require):
    require(shutil.which("pdflatex"), "pdfLaTeX")
    names = [*TRICKY, r"\input{x} 5% a&b #1 ~^", '* "a--b" !`', "Größe µ × 日本 «þ»", "a\nb"]
    records = [fft(backend=name, device=name) for name in names]
    run = write(tmp_path / "r.jsonl", [*records, fft(time=2, device=names[0])])
    commands = {
        "a": ["export"],
        "b": ["export", "--columns", "device,gflops", "--pivot", "backend"],
        "c": ["compare", "--baseline", "builtin"],
    }
    for name, (first, *words) in commands.items():
        assert command(first, run, *words, "-o", tmp_path / f"{name}.tex")[0] == 0
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}"
        r"\input{a}\par\input{b}\par\input{c}\end{document}"
    )
    words = "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper"
    ran = subprocess.run(words, cwd=tmp_path, capture_output=True, errors="replace")
    assert ran.returncode == 0, ran.stdout[-1500:]
    assert r"$\backslash$input\{x\} 5\% a\&b \#1" in (tmp_path / "a.tex").read_text("utf-8")
