"""What `history` prints and writes."""

from pathlib import Path

import pytest
from made_up import TRICKY, command, refusal
from nightly import SIZES, commit_of, nights, step

import clbench

REFERENCE = Path(__file__).parents[2] / "results" / "reference"


@pytest.fixture
def files(tmp_path):
    def header(night):
        return {"commit": "".join(TRICKY[:2])} if night == 9 else {}

    def slower(*case):
        return step(4, 1.4)(*case) * step(9, 2, "vkfft")(*case)

    return nights(tmp_path, 12, slower, header, sizes=SIZES[:4], noise=0, outliers=0)


def test_the_terminal_has_the_answer_first_within_80_columns(files, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, out, _ = command("history", *files, "--where", "backend=builtin")
    assert status == 0
    assert out.startswith(f"builtin takes 40% longer since commit {commit_of(4)[:7]} (2026-03-05)")
    status, out, _ = command("history", *files, "--fail-if-slower", "10%")
    assert (status, "The 10% gate tripped:" in out) == (1, True)
    assert max(map(len, out.splitlines())) <= 80


def test_markdown_keeps_text_as_text_and_has_its_picture(files, tmp_path):
    assert command("history", *files, "-o", tmp_path / "h.md")[0] == 0
    text = (tmp_path / "h.md").read_text("utf-8")
    assert "<script" not in text
    assert f"| {commit_of(4)[:7]} | {commit_of(3)[:7]} | 2026-03-05 | builtin | +40% |" in text
    assert "(h-plot.png)" in text
    assert (tmp_path / "h-plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_picture_names_each_change(files):
    picture = command("history", *files, "-o", "-", "--format", "svg")[1]
    assert all(f">{word}<" in picture for word in (commit_of(4)[:7], "builtin", "vkfft", "Mar 01"))


def test_the_page_names_no_path(files, tmp_path):
    clbench.history(*files, output=tmp_path / "h.html")
    page = (tmp_path / "h.html").read_text("utf-8")
    assert commit_of(4)[:7] in page
    assert tmp_path.name not in page


def test_files_of_earlier_releases_have_dates_but_no_commits(tmp_path):
    files = [REFERENCE / f"gpu-{name}.jsonl" for name in ("transfer", "streamed", "peak")]
    history = clbench.history(*files, output=tmp_path / "h.html")
    assert history.changes.empty
    assert str(history).startswith("Too few runs to tell")
    assert "3 runs on 2026-12-30" in str(history)


def test_bad_options_are_refused(files):
    assert "end its name in .md" in refusal("history", *files, "-o", "out.csv")
    assert "add --fail-if-slower" in refusal("history", *files, "--baseline", "night1")
    assert "with its sign" in refusal("history", *files, "--fail-if-slower", "10")
