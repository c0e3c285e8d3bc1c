"""The first line of a result file, and whether a resumed run still fits it."""

import json
import platform
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from clbench._version import __version__
from clbench.base.errors import InputError
from clbench.results.record import Run
from clbench.sweep.devices import Target
from clbench.sweep.job import Job, SweepOptions

_LIBRARIES = ("numpy", "pyopencl", "scipy")
# What tells one device and driver from another. Clocks and free memory drift.
_IDENTITY = ("name", "platform", "driver", "compute_units", "pci_address", "host")
# A resumed run reuses the batches that were recorded, so the working set may change.
_FREE_SETTINGS = ("working_set",)
# How the releases that lacked these settings measured.
_ADDED_SETTINGS = {"sustain": 0.0, "cold_cache": False}


def new_run(job: Job, options: SweepOptions, targets: Sequence[Target]) -> Run:
    versions = {"clbench": __version__, "python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in _LIBRARIES}
    settings = dict(vars(job.settings))
    recorded = {
        "command": options.name,
        **options.recorded,
        "mpi_split": options.mpi_split,
        "settings": _shareable(settings | settings.pop("extra")),
    }
    return Run(
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=job.settings.seed,
        devices={target.label: target.description() for target in targets},
        versions=versions | {name: v for one in job.versions.values() for name, v in one.items()},
        options=_shareable(recorded),
        label=options.label,
    )


def _shareable(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values as a file would give them back, without any that could hold a path."""
    kept = {}
    for name, value in values.items():
        try:
            text = json.dumps(value, ensure_ascii=False)
        except TypeError:
            continue
        if "/" not in text and "\\" not in text:
            kept[name] = json.loads(text)
    return kept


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
