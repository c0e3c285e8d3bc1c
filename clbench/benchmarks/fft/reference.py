"""The right answer to an FFT. Slow ones are kept on disk, for other rounds and runs."""

import contextlib
import hashlib
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.cache_dir import cache_dir
from clbench.benchmarks.fft.exact import empty_result, transform
from clbench.benchmarks.fft.precise import WIDER
from clbench.fft.model.problem import Problem

_Pair = tuple[NDArray[Any], NDArray[Any]]

_WORTH_KEEPING_S = 0.4
_KEPT_BYTES = 3 * 2**30


def canonical(problem: Problem) -> Problem:
    """The problem without what its reference does not depend on, such as the batch and layout."""
    shape = (1, *problem.shape[1:])
    return Problem(shape, problem.axes, problem.transform, problem.direction, problem.precision)


def reference(problem: Problem, given: NDArray[Any], seed: int) -> _Pair:
    """The transform of `given`, rounded to its precision, and what that took off, in single."""
    stored = empty_result(problem, len(given))
    shapes = given.shape, stored.values.shape
    key = (str(canonical(problem)), seed, shapes, _checksum(given), WIDER["double"].itemsize)
    path = cache_dir() / "references" / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    if _load(path, *stored):
        return stored.values, stored.residues
    del stored  # a damaged file may have filled it

    start = time.perf_counter()
    values, residues = transform(problem, given)
    if time.perf_counter() - start > _WORTH_KEEPING_S:
        with contextlib.suppress(OSError):  # a full or read-only cache only costs time
            _store(path, values, residues)
    return values, residues


def _checksum(*arrays: NDArray[Any]) -> bytes:
    return b"".join(array.view(np.uint32).sum(dtype=np.uint64).tobytes() for array in arrays)


def _load(path: Path, *arrays: NDArray[Any]) -> bool:
    """False if the file is absent or damaged, which would make a right result look wrong."""
    try:
        with path.open("rb") as stream:
            for array in arrays:
                stream.readinto(array.reshape(-1).view(np.uint8).data)
            intact = stream.read() == _checksum(*arrays)
        path.touch()
    except OSError:
        return False
    return intact


def _store(path: Path, *arrays: NDArray[Any]) -> None:
    """Make room by dropping the files that were used longest ago."""
    room = _KEPT_BYTES - sum(array.nbytes for array in arrays)
    if room < 0:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    for other in sorted(path.parent.iterdir(), key=lambda file: -file.stat().st_mtime):
        room -= other.stat().st_size
        if room < 0:
            other.unlink()
    try:
        with path.open("wb") as stream:
            for array in arrays:
                array.tofile(stream)
            stream.write(_checksum(*arrays))
    except OSError:
        path.unlink()
