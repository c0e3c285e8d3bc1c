"""What is known of a device without opening it. Plain data, so it crosses processes."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

DeviceKind = Literal["gpu", "cpu", "accelerator"]


@dataclass(frozen=True)
class DeviceInfo:
    """One row of `clbench devices`. Memory sizes are in bytes."""

    index: int
    name: str
    kind: DeviceKind
    platform: str
    vendor: str
    driver: str
    opencl_version: str
    compute_units: int
    clock_mhz: int
    global_memory: int
    local_memory: int
    max_allocation: int
    cache_memory: int
    max_work_group: int
    vector_width: int  # in floats
    fp64: bool
    unified_memory: bool
    timer_resolution_ns: int
    pci_address: str = ""  # `0000:3b:00`, where the driver tells
    uuid: str = field(default="", repr=False)  # where the driver tells

    @property
    def hardware(self) -> str:
        """Equal for two devices of one machine that would spoil each other's timing."""
        if self.kind == "cpu":
            return "cpu"
        # Some virtual machines give every card the address 0000:00:00.
        address = self.pci_address if self.pci_address.strip("0:") else ""
        return address or self.uuid or f"{self.name} #{self.index}"

    def shareable(self) -> dict[str, Any]:
        """The fields, without the UUID, which would identify the card to whoever gets a file."""
        return {name: value for name, value in asdict(self).items() if name != "uuid"}
