"""A card as CuPy or PyTorch uses it: with that library's allocator, and its current stream."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from clbench.base.errors import DeviceError, InputError
from clbench.cuda.memory import Memory
from clbench.opencl.devices.device import Device
from clbench.opencl.devices.pool import Pool

_PER_THREAD_STREAM = 2  # one handle, which names another stream in each thread
# A graph may run at any later time, and no library tells when one is gone.
_used_by_graphs: dict[int, object] = {}


class Owner(Protocol):
    """The library that has the arrays, and so the memory and the streams."""

    name: str
    keeps_graph_memory: bool  # what is freed during a capture stays reserved for that graph
    stream: Callable[[int], int]  # the current one of a card

    def allocate(self, ordinal: int, nbytes: int) -> Memory: ...


class CudaDevice(Device):
    """It does all that the FFT and its arrays ask of a device. There is no queue, and no event."""

    dialect = "cuda"

    def __init__(self, library: Owner, ordinal: int) -> None:
        self.library, self.ordinal, self.card = library, ordinal, _card(ordinal)
        self.info, self.pool = self.card.info, Pool(0)  # the library has a pool of its own

    @property
    def queue(self) -> NoReturn:
        raise InputError(f"this needs an OpenCL device, and not {self.library.name}'s")

    context = queue

    def __repr__(self) -> str:
        return f"<clbench.Device {self.library.name} cuda:{self.ordinal}: {self.name}>"

    @property
    def order(self) -> Hashable:
        return self

    def stream(self) -> int:
        return self.library.stream(self.ordinal)

    def current_order(self) -> Hashable:
        """Work with the same value runs in order. None while a graph is being captured."""
        if not (stream := self.library.stream(self.ordinal)):
            return 0
        if self.card.is_capturing(stream):
            return None
        return (stream, threading.get_ident()) if stream == _PER_THREAD_STREAM else stream

    def keep_for_graph(self, *arguments: object) -> None:
        if self.current_order() is None:
            owners = (a.owner for a in arguments if isinstance(a, Memory) and not a.is_held)
            _used_by_graphs.update({id(owner): owner for owner in owners})

    def allocate(self, nbytes: int, flags: int = 0, host: Any = None) -> Any:
        memory = self.library.allocate(self.ordinal, nbytes)
        if self.current_order() is None:
            memory.is_held = self.library.keeps_graph_memory
            self.keep_for_graph(memory)
        return memory

    def upload(self, data: NDArray[Any]) -> Any:
        if self.current_order() is None:  # a graph would copy from the host's memory in each run
            self.keep_for_graph(memory := self.card.constant(data))
        else:
            self.copy(memory := self.allocate(data.nbytes), data.copy())  # a copy is never pinned
        return memory

    def copy(self, target: Any, source: Any) -> Any:
        on_host = [end for end in (target, source) if isinstance(end, np.ndarray)]
        if on_host and self.current_order() is None:
            raise InputError(
                "a CUDA graph cannot capture work that involves the host, such as the first call "
                "of its kind: make that call once before the capture"
            )
        ends = (end.ctypes.data if isinstance(end, np.ndarray) else end for end in (target, source))
        self.card.copy(*ends, on_host[0].nbytes if on_host else source.size, self.stream())
        return _Copy(self)

    def wait(self) -> None:
        if self.current_order() is not None:
            self.card.wait(self.stream())

    def build(self, source: str, options: Any = ()) -> Any:
        from clbench.cuda.compiler import machine_code

        return machine_code(source, self.card.architecture)

    def kernel(self, source: str, name: str) -> tuple[Any, int]:
        function = self.card.function(source, name, 0, 0)
        return function.kernel(), function.largest_group

    @staticmethod
    def set_argument(kernel: Any, position: int, value: Any) -> None:
        kernel.set_arg(position, value)

    def launch_of(self, kernel: Any, items: tuple[int, ...], group: Any) -> Callable[[], Any]:
        return lambda: kernel.on(self.stream(), items[0] // group[0], group[0])()


class _Copy:
    """It stands for an event. CUDA is done with the host's pageable memory when a call returns."""

    command_execution_status = 0

    def __init__(self, device: CudaDevice) -> None:
        self.wait = device.wait


def _card(ordinal: int) -> Any:
    try:
        from clbench.cuda.card import card_of
    except ImportError as error:
        raise DeviceError(f'CUDA arrays need `pip install "clbench[cuda]"` ({error})') from None
    return card_of(ordinal)
