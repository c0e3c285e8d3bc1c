"""The kernels made for GPUs, under a simulator that reports races and bad accesses."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import numpy as np
import clbench
from clbench import ops
from clbench.fft import fftshift

device = clbench.open_device("oclgrind")
assert device.info.kind == "gpu"
rng = np.random.default_rng(0)
for layout, dtype in (("interleaved", "c8"), ("planar", "c16"), ("blocked", "c8")):
    for shape in ((2, 35, 130), (300, 3)):
        x = (rng.integers(-3, 4, shape) + 1j * rng.integers(-3, 4, shape)).astype(dtype)
        array = clbench.to_device(device, x, layout)
        assert (ops.transpose(array).get() == x.swapaxes(-1, -2)).all()
        assert ops.dot(array, array).get() == (x * x).sum()
        assert (ops.abs2(array).get() == (x * x.conj()).real).all()
        assert (ops.convert(array, "blocked").get() == x).all()
        assert (fftshift(array.T[::-1]).get() == np.fft.fftshift(x.T[::-1])).all()
        assert (ops.scale(2, array[1:, ::2]).get() == 2 * x[1:, ::2]).all()
        array.set_region(np.s_[::-1, ::-2], array.get_region(np.s_[::-1, ::-2]))
        assert (ops.axpy(2j, array, array, out=array).get() == 2j * x + x).all()
print("done")
"""


@pytest.mark.slow
def test_no_races_and_no_bad_accesses(require, tmp_path):
    require(shutil.which("oclgrind"), "oclgrind")
    log = tmp_path / "log"
    command = ["oclgrind", "--data-races", "--uniform-writes", "--log", log]
    result = subprocess.run(
        [*command, sys.executable, "-c", SCRIPT],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert result.stdout == "done\n", result.stderr
    assert log.read_text() == ""
