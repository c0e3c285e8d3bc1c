"""The knobs that `clbench tune` found, one small file for each device and problem."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from clbench.base.cache_dir import cache_dir
from clbench.base.errors import ClbenchError
from clbench.fft.codegen.blueprint import default_knobs, design
from clbench.fft.model.convolution import AnyProblem
from clbench.fft.model.target import Knobs, Target
from clbench.opencl.devices.device import Device


class Tuning(NamedTuple):
    knobs: Knobs | None = None
    ignored: str = ""  # why an entry that exists was not used


def look_up(device: Device, problem: AnyProblem, target: Target) -> Tuning:
    """An entry holds for as long as its knobs give the kernels that were timed."""
    problem = problem.bare()
    try:
        entry = json.loads(_path(device, problem, target).read_bytes())
        if entry["digest"] != _digest(entry["knobs"]):
            raise ValueError
        knobs = Knobs(**entry["knobs"])
        timed = design(problem.with_batch(entry["batch"]), target, knobs)
        if (entry["driver"], entry["kernels"]) != (device.info.driver, timed.digest):
            return Tuning(ignored="it is for another driver or other kernels; tune it again")
    except (FileNotFoundError, NotADirectoryError):
        return Tuning()
    except (
        OSError,
        ValueError,
        TypeError,
        KeyError,
        ArithmeticError,
        RecursionError,
        ClbenchError,
    ):
        return Tuning(ignored="its file is damaged or too old; tune it again")
    return Tuning(knobs)


def store(device: Device, problem: AnyProblem, target: Target, knobs: Knobs | None) -> None:
    """Keep the knobs, or with None go back to the default ones."""
    problem = problem.bare()
    path = _path(device, problem, target)
    if knobs is None:
        path.unlink(missing_ok=True)
        return
    entry = {
        "device": device.name,
        "driver": device.info.driver,
        "problem": str(problem),
        "batch": problem.batch,
        "knobs": asdict(knobs),
        "digest": _digest(asdict(knobs)),
        "kernels": design(problem, target, knobs).digest,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps(entry, indent=1), "utf-8")
    draft.replace(path)


def _path(device: Device, problem: AnyProblem, target: Target) -> Path:
    parts = [device.info.platform, device.name, target.family, str(problem.with_batch(1))]
    # What suits a GPU that waits for its launches would not suit a large batch, nor the reverse.
    if target.family == "gpu" and not default_knobs(problem, target).lead:
        parts.append("little data")
    return cache_dir() / "tuned" / f"{_digest(parts)}.json"


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:20]
