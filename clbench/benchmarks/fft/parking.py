"""An input waits on disk while a reference with a large workspace is made, which takes its room.

The file is mapped, so it is read at the speed of memory for as long as there is memory to spare.
"""

import contextlib
import itertools
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from clbench.base.cache_dir import cache_dir

_SMALL_WORKSPACE = 2**27

_Array = NDArray[Any]
_Result = TypeVar("_Result")


def uncovered(workspace: int, input_bytes: int) -> int:
    """The part of a workspace that does not fit in the input's room."""
    return workspace if workspace <= _SMALL_WORKSPACE else max(0, workspace - input_bytes)


def input_and_result(
    make: Callable[[], _Array], transform: Callable[[_Array], _Result], workspace: int
) -> tuple[_Array, _Result]:
    """The input is made here, so that no caller holds on to its memory."""
    given = make()
    if workspace <= _SMALL_WORKSPACE:
        return given, transform(given)
    with contextlib.ExitStack() as stack:
        try:
            cache_dir().mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(tempfile.TemporaryFile(buffering=0, dir=cache_dir()))
            given.tofile(file)
        except OSError:  # a full or read-only cache only costs memory
            stack.close()
            return given, transform(given)
        shape, dtype = given.shape, given.dtype
        del given
        result = transform(np.asarray(np.memmap(file, dtype, "r", shape=shape)))
        _drop_twiddles()
        file.seek(0)
        return np.fromfile(file, dtype).reshape(shape), result


def _drop_twiddles() -> None:
    """SciPy keeps its last 16 plans of each type, and only others can push them out."""
    from scipy.fft import fft

    for dtype, length in itertools.product((np.complex128, np.clongdouble), range(2, 18)):
        fft(np.zeros(length, dtype))
