"""`scipy.fft.set_backend(clbench.fft.scipy_backend)` sends SciPy's transforms to the device."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from clbench.base.errors import UnsupportedError
from clbench.base.fork import is_forked
from clbench.fft.functions import cosine_and_sine, fourier
from clbench.fft.functions.dispatch import ON_DEVICE
from clbench.fft.functions.request import NoPlanError


class _ScipyBackend:
    """What it cannot do, such as long double or the Hankel transform, goes to the next backend."""

    __ua_domain__ = "numpy.scipy.fft"

    @staticmethod
    def __ua_function__(method: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
        name = method.__name__
        function = getattr(fourier, name, None) or getattr(cosine_and_sine, name, None)
        x = args[0] if args else kwargs.get("x")
        # Another library's array should come back as one of its kind.
        if function is None or not isinstance(x, (np.ndarray, list, tuple, *ON_DEVICE)):
            return NotImplemented
        if is_forked() and not isinstance(x, ON_DEVICE):
            return NotImplemented
        if name == "irfftn":  # a bare number means the last axis to SciPy
            args, kwargs = (), inspect.signature(function).bind(*args, **kwargs).arguments
            if np.isscalar(kwargs.get("s")):
                kwargs["s"] = [kwargs["s"]]
        try:
            return function(*args, **kwargs)
        except (UnsupportedError, NoPlanError):
            if isinstance(x, ON_DEVICE):
                raise
            return NotImplemented

    def __repr__(self) -> str:
        return "clbench.fft.scipy_backend"


scipy_backend = _ScipyBackend()
