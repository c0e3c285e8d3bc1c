"""The recipe in docs/compare.md, run by a shell as it stands there but for the sweep."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from made_up import command

ROOT = Path(__file__).parents[2]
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


@pytest.mark.slow
def test_the_recipe_stops_an_upgrade_that_slows_a_backend(tmp_path, require):
    require(shutil.which("sh"), "a POSIX shell")
    page = (ROOT / "docs" / "compare.md").read_text(encoding="utf-8")
    recipe = re.search(r'```sh\nSWEEP=".*?"\n(.*?)```', page, re.DOTALL)[1]
    (tmp_path / "lib.py").write_text(BACKEND)
    (tmp_path / "slower.py").write_text(BACKEND.replace("0.005", "0.1"))
    (tmp_path / "upgrade.sh").write_text("#!/bin/sh\ncp slower.py lib.py\n")
    (tmp_path / "upgrade.sh").chmod(0o755)
    sweep = "--sizes 8 13 --batch 1 --backend lib.py --device cpu --rounds 4 --no-peaks"
    script = f'clbench() {{ "$PYTHON" -m clbench "$@"; }}\nSWEEP="{sweep}"\n{recipe}'
    path = os.pathsep.join([str(ROOT), *sys.path])
    environment = {**os.environ, "PYTHON": sys.executable, "PYTHONPATH": path}

    job = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )

    assert job.returncode == 1
    assert re.search(r"gate tripped:\n.*the geometric mean of lib takes", job.stdout)
    assert ",slower," in (tmp_path / "changes.csv").read_text()
    undone = (tmp_path / "after.jsonl", tmp_path / "before.jsonl", "--fail-if-slower", "10%")
    assert command("compare", *undone)[0] == 0
