"""`DistributedPlan` against NumPy, on each rank. The arguments are JSON lists of its cases."""

import json
import sys

import numpy as np
import pytest
from mpi4py import MPI

import clbench
from clbench.distributed import boxes

boxes._PARCEL_BYTES = boxes._LEAST_MESSAGE_BYTES = 1  # so that small arrays go in many parcels
device, rank = clbench.open_device(), MPI.COMM_WORLD.rank

for shape, dtype, layout, decomposition in map(json.loads, sys.argv[1:]):
    noise = np.random.default_rng(0).standard_normal((*shape, 2)).view(complex)[..., 0]
    is_real = np.dtype(dtype).kind == "f"
    whole = (noise.real if is_real else noise).astype(dtype)
    right = (np.fft.rfftn if is_real else np.fft.fftn)(whole.astype(np.result_type(dtype, float)))
    forward, inverse = (
        clbench.DistributedPlan(
            device, shape, dtype, layout=layout, decomposition=decomposition, **kind
        )
        for kind in (
            [{"transform": "r2c"}, {"transform": "c2r"}]
            if is_real
            else [{}, {"direction": "inverse"}]
        )
    )
    portion, close = whole[forward.input_box], 50 * np.finfo(dtype).eps

    spectrum = forward.execute(portion)
    assert abs(spectrum - right[forward.output_box]).max() < close * abs(right).max()
    assert forward.execute() is forward.output  # its input is still there
    back = inverse.execute(forward.output)
    assert isinstance(back, clbench.DeviceArray) and abs(back.get() - portion).max() < close

    with pytest.raises(clbench.InputError, match="the portion is" if rank else "on rank 1: the"):
        forward.execute(portion[..., 1:] if rank else portion)
    forward.release()
    with pytest.raises(clbench.InputError, match="released"):
        forward.execute(portion)

with pytest.raises(clbench.InputError, match="different transforms"):
    clbench.DistributedPlan(device, (8, 8 + rank))
with pytest.raises(clbench.UnsupportedError, match="too many"):
    clbench.DistributedPlan(device, (1, 8))
print("right")
