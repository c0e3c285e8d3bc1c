"""The examples in the manual run as they are written."""

import re
import shlex
from pathlib import Path

import pytest

import clbench
from clbench.cli import main

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.docs
@pytest.mark.slow
@pytest.mark.parametrize("page", ["arrays.md", "kernel.md"])
def test_python_examples(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)  # they hold their own checks
    assert isinstance(names["x"], clbench.DeviceArray)


def test_commands(capsys):
    for line in "".join(blocks("suite.md", "sh") + blocks("pipelines.md", "sh")).splitlines():
        assert main([*shlex.split(line, comments=True)[1:], "--dry-run"]) == 0
        assert " to measure;" in capsys.readouterr().out
