"""`clbench devices`."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

import clbench
from clbench.api.options.option import Options, Section
from clbench.base.terminal import printable, say
from clbench.base.units import format_bytes
from clbench.cli.flags import add_flags, read_flags


class _Options(Options):
    command = "devices"

    json: bool = Section(0, "the output").switch("print a list of objects")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, _Options)


def run(args: argparse.Namespace) -> int:
    from clbench.backends import registry
    from clbench.opencl.devices.discover import no_device_message

    found = clbench.devices()
    missing = [f"{name} is not available: {hint}" for name, hint in registry.missing().items()]
    if read_flags(_Options, args).json:
        print(json.dumps(found, indent=2))
        for line in missing:
            say(line)
    else:
        blocks = ["\n".join(_lines(device)) for device in found]
        print(printable("\n\n".join([*blocks, "\n".join(missing)]).rstrip()))
    if not any(device["opencl_version"] for device in found):
        say(f"clbench: {no_device_message()}")
        return 1
    if all(device["problem"] for device in found if device["opencl_version"]):
        say("clbench: no OpenCL device works")
        return 1
    return 0


def _lines(device: dict[str, Any]) -> Iterator[str]:
    yield f"{device['index']}  {device['name']}"
    sizes = {key: format_bytes(value) for key, value in device.items() if type(value) is int}
    if device["opencl_version"]:
        facts = {
            "type": f"{device['kind']}, from {device['vendor']}",
            "platform": "{platform}, driver {driver}, {opencl_version}".format_map(device),
            "compute": "{compute_units} units at {clock_mhz} MHz, work-groups up to "
            "{max_work_group}, vectors of {vector_width} floats".format_map(device),
            "memory": "{global_memory} global, {local_memory} local, "
            "{max_allocation} in one allocation".format_map(sizes),
            "unified": "yes" if device["unified_memory"] else "no",
            "fp64": "yes" if device["fp64"] else "no",
            "timer": f"{device['timer_resolution_ns']} ns resolution",
            "works": f"no: {device['problem']}" if device["problem"] else "yes",
        }
    else:
        facts = {
            "type": "cpu, for the libraries that need no OpenCL",
            "compute": f"{device['compute_units']} cores",
            "memory": sizes["global_memory"],
        }
    facts["backends"] = ", ".join(device["backends"]) or "none"
    for name, text in facts.items():
        yield f"   {name:10}{text}"
