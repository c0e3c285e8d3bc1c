"""The guides, run by a shell as they stand but for less data and fewer samples."""

import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from made_up import command
from sweeping import environment

ROOT = Path(__file__).parents[1]
CLBENCH = r"""
clbench() {
    case "$*" in
        *--results*) ;;
        trace*) set -- "$1" "$2" "$3" "$4" 1 ;;
        workload*fftw*) set -- "$@" --time-budget 0.001 --plan-time-limit 0.1 --no-peaks ;;
        workload*) set -- "$@" --time-budget 0.001 --no-peaks ;;
        *--batch*) set -- "$@" --time-budget 0.001 ;;
        *--backend\ builtin,scipy*) set -- "$@" --working-set 64KiB --time-budget 0.001 ;;
        fft*|advise*) set -- "$@" --working-set 64KiB --time-budget 0.001 --plan-time-limit 0.1 ;;
    esac
    "$PYTHON" -m clbench "$@"
}
"""
BACKEND = """
import time
import numpy as np

memory = "host"
PAUSE = 0.005

def plan(problem, source, target):
    if problem.shape[-1] == 13:
        raise RuntimeError("a known failure")

    def execute():
        time.sleep(PAUSE)
        target[...] = np.fft.fft(source)

    return execute
"""


def blocks(guide, language):
    text = (ROOT / "docs" / "guides" / f"{guide}.md").read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def job_script(number):
    workflow = blocks("gate-a-change-in-ci", "yaml")[number]
    return textwrap.dedent(re.search(r"run: \|\n((?: {10}.*\n)+)", workflow)[1])


@pytest.fixture
def shell(tmp_path, require):
    require(shutil.which("sh") and shutil.which("git"), "a POSIX shell with git")
    for folder in ("results/reference", "kernels/user", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    def run(script, **variables):
        options = {"cwd": tmp_path, "env": environment(PYTHON=sys.executable, **variables)}
        return subprocess.run(
            ["sh", "-ec", CLBENCH + script], capture_output=True, text=True, **options
        )

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("guide", "said"),
    [
        ("choose-a-device", ["Wrote choice.pdf", "Speed-up over desk"]),
        ("speed-up-your-program", ["solver.py:17", "first run", "Cheapest", "headroom"]),
        ("choose-a-size-and-layout", ["Speed-up over interleaved", "Best with padding: 1024"]),
        ("benchmark-your-own-code", ["Speed-up over pocket", "STEPS=4 local=256"]),
    ],
)
def test_a_guide_leads_to_its_result(shell, tmp_path, guide, said):
    for code in blocks(guide, "(?:python|toml)"):
        (tmp_path / code.split()[1]).write_text(code)
    done = shell("".join(blocks(guide, "sh")))
    assert done.returncode == 0, done.stderr
    assert all(text in done.stdout + done.stderr for text in said)


@pytest.mark.exhaustive
def test_the_scaling_guide_reads_its_runs(shell, tmp_path):
    done = shell(blocks("scale-an-fft-over-a-cluster", "sh")[1])
    assert done.returncode == 0 and "efficiency" in done.stdout, done.stderr
    assert "builtin, estimate" in (tmp_path / "scaling.html").read_text("utf-8")


@pytest.mark.docs
@pytest.mark.slow
def test_the_fft_from_python():
    names = {}
    exec("".join(blocks("use-the-fft-from-python", "python")), names)  # it holds its own checks
    assert names["spectra"].shape == (4, 30, 23)


@pytest.mark.slow
def test_the_job_stops_a_change_that_slows_a_backend(shell, tmp_path):
    shell("git init -q")
    for pause in ("0.005", "0.1"):
        (tmp_path / "mylib.py").write_text(BACKEND.replace("0.005", pause))
        shell("git add mylib.py; git -c user.name=a -c user.email=a@example.org commit -qm change")
    base, head = shell("git rev-parse HEAD~ HEAD").stdout.split()
    script = job_script(0)
    sweep = "--sizes 8 13 --batch 1 --backend mylib.py --device cpu --rounds 4 --no-peaks"

    assert shell(script, SWEEP=sweep, BASE=base, GITHUB_SHA=head).returncode == 1

    comment = (tmp_path / "comment.md").read_text("utf-8")
    assert comment.startswith("## The 10% gate tripped")
    assert "the geometric mean of mylib" in comment.partition("<details>")[0]
    undone = (tmp_path / "after.jsonl", tmp_path / "before.jsonl", "--fail-if-slower", "10%")
    assert command("compare", *undone)[0] == 0


@pytest.mark.slow
def test_the_nightly_job_names_the_commit_that_slows_a_backend(shell, tmp_path):
    def night(number, pause):
        (tmp_path / "mylib.py").write_text(BACKEND.replace("0.005", pause))
        shell("git add mylib.py; git -c user.name=a -c user.email=a@example.org commit -qm change")
        sweep = "--sizes 8 13 --batch 1 --backend mylib.py --device cpu --no-peaks"
        where = {"NIGHTS": ".", "GITHUB_STEP_SUMMARY": "summary.md"}
        return shell(job_script(1), SWEEP=sweep, GITHUB_RUN_NUMBER=str(number), **where)

    shell("git init -q")
    assert "the gate needs 4 runs" in night(3, "0.005").stderr
    for number in (1, 2):  # earlier nights, with the same figures
        copy = re.sub(r'"date":"\d+', f'"date":"200{number}', (tmp_path / "3.jsonl").read_text())
        (tmp_path / f"{number}.jsonl").write_text(copy)

    assert night(4, "0.1").returncode == 1

    tripped = (tmp_path / "summary.md").read_text("utf-8").partition("gate tripped")[2]
    assert f"since commit {shell('git rev-parse HEAD').stdout[:7]}" in tripped
    assert (tmp_path / "history.html").exists()


def test_every_link_in_the_docs_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in slugs, (page.name, file, anchor)
