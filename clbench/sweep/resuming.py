"""Whether a run may add to a file: rounds under different conditions must never become one case.

The file's first line has the conditions of the run, and each record those of its backend.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import clbench
from clbench.backends.protocol import BUILTIN
from clbench.base.cache_dir import cache_dir
from clbench.base.errors import InputError
from clbench.opencl.devices.templates import kernel_dir
from clbench.results.record import Run
from clbench.sweep.request import SweepRequest

# What tells one device and driver from another. Clocks and free memory drift.
_IDENTITY = ("name", "platform", "driver", "compute_units", "pci_address", "host")
# A resumed run reuses the batches that were recorded, so the working set may change.
_FREE_SETTINGS = ("working_set",)
# How the releases that lacked these settings measured.
_ADDED_SETTINGS = {"sustain": 0.0, "cold_cache": False}
TUNED = "tuned plans"
_CODE = (".py", ".cl", ".h", ".cu", ".so", ".dll", ".dylib", ".pyd")
_IMPORT = re.compile(rb"^\s*(?:from|import)\s.*", re.MULTILINE)


def conditions_of(backend: str, request: SweepRequest) -> dict[str, str]:
    found = {f"version of {name}": one for name, one in request.versions.get(backend, {}).items()}
    if backend in request.code:
        found["code"] = _digest(_with_neighbours(request.code[backend]))
    elif backend in BUILTIN:
        package = Path(clbench.__file__).parent
        folders = package / "fft", package / "ops", package / "cuda", kernel_dir()
        found["code"] = _digest(file for folder in folders for file in _code_in(folder))
        if request.settings.tuned:
            found[TUNED] = _digest(sorted((cache_dir() / "tuned").glob("*.json")))
    return found


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _code_in(path: Path) -> list[Path]:
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() in _CODE and file.is_file()]


def _with_neighbours(path: Path) -> list[Path]:
    """A file or a package, and the code beside it that it imports or names, and so on."""
    files = _code_in(path)
    neighbours = sorted(path.parent.iterdir()) if path.is_file() else []
    for file in files:  # the list grows as it is walked
        text = file.read_bytes()
        imported = set(re.findall(rb"\w+", b" ".join(_IMPORT.findall(text))))
        for other in neighbours:
            name = other.name.encode(errors="replace")
            is_module = other.suffix == ".py" or other.is_dir()
            if name.removesuffix(b".py") in imported if is_module else name in text:
                files += [one for one in _code_in(other) if one not in files]
    return files


def check_resumable(old: Run, new: Run, name: str) -> None:
    if difference := next(_differences(old, new), None):
        raise refusal(name, difference)


def refusal(name: str, difference: str) -> InputError:
    return InputError(
        f"cannot resume {name!r}: {difference}. Run it as before, or choose another -o"
    )


def _differences(old: Run, new: Run) -> Iterator[str]:
    if old.method != new.method:
        yield f"it was measured by method {old.method}, and this clbench uses {new.method}"
    if old.workload != new.workload:
        yield "it was measured for another workload"
    for label, device in new.devices.items():
        if label not in old.devices:
            yield f"it was measured on the device {' and '.join(old.devices)}, not {label}"
        else:
            yield from _changes(old.devices[label], device, _IDENTITY, "the device's ")
            before, now = _steady_state(old.devices[label]), _steady_state(device)
            yield from _changes(before, now, list(now), "the ")
    libraries = [name for name in new.versions if name != "python"]
    yield from _changes(old.versions, new.versions, libraries, "the version of ")
    yield from _changes(old.options, new.options, ["mpi_split"], "the option ")
    settings = new.options["settings"]
    fixed = [name for name in settings if name not in _FREE_SETTINGS]
    before = _ADDED_SETTINGS | old.options.get("settings", {})
    yield from _changes(before, settings, fixed, "the method's ")
    if new.label and new.label != old.label:
        yield f"its label is {old.label!r}, not {new.label!r}"
    # The checkout may move on, as the records' own conditions tell whether the code has changed.
    if "commit" in new.options["given"] and new.commit != old.commit:
        yield f"its commit is {old.commit!r}, not {new.commit!r}"


def _steady_state(device: Mapping[str, Any]) -> dict[str, Any]:
    """How a device is set up. Which cores a batch job gets may change, but not how many."""
    state = dict(device.get("state", {}), other_gpu_processes=None)
    if affinity := state.pop("cpu_affinity", None):
        spans = [list(map(int, span.split("-"))) for span in affinity.split(",")]
        state["cpu_cores_in_use"] = sum(span[-1] - span[0] + 1 for span in spans)
    on_cpu = device.get("kind") == "cpu"
    return {name: one for name, one in state.items() if on_cpu or not name.startswith("cpu_")}


def _changes(
    old: Mapping[str, Any], new: Mapping[str, Any], keys: Sequence[str], prefix: str
) -> Iterator[str]:
    for key in keys:
        if key in old and key in new and old[key] != new[key]:
            yield f"{prefix}{key.replace('_', ' ')} was {old[key]!r}, and is now {new[key]!r}"
