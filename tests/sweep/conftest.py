from functools import partial

import pytest
from sweeping import run_here


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capfd):
    return partial(run_here, capfd)
