import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pyopencl as cl
import pytest

import clbench
from clbench.opencl.devices import select as select_module
from clbench.opencl.devices.discover import discover, no_device_message
from clbench.opencl.devices.select import select

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the ICD loader is Linux's")


def python(code, **environment):
    inherited = {name: value for name, value in os.environ.items() if "OCL_ICD" not in name}
    return subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[3],
        env=inherited | environment,
        capture_output=True,
        text=True,
    )


@pytest.fixture
def machine(monkeypatch):
    for name in ("CLBENCH_DEVICE", "PYOPENCL_CTX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(select_module, "problem_of", lambda info: "")
    listed = [("Xeon Gold", "cpu"), ("GeForce RTX 4090", "gpu"), ("Radeon RX 7900", "gpu")]
    return [
        replace(discover()[0], index=index, name=name, kind=kind, platform="")
        for index, (name, kind) in enumerate(listed)
    ]


@pytest.mark.parametrize(
    ("selector", "indices"),
    [
        (None, [1]),
        (2, [2]),
        ("CPU", [0]),
        ("gpu", [1]),
        ("4090", [1]),
        ("radeon, 0,2", [2, 0]),
        ("all", [0, 1, 2]),
    ],
)
def test_selectors(machine, selector, indices):
    assert [info.index for info in select(selector, machine)] == indices


def test_the_environment_chooses_when_nothing_else_does(machine, monkeypatch):
    monkeypatch.setenv("PYOPENCL_CTX", "0:0")
    assert select(None, machine) == [machine[0]]
    monkeypatch.setenv("CLBENCH_DEVICE", "radeon")
    assert select(None, machine) == [machine[2]]
    assert select("gpu", machine) == [machine[1]]


def test_the_default_is_the_best_device_that_works(machine, monkeypatch, caplog):
    problems = {1: "no compiler", 2: "it hung"}
    monkeypatch.setattr(select_module, "problem_of", lambda info: problems.get(info.index, ""))
    assert select(None, machine) == [machine[0]]
    assert "using Xeon Gold, as no compiler" in caplog.text
    problems[0] = "it crashed"
    with pytest.raises(clbench.DeviceError, match="no compiler\nit hung\nit crashed"):
        select(None, machine)


@pytest.mark.parametrize("selector", ["7", "", "arc", "-1", "0,"])
def test_an_unknown_device_lists_the_choices(machine, selector):
    with pytest.raises(clbench.InputError, match=r"choose from 0 \(cpu, Xeon Gold\); 1 \(gpu"):
        select(selector, machine)


def test_a_bad_pyopencl_ctx_is_named(machine, monkeypatch):
    monkeypatch.setenv("PYOPENCL_CTX", "99")
    with pytest.raises(clbench.InputError, match="PYOPENCL_CTX='99'"):
        select(None, machine)


@linux_only
def test_a_platform_that_the_loader_lists_twice_counts_once(require, tmp_path):
    bundled = list((Path(cl.__file__).parent / ".libs").glob("libpocl*.so"))
    require(bundled, "pocl-binary-distribution")
    for name in ("first.icd", "second.icd"):
        (tmp_path / name).write_text(str(bundled[0]))
    result = python(
        "from clbench.opencl.devices.discover import *;"
        "print([sum(map(len, platform_devices())), len(discover())])",
        OCL_ICD_VENDORS=str(tmp_path),
        OCL_ICD_FILENAMES=str(bundled[0]),
    )
    listed, found = json.loads(result.stdout)
    assert listed > found == 1


@linux_only
def test_without_a_driver_it_says_what_to_install(tmp_path):
    result = python("import clbench; clbench.open_device()", OCL_ICD_VENDORS=str(tmp_path / "no"))
    assert "DeviceError: no OpenCL driver was found" in result.stderr
    assert "pip install pocl-binary-distribution" in result.stderr


@pytest.mark.parametrize(("platform", "hint"), [("darwin", "macOS"), ("win32", "CPU Runtime")])
def test_the_hint_suits_the_system(monkeypatch, platform, hint):
    monkeypatch.setattr(sys, "platform", platform)
    assert hint in no_device_message()
    assert "apt-get" not in no_device_message()


def test_a_failed_build_names_the_error_and_shows_the_log(device):
    with pytest.raises(clbench.DeviceError, match="BUILD_PROGRAM_FAILURE") as caught:
        device.build("__kernel void broken(void) { undeclared_thing = 1; }")
    assert "undeclared_thing" in str(caught.value)
    assert str(Path(cl.__file__).parent) not in str(caught.value)


def test_a_queue_of_your_own_is_used_unless_it_runs_out_of_order(device):
    queue = cl.CommandQueue(device.context)
    assert clbench.empty(clbench.Device(queue), 4, "c8").device.queue is queue
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    if device.queue.device.queue_properties & unordered:
        with pytest.raises(clbench.InputError, match="in-order"):
            clbench.Device(cl.CommandQueue(device.context, properties=unordered))


def test_cards_without_a_real_address_are_told_apart_by_uuid_which_no_file_holds(device):
    card = replace(device.info, kind="gpu", pci_address="0000:00:00", uuid="first")
    assert card.hardware != replace(card, uuid="second").hardware
    assert card.hardware == replace(card, index=9, platform="Another driver").hardware
    assert replace(card, uuid="").hardware != replace(card, uuid="", index=9).hardware
    assert replace(card, pci_address="0000:3b:00").hardware == "0000:3b:00"
    assert "first" not in f"{card!r} {card.shareable()}"
