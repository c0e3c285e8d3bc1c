"""What `opencl.py` gives, for a CUDA device."""

from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.cuda.device import CudaDevice
from clbench.fft.codegen.family import Kernel
from clbench.fft.model.target import Target
from clbench.fft.runtime.opencl import Buffer, Built, Launchable, Runtime, least_spilling
from clbench.opencl.devices import probes
from clbench.opencl.devices.device import Device

_RESERVED_BYTES = 1024  # of local memory, for a kernel's few variables beside its array
_ACQUIRES, _DISCARDS = 70, 80  # the first architectures with these instructions


@dataclass(frozen=True)
class CudaRuntime(Runtime):
    device: CudaDevice
    launched: ClassVar[object] = (0,)

    def target(self, family: str | None = None) -> Target:
        if family == "cpu":
            raise InputError("the cpu family's kernels need an OpenCL device")
        info, card = self.device.info, self.device.card
        ptx = card.architecture >= _ACQUIRES and not probes.is_portable()
        fuses = ptx and info.cache_memory >= probes.LEAST_SHARED_CACHE
        return Target(
            "gpu",
            info.compute_units,
            info.max_work_group,
            info.local_memory - _RESERVED_BYTES,
            info.vector_width,
            registers=card.registers,
            shared_cache=info.cache_memory * fuses,
            ptx=ptx,
            discards=fuses and card.architecture >= _DISCARDS,
            dialect=self.device.dialect,
        )

    def build(self, kernel: Kernel) -> Built:
        def with_cap(cap: int) -> tuple[Built, int]:
            made = self.device.card.function(kernel.source, kernel.name, cap, kernel.local_bytes)
            return Built(made, made.largest_group, 0), made.spilled_bytes

        return least_spilling(kernel, with_cap)

    def launchable(self, kernel: Kernel, built: Built, groups: int) -> Launchable:
        made = built.binary.kernel()
        launches = made.on(self.device.stream(), groups, kernel.group_size)
        return Launchable(made.set_arg, made.set_address, launches.quick, launches)

    @property
    def current_order(self) -> Any:
        return self.device.current_order

    def constant(self, data: NDArray[Any]) -> Buffer:
        return self.device.card.constant(data)  # type: ignore[no-any-return]

    def zeros(self, nbytes: int) -> Buffer:
        self.device.card.clear(memory := self.allocate(nbytes), self.device.stream())
        return memory

    def write(self, buffer: Any, start: int, data: NDArray[Any]) -> None:
        self.device.copy(buffer + start, data).wait()

    def read(self, buffer: Any, start: int, data: NDArray[Any]) -> None:
        self.device.copy(data, buffer + start).wait()


def runtime_of(device: Device) -> Runtime:
    return CudaRuntime(device) if isinstance(device, CudaDevice) else Runtime(device)
