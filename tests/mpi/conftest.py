import importlib.util
import os
import shutil
import subprocess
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
    # Other launchers need options of their own, such as for more ranks than cores.
    is_mpich = (
        launcher and b"HYDRA" in subprocess.run([launcher, "--version"], capture_output=True).stdout
    )
    require(is_mpich and importlib.util.find_spec("mpi4py"), "MPICH with mpi4py")

    def launch(*commands):
        words = [word for command in commands for word in (":", "-n", "1", *command)]
        return start([launcher, *words[1:]])

    return launch
