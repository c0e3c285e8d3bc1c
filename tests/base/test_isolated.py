import subprocess
import sys

import pytest

from clbench.base.isolated import interpreter


@pytest.mark.skipif(sys.platform == "win32", reason="the launcher is a shell script")
def test_a_windows_venv_s_launcher_is_bypassed(tmp_path, monkeypatch):
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n{sys.executable} "$@"\nexit $?\n')
    launcher.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(launcher))
        patch.setattr(sys, "platform", "win32")
        python, environment = interpreter()
    program = "import os, sys; print(os.getpid(), sys.executable)"
    child = subprocess.Popen([python, "-c", program], env=environment, stdout=subprocess.PIPE)
    assert child.communicate()[0].decode().split() == [str(child.pid), str(launcher)]
