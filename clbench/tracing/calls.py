"""From the arguments of a recorded call to the keys of a workload's job."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from clbench.fft.model.kinds import KINDS

Form = tuple[str, tuple[int, ...], str]  # of an array: its package, shape and dtype
Keys = dict[str, object]

_NAME = re.compile(r"(i?)(fft|rfft|hfft|dct|dst)([2n]?)")
_PRECISIONS = {
    **dict.fromkeys(("float16", "complex32"), "half"),
    **dict.fromkeys(("float32", "complex64"), "single"),
    **dict.fromkeys(("float64", "complex128"), "double"),
}
_SYNONYMS = {"n": "s", "axis": "axes", "dim": "axes"}


class InexpressibleError(Exception):
    """No job stands for the call. The message completes "with"."""


class Call(NamedTuple):
    keys: Keys
    given: str = ""  # the shape of the input, if the call padded or cropped it
    workers: int = 0  # the threads that the program chose for SciPy, or 0
    on_device: bool = False
    switchable: bool = False  # whether `scipy.fft`, on any backend, could take the call as it is


def call_of(function: str, recorded: Any, result: Form, cores: int) -> Call:
    if recorded is None:
        raise InexpressibleError("arguments that could not be read")
    x, rest, named, usual_workers, on_device = recorded
    library, _, name = function.rpartition(".")
    parts = _NAME.fullmatch(name)
    if not parts and name != "fftconvolve":
        raise InexpressibleError("no benchmark of its own")
    dtype = result[2].removeprefix("torch.")
    if dtype not in _PRECISIONS:
        raise InexpressibleError(f"a result in {dtype}" if dtype else "a result that is no array")
    if 0 in x[1] + result[1] or not x[1]:
        raise InexpressibleError("an input that is empty, or has no shape")
    is_trigonometric = parts and parts[2] in ("dct", "dst")
    places = ["type"] * bool(is_trigonometric) + ["s", "axes", "norm"]
    places += ["out"] if library == "numpy.fft" else ["overwrite_x", "workers"]
    arguments = dict(zip(places, rest, strict=False))
    arguments |= {_SYNONYMS.get(key, key): value for key, value in named}
    try:
        keys, given = (
            _transform(parts, x, result, arguments)
            if parts
            else (_convolution(x, result, arguments), "")
        )
    except (TypeError, IndexError, ValueError):
        raise InexpressibleError("lengths or axes that could not be read") from None
    keys["precision"] = _PRECISIONS[dtype]
    workers = arguments.get("workers") or (usual_workers if usual_workers > 1 else 0)
    workers = workers if isinstance(workers, int) and library == "scipy.fft" else 0
    # NumPy 1 widens single precision, and SciPy has neither `out` nor an input named `a`.
    differs = _PRECISIONS.get(x[2], "double") != keys["precision"] or arguments.keys() & {
        "a",
        "out",
    }
    switchable = x[0] in ("numpy", "builtins") and (
        library == "scipy.fft" or (library == "numpy.fft" and not differs)
    )
    return Call(keys, given, workers + (cores + 1) * (workers < 0), on_device, switchable)


def _transform(
    parts: re.Match[str], x: Form, result: Form, arguments: dict[str, Any]
) -> tuple[Keys, str]:
    """The result has the lengths that the library settled on, but for the one that r2c halves."""
    inverse, family, rank = parts.groups()
    lengths, axes = (_numbers(arguments.get(name)) for name in ("s", "axes"))
    shape, read = list(result[1]), list(result[1])
    count = {"": 1, "2": 2}.get(rank) or arguments.get("ndim") or len(lengths or shape)
    axes = [axis % len(shape) for axis in (range(-count, 0) if axes is None else axes)]
    if not axes or len(set(axes)) < len(axes):
        raise InexpressibleError("no axis, or the same one twice")
    last = axes[-1]
    if family in ("dct", "dst"):
        name = f"{family}{arguments.get('type', 2)}"
        if name not in KINDS:
            raise ValueError(name)
    elif family == "fft":
        name = "c2c"
    elif (family == "rfft") != bool(inverse):
        name, length = "r2c", lengths[-1] if lengths else -1
        shape[last] = read[last] = x[1][last] if length == -1 else length
    else:
        name, read[last] = "c2r", shape[last] // 2 + 1
    if name in ("r2c", "c2r"):  # a job halves the last of its axes in memory
        shape[last], shape[max(axes)] = shape[max(axes)], shape[last]
    keys = _batched(shape, axes) | {"transform": name}
    if KINDS[name].type and "complex" in result[2]:  # each part is a transform
        keys["batch"] = 2 * math.prod(shape[: min(axes)])
    if inverse and name not in ("r2c", "c2r"):
        keys["direction"] = "inverse"
    return keys, _text(x[1]) if tuple(read) != x[1] else ""


def _batched(shape: Sequence[int], axes: Sequence[int]) -> Keys:
    """Neighbouring axes that are not transformed become one, and the first of those the batch."""
    lengths: list[int] = []
    chosen: list[int] = []
    for axis in range(min(axes), len(shape)):
        if axis in axes:
            chosen.append(len(lengths))
            lengths.append(shape[axis])
        elif len(lengths) - 1 not in chosen:
            lengths[-1] *= shape[axis]
        elif shape[axis] > 1:
            lengths.append(shape[axis])
    some: Keys = {"axes": chosen} if len(chosen) < len(lengths) else {}
    return {"sizes": _text(lengths), **some, "batch": math.prod(shape[: min(axes)])}


def _convolution(x: Form, result: Form, arguments: dict[str, Any]) -> Keys:
    shape, taps, mode = x[1], tuple(arguments["in2"][1]), arguments.get("mode", "full")
    if mode != "same" and all(map(int.__le__, shape, taps)):
        shape, taps = taps, shape
    named = [axis % len(shape) for axis in _numbers(arguments.get("axes")) or range(len(shape))]
    if any(n > 1 for axis, n in enumerate(taps) if axis not in named):
        raise InexpressibleError("a filter for each signal")
    first = next((axis for axis, n in enumerate(taps) if n > 1), len(taps) - 1)
    keys: Keys = {"benchmark": "convolve", "sizes": _text(shape[first:])}
    keys |= {"filter": _text(taps[first:]), "mode": mode, "batch": math.prod(shape[:first])}
    return keys if "complex" in result[2] else keys | {"real": True}


def _numbers(value: Any) -> list[int] | None:
    if value is None:
        return None
    given = value if isinstance(value, tuple) else (value,)
    return [-1 if one is None else int(one) for one in given]


def _text(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))
