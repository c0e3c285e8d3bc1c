"""Arrays between the devices of real ranks."""

import os
import sys
from pathlib import Path

import pytest
from sweeping import CLBENCH, environment, finish, records

pytestmark = pytest.mark.slow

TRANSFER = ["transfer", "--mpi", "-o", "run.jsonl", "--no-peaks", "--time-budget", "0.001"]

# Python runs this at the start of a rank and of its workers.
FAULTS = """
import ctypes, sys, time
from clbench.mpi.arrays import StagedArray
upload = StagedArray.upload

def faulty(staged):
    length, in_worker = staged.dense.size, sys.argv[0] == "-c"
    if length == 10:
        staged.staging.buffers[0][3] += 1
    if length == 11:
        ctypes.memmove(8, b"x", 1)
    if length == 12 and not in_worker:
        raise RuntimeError("the link is down")
    if length == 20 and not in_worker:
        time.sleep(600)
    upload(staged)

StagedArray.upload = faulty
"""

SEND_AND_RECEIVE = """
import numpy as np, pytest, clbench
from mpi4py import MPI

device, rank = clbench.open_device(), MPI.COMM_WORLD.Get_rank()
data = (np.arange(3 * 5 * 7) * (1 + 2j)).reshape(3, 5, 7)
for layout in ("interleaved", "planar", "blocked"):
    array = clbench.to_device(device, data * (rank == 0), layout)
    clbench.mpi_send(array, MPI.PROC_NULL)
    if rank == 0:
        clbench.mpi_send(array, 1, region=np.s_[:, :, -1])
        for tag in (0, 5, 0):
            clbench.mpi_send(array, 1, tag=tag)
        continue
    clbench.mpi_recv(array, 0, region=np.s_[:, :, 0])
    assert (array.get()[:, :, 0] == data[:, :, -1]).all() and not array.get()[:, :, 1:].any()
    with pytest.raises(clbench.InputError, match="rank 0 sent"):
        clbench.mpi_recv(clbench.empty(device, 4, np.complex64), 0)
    new = clbench.mpi_recv(device, MPI.ANY_SOURCE, tag=5)
    assert new.layout == layout and (new.get() == data).all()
    assert (clbench.mpi_recv(array, 0).get() == data).all()
    print(layout)
with pytest.raises(clbench.InputError, match="no rank 2"):
    clbench.mpi_send(array, 2)
frame = clbench.run("fft", sizes=8, backend="scipy", batch=1, no_peaks=True, mpi=True)
assert sorted(frame["rank"]) == [0, 1] if rank == 0 else frame.empty
"""


def _faulty(command):
    Path("faults").mkdir()
    Path("faults/sitecustomize.py").write_text(FAULTS)
    path = os.pathsep.join([str(Path("faults").absolute()), environment()["PYTHONPATH"]])
    return ["env", f"PYTHONPATH={path}", *command]


def test_whole_arrays_and_faces_go_round_a_ring(mpiexec):
    command = [*CLBENCH, *TRANSFER, "--sizes", "3x5x7", "--operation", "upload,mpi"]
    ran = finish(mpiexec(command, command, command))
    assert ran.status == 0 and {record.status for record in records()} == {"ok"}
    pairs = [record for record in records() if record.case.operation == "mpi"]
    assert len(pairs) == 3 * 3 * 5 < len(records())
    assert {(record.rank, record.details["peer"]) for record in pairs} == {(0, 1), (1, 2), (2, 0)}
    elements = {(r.case.shape_text, r.case.param("face")): r.bytes / 8 for r in pairs}
    cube = {("3x5x7", face): n for face, n in {"": 105, "0": 35, "1": 21, "2": 15}.items()}
    assert elements == {("1", ""): 1, **cube}
    for record in pairs:
        assert [leg.name for leg in record.kernels] == ["download", "mpi", "upload"]
        assert all(leg.time_s > 0 for leg in record.kernels)
    assert "latency" in ran.out.lower() and "Share of each leg" in ran.out


def test_a_fault_at_either_end_costs_one_row(mpiexec):
    options = ["--sizes", "10..13+1", "2^39", "--operation", "mpi", "--layout", "planar"]
    command = [*CLBENCH, *TRANSFER, *options]
    assert finish(mpiexec(command, _faulty(command))).status == 1
    expected = {1: "ok", 10: "wrong", 11: "crashed", 12: "error", 13: "ok", 2**39: "unsupported"}
    for rank in (0, 1):
        assert {r.case.shape[0]: r.status for r in records() if r.rank == rank} == expected
    said = {record.case.shape[0]: record.message for record in records() if record.rank == 0}
    assert "on rank 1, 1 of 10 elements" in said[10] and "on rank 1: " in said[12]


def test_a_hang_in_a_transfer_costs_one_row(mpiexec):
    options = ["--sizes", "20 21", "--operation", "mpi", "--layout", "planar", "--timeout", "3"]
    command = [*CLBENCH, *TRANSFER, *options]
    assert finish(mpiexec(_faulty(command), command)).status != 0
    assert [record.status for record in records()] == [*["ok"] * 2, *["timeout"] * 2, *["ok"] * 2]


def test_send_receive_and_run_from_python(mpiexec):
    Path("script.py").write_text(SEND_AND_RECEIVE)
    ran = finish(mpiexec(*[[sys.executable, "-m", "mpi4py", "script.py"]] * 2))
    assert (ran.status, ran.out.split()) == (0, ["interleaved", "planar", "blocked"]), ran.err
