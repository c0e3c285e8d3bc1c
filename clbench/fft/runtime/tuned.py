"""The knobs that `clbench tune` found, one small file for each device and problem."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from clbench.base.cache_dir import cache_dir
from clbench.base.errors import ClbenchError
from clbench.fft.codegen.blueprint import default_knobs, design
from clbench.fft.model.problem import Problem
from clbench.fft.model.target import Knobs, Target
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.templates import kernel_dir


@dataclass(frozen=True)
class Tuning:
    knobs: Knobs | None = None
    ignored: str = ""  # why an entry that exists was not used


UNTUNED = Tuning()


@cache
def generator_version() -> str:
    """A digest of all that shapes a kernel, so that no change can leave an entry in force."""
    kernels = kernel_dir()
    files = [
        *Path(__file__).parents[1].rglob("*.py"),
        *kernels.glob("*.cl"),
        *kernels.glob("fft/*/*.cl"),
    ]
    return _digest(*sorted(path.read_text("utf-8") for path in files))


def look_up(device: Device, problem: Problem, target: Target) -> Tuning:
    try:
        entry = json.loads(_path(device, problem, target).read_bytes())
        if entry["made for"] != _made_for(device, target):
            return Tuning(ignored="it is for another driver or clbench; tune it again")
        knobs = Knobs(**entry["knobs"])
        if entry["digest"] != _digest(repr(knobs)):
            raise ValueError
        design(problem, target, knobs)
    except (FileNotFoundError, NotADirectoryError):
        return UNTUNED
    except (OSError, ValueError, TypeError, KeyError, RecursionError, ClbenchError):
        return Tuning(ignored="its file is damaged; tune it again")
    return Tuning(knobs)


def store(device: Device, problem: Problem, target: Target, knobs: Knobs | None) -> None:
    """Keep the knobs, or with None go back to the default ones."""
    path = _path(device, problem, target)
    if knobs is None:
        path.unlink(missing_ok=True)
        return
    entry = {
        "device": device.name,
        "problem": _kind(problem),
        "made for": _made_for(device, target),
        "knobs": asdict(knobs),
        "digest": _digest(repr(knobs)),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps(entry, indent=1), "utf-8")
    draft.replace(path)


def _made_for(device: Device, target: Target) -> dict[str, str]:
    return {"driver": device.info.driver, "generator": generator_version(), "limits": repr(target)}


def _path(device: Device, problem: Problem, target: Target) -> Path:
    parts = [device.info.platform, device.name, target.family, _kind(problem)]
    # What suits a GPU that waits for its launches would not suit a large batch, nor the reverse.
    if target.family == "gpu" and not default_knobs(problem, target).lead:
        parts.append("little data")
    name = _digest(*parts)
    return cache_dir() / "tuned" / f"{name}.json"


def _kind(problem: Problem) -> str:
    """Without the batch or the scaling."""
    first = min(problem.axes)
    axes = tuple(axis - first for axis in problem.axes)
    return str(replace(problem._as_forward(), shape=problem.shape[first:], axes=axes, scaled=False))


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]
