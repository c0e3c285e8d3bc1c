"""A backend for `scipy.fft`, which sends its transforms to the device where that pays."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from time import perf_counter
from typing import Any, cast

import numpy as np
import scipy.fft

import clbench.fft
from clbench.base.errors import DeviceError, UnsupportedError
from clbench.base.fork import is_forked
from clbench.base.own_scipy import own_scipy
from clbench.fft.functions.checks import NoPlanError

_NAMES = frozenset(dir(clbench.fft))
_FEWEST_ELEMENTS = 2**14  # SciPy transforms fewer in less time than a call on a device takes
# About what a build takes. A kind of call gets one only when SciPy has spent as long on it.
_BUILD_SECONDS = 2.5
_TRIALS = 4  # the first has the build


class _Race:
    """Which side is faster for one kind of call. Threads may race here, at the cost of a trial."""

    def __init__(self) -> None:
        self.spent = 0.0  # by SciPy
        self.best = {"scipy": math.inf, "device": math.inf}
        self.trials = 0

    @property
    def side(self) -> str:
        if self.spent < _BUILD_SECONDS:
            return "scipy"
        is_ahead = self.best["device"] < self.best["scipy"]
        return "device" if self.trials < _TRIALS or is_ahead else "scipy"

    def took(self, side: str, seconds: float) -> None:
        self.best[side] = min(self.best[side], seconds)
        self.spent += seconds * (side == "scipy")
        self.trials += side == "device"

    def forfeit(self) -> None:
        self.best["device"], self.trials = math.inf, _TRIALS


@lru_cache(maxsize=1024)
def _race(*kind: object) -> _Race:
    return _Race()


class _ScipyBackend:
    """`forced` is the same backend, but it runs every call on the device that it can."""

    __ua_domain__ = "numpy.scipy.fft"

    def __init__(self, is_forced: bool = False) -> None:
        self.forced: _ScipyBackend = self if is_forced else _ScipyBackend(is_forced=True)

    def __ua_function__(self, method: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
        x = args[0] if args else kwargs.get("x")
        is_ours = method.__name__ in _NAMES
        if is_ours and isinstance(x, (np.ndarray, list, tuple)):
            if self.forced is self:
                with suppress(UnsupportedError, NoPlanError):
                    return _on_device(method, x, args, kwargs)
            elif isinstance(x, np.ndarray) and x.size >= _FEWEST_ELEMENTS:
                return _on_the_faster(method, x, args, kwargs)
            return _on_scipy(method, args, kwargs)
        # Imported late, so that a program whose calls all stay on SciPy never loads OpenCL.
        from clbench.cuda.libraries import library_of
        from clbench.fft.functions.dispatch import ON_DEVICE

        is_on_card = (library := library_of(x)) and not library.is_on_host(x)
        if is_ours and (is_on_card or isinstance(x, ON_DEVICE)):
            return getattr(clbench.fft, method.__name__)(*args, **kwargs)
        # Another backend may know this array. But where this is the global backend, it has
        # replaced SciPy's, so it cannot just decline.
        with suppress(NotImplementedError), scipy.fft.skip_backend(cast("Any", self)):
            return method(*args, **kwargs)
        return _on_scipy(method, args, kwargs)

    def __repr__(self) -> str:
        return "clbench.fft.scipy_backend" + ".forced" * (self.forced is self)


def _on_the_faster(method: Any, x: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    rest = args[1:], [item for item in kwargs.items() if item[0] != "x"]
    race = _race(method, x.shape, x.strides, x.dtype, repr(rest), scipy.fft.get_workers())
    side, start = race.side, perf_counter()
    try:
        on_scipy = side == "scipy"
        result = (
            _on_scipy(method, args, kwargs) if on_scipy else _on_device(method, x, args, kwargs)
        )
    except (UnsupportedError, NoPlanError, DeviceError) as error:
        race.forfeit()
        if isinstance(error, DeviceError):
            warnings.warn(f"{method.__name__} stays on SciPy: {error}", stacklevel=3)
        return _on_scipy(method, args, kwargs)
    race.took(side, perf_counter() - start)
    return result


def _on_scipy(method: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    with own_scipy():
        return method(*args, **kwargs)


def _on_device(method: Callable[..., Any], x: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    orthogonalize = args[7] if len(args) > 7 else kwargs.get("orthogonalize")
    if is_forked() or (orthogonalize is not None and np.iscomplexobj(x)):  # SciPy ignores it there
        raise UnsupportedError("the call is for SciPy")
    result = getattr(clbench.fft, method.__name__)(*args, **kwargs)
    return np.asarray(result, order="K" if result is x else "C")


scipy_backend = _ScipyBackend()
