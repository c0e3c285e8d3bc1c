"""The GPU family under Oclgrind, which reports races and accesses out of bounds."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cases", "options"),
    [
        ("tiles", ["--data-races"]),
        ("serial-fused", ["--data-races"]),
        # OpenCL gives work-groups no way to order their accesses, so the race detector would
        # report every hand-over between two. Real threads, the results and the bounds test these.
        ("fused", ["--num-threads", "4"]),
    ],
)
def test_oclgrind_reports_nothing(require, tmp_path, cases, options):
    require(shutil.which("oclgrind"), "Oclgrind")
    here, log = Path(__file__).parent, tmp_path / "log"
    path = os.pathsep.join([str(here.parents[2]), *sys.path])
    done = subprocess.run(
        ["oclgrind", "--log", log, *options, sys.executable, here / "oclgrind_cases.py", cases],
        env=os.environ | {"PYTHONPATH": path, "PYOPENCL_NO_CACHE": "1"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.stdout == "all checked\n", done.stderr
    assert log.read_text() == ""
