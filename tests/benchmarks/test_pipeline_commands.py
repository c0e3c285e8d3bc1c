"""`clbench convolve` and `clbench spectrum`, from their options to their reports."""

import pytest
from sweeping import QUICK, run_here

import clbench


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("convolve --sizes 64 --filter 65", "in circular mode it must not be the longer"),
        ("convolve --sizes 9x64 --filter 10x3 --mode full,valid", "in valid mode"),
        ("convolve --sizes 64 8x8 --filter 3", "--filter 3 does not fit size 8x8"),
        ("convolve --sizes 64 --filter low", "--filter: bad size 'low'"),
        ("convolve --sizes 64 --mode wrap", "circular, full, same, valid"),
        ("convolve --sizes 64 --precision half", "single, double"),
        ("spectrum --sizes 64 --window kaiser", "hann, none, hamming"),
        ("spectrum --sizes 64 --input int32", "int16, int8, half, single"),
        ("spectrum", "no sizes were given"),
    ],
)
def test_bad_input_is_refused_before_any_work(capfd, tmp_path, words, cause):
    ran = run_here(capfd, *words.split(), "-o", tmp_path / "run.jsonl")
    assert (ran.status, cause in ran.err) == (2, True), ran.err
    assert not any(tmp_path.iterdir())


def test_lists_multiply():
    how = {"sizes": [(8, 8)], "backend": "scipy", "dry_run": True}
    rows = clbench.run("convolve", filter=[(3, 5)], mode="Same,full", real=True, **how)
    assert list(rows.params) == ["filter=3x5 mode=same", "filter=3x5 mode=full"]
    assert set(rows["transform"]) == {"r2c"}
    rows = clbench.run("spectrum", input=["int8", "fp32"], working_set="1K,4K", **how)
    assert list(rows.batch) == [8, 2, 32, 8]
    with pytest.raises(clbench.InputError, match="one shape or several"):
        clbench.run("convolve", filter=(3, 5), **how)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["convolve", "spectrum"])
def test_a_run_resumes_and_is_compared_and_drawn(capfd, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    run = [command, "--backend", "builtin,scipy", "--end-to-end", "streamed", *QUICK]
    assert run_here(capfd, *run, "--sizes", "16", "-o", "run.jsonl").status == 0
    ran = run_here(
        capfd, *run, "--sizes", "16,20", "-o", "run.jsonl", "--resume", "--plot", "a.png"
    )
    assert (ran.status, "builtin 16" in ran.err, "builtin 20" in ran.err) == (0, False, True)
    assert "Msample/s" in ran.out
    rows = clbench.load("run.jsonl")
    assert list(rows.status) == ["ok"] * 4
    assert len(clbench.compare(rows, by="backend", baseline="scipy").cases) == 2
    for words in (
        "report run.jsonl -o all.html",
        "report run.jsonl --summary -o page.md",
        "plot run.jsonl --kind working-set -o b.png",
        "export run.jsonl -o rows.csv",
        "show rows.csv --kernels",
    ):
        assert run_here(capfd, *words.split()).status == 0, words
