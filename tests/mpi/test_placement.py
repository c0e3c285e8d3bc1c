"""Which device each rank of a node takes, on a made-up node."""

from dataclasses import replace

import pytest

from clbench.measure.host import host_info
from clbench.mpi.placement import Node, candidates, own_cores
from clbench.sweep.devices import DeviceRequest, RunDevice

_CARD = replace(host_info(), kind="gpu", platform="Cards")
NODE = [
    replace(_CARD, index=0, name="Xeon", kind="cpu", platform="PoCL"),
    replace(_CARD, index=1, name="Big", pci_address="0000:01:00"),
    replace(_CARD, index=2, name="Big", pci_address="0000:02:00"),
    replace(_CARD, index=3, name="Small", pci_address="0000:03:00"),
    replace(_CARD, index=4, name="Big", pci_address="0000:01:00", platform="Other driver"),
]


@pytest.mark.parametrize(
    ("selector", "indexes"),
    [
        (None, [1, 2, 3]),
        ("GPU", [1, 2, 3]),
        ("big", [1, 2]),
        ("cpu", [0]),
        ("2", [2]),
        ("3,1", [3, 1]),
        ("all", [0, 1, 2, 3, 4]),
    ],
)
def test_candidates(selector, indexes, monkeypatch):
    monkeypatch.delenv("CLBENCH_DEVICE", raising=False)
    monkeypatch.delenv("PYOPENCL_CTX", raising=False)
    found = candidates(DeviceRequest(selector, builds_kernels=False), NODE)
    assert [device.index for device in found] == indexes


def test_one_card_under_two_drivers_is_one_piece_of_hardware():
    hardware = [RunDevice("", info).hardware for info in NODE]
    assert hardware[1] == hardware[4] and len(set(hardware)) == 4


def test_ranks_divide_the_cores_that_they_share():
    def shares(*nodes):
        return [own_cores(rank, nodes) for rank in range(len(nodes))]

    a, b = Node("a", (0, 1, 2, 5, 6)), Node("b", (0, 1))
    assert shares(a, b, a) == [[0, 1, 2], [0, 1], [5, 6]]
    assert shares(b, b, b) == [[0], [1], [0]]
    assert shares(Node("a", (0, 1)), Node("a", (2, 3))) == [[0, 1], [2, 3]]
