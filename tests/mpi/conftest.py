import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest
from sweeping import start


@pytest.fixture
def mpiexec(require, tmp_path, monkeypatch):
    """Starts one rank on this machine for each command that it is given."""
    monkeypatch.chdir(tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    launcher = shutil.which("mpiexec", path=path)
    require(launcher and importlib.util.find_spec("mpi4py"), "MPI")

    def launch(*commands):
        words = [word for command in commands for word in (":", "-n", "1", *command)]
        return start([launcher, *words[1:]])

    return launch
