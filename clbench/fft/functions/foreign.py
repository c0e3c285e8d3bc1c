"""Lets a function of clbench's own arrays take CuPy's and PyTorch's, and give those back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeAlias, TypeVar

import pyopencl as cl

from clbench.cuda.arrays import lent, lent_for_output, returned
from clbench.cuda.libraries import library_of
from clbench.opencl.arrays.array import DeviceArray
from clbench.opencl.arrays.interop import as_device_array, checked_output
from clbench.opencl.devices.device import Device

AnyDevice: TypeAlias = Device | cl.CommandQueue | Any  # CuPy's and PyTorch's are not imported
P = ParamSpec("P")
R = TypeVar("R")


def takes_foreign_arrays(function: Callable[P, R]) -> Callable[P, R]:
    """Their devices and dtypes too. Of several results, the last is the array."""

    @wraps(function)
    def taking(*args: Any, **kwargs: Any) -> Any:
        values = *args, *kwargs.values()
        hosts = [own for x in values if (own := library_of(x)) and own.is_on_host(x)]
        result: Any = function(*map(lent, args), **{name: lent(x) for name, x in kwargs.items()})
        if isinstance(result, tuple):
            return *result[:-1], returned(result[-1], *hosts[:1])
        return returned(result, *hosts[:1])

    return taking


@contextmanager
def plain_output(out: Any, device: Device, keeps_values: bool = False) -> Iterator[DeviceArray]:
    """A plan's kernels write arrays in C order, so any other view gets a copy of their result."""
    written = checked_output(as_device_array(lent_for_output(out), device))
    made = written if written.is_plain else written.copy() if keeps_values else written.empty_like()
    yield made
    written.assign(made)
