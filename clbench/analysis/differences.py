"""What differs between the two sides of a comparison, besides their speed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from clbench.analysis.matching import Match
from clbench.results.frame.columns import RunInfo, device_info
from clbench.results.frame.row import Row

_DEVICE_FACTS = {
    "driver": "driver",
    "platform": "platform",
    "opencl_version": "OpenCL version",
    "compute_units": "compute units",
    "clock_mhz": "clock (MHz)",
}
_OPTIONS = {"working_set": "working set", "tolerance": "tolerance"}
_STATE = {
    "power_limit_w": "power limit (W)",
    "top_clock_mhz": "top clock (MHz)",
    "set_clock_mhz": "set clock (MHz)",
    "top_memory_clock_mhz": "top memory clock (MHz)",
    "set_memory_clock_mhz": "set memory clock (MHz)",
    "other_gpu_processes": "other processes on the GPU",
    "cpu_affinity": "CPU affinity",
    "cpu_governor": "CPU governor",
    "cpu_top_clock_mhz": "CPU's top clock (MHz)",
}


def device_facts(device: Mapping[str, Any]) -> dict[str, object]:
    """What a run's header says of a device and its machine, by title."""
    facts = {title: device[key] for key, title in _DEVICE_FACTS.items() if device.get(key)}
    state = device.get("state")
    entries = state.items() if isinstance(state, dict) else ()
    return facts | {_STATE.get(key, str(key)): value for key, value in entries}


def differences(matches: Sequence[Match], infos: Mapping[str, RunInfo]) -> list[str]:
    pairs = {
        (m.baseline.run, m.baseline.device, m.other.run, m.other.device): (m.baseline, m.other)
        for m in matches
        if m.baseline and m.other
    }
    several = len({m.side for m in matches}) > 1
    found = (
        f"{text} (in {other.run})" if several and baseline.run != other.run else text
        for baseline, other in pairs.values()
        for text in between(baseline, other, infos)
    )
    return list(dict.fromkeys(found))


def between(baseline: Row, other: Row, infos: Mapping[str, RunInfo]) -> Iterator[str]:
    old, new = setup_of(baseline, infos), setup_of(other, infos)
    for name in old:
        if name in new and old[name] != new[name]:
            yield f"{name}: {old[name]} -> {new[name]}"


def setup_of(row: Row, infos: Mapping[str, RunInfo]) -> dict[str, object]:
    """The machine, the versions and the method that a row was measured with, by title."""
    info = infos.get(row.run, {})
    device = device_info(row, infos)
    options = info.get("options", {})
    facts = {
        "device": row.device_model,
        "processor": device.get("vendor") if device.get("platform") == "host" else "",
        "host": row.host,
        **info.get("versions", {}),
        "method version": info.get("method"),
        **{title: options.get(key) for key, title in _OPTIONS.items()},
        "load": options and _load(options),
    }
    return {name: value for name, value in facts.items() if value} | device_facts(device)


def _load(options: Mapping[str, Any]) -> str:
    if seconds := options.get("sustain"):
        return f"sustained for {seconds} s"
    return "cold cache" if options.get("cold_cache") else "a burst"
