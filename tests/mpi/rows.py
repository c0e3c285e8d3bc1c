"""A backend that has only batches of rows, and on a rank with FAULTS spoils the lengths named."""

import json
import os
import signal
import sys
import time

import numpy as np

import clbench

memory = "host"


def plan(problem, source, target):
    if len(problem.shape) != 2 or problem.axes != (1,):
        raise clbench.UnsupportedError("it has only rows")
    length = problem.shape[1]
    fault = json.loads(os.environ.get("FAULTS", "{}")).get(str(length), "")
    if fault.startswith("late "):  # it passes the rehearsal in the worker
        fault = fault[5:] * ("mpi4py.MPI" in sys.modules)
    name = "i" * (problem.inverse != (fault == "sign")) + "r" * (problem.transform != "c2c") + "fft"

    def execute():
        norm = "forward" if name.startswith("i") else "backward"
        target[...] = getattr(np.fft, name)(source, length, norm=norm)
        if fault == "swap":  # two ranks each get the other's piece
            target[...] = np.roll(target, length // 2, axis=1)
        elif fault == "element":
            target[0, 0] += 1e-3 * np.sqrt(np.mean(abs(target) ** 2))
        elif fault == "unwritten":
            target[0, 0] = np.nan
        elif fault == "error":
            raise RuntimeError("OUT_OF_RESOURCES")
        elif fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        elif fault == "freeze":
            os.kill(os.getpid(), signal.SIGSTOP)
        time.sleep({"hang": 1000, "slow": 0.02}.get(fault, 0))

    return execute
