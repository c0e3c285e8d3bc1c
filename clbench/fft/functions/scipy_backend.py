"""A backend for `scipy.fft`, which sends its transforms to the device."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numpy as np
import scipy.fft

from clbench.base.errors import UnsupportedError
from clbench.base.fork import is_forked
from clbench.fft.functions import transforms
from clbench.fft.functions.checks import NoPlanError
from clbench.fft.functions.dispatch import ON_DEVICE


class _ScipyBackend:
    """What it cannot do, such as long double, goes to the other backends and at last to SciPy."""

    __ua_domain__ = "numpy.scipy.fft"

    def __ua_function__(self, method: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
        function = getattr(transforms, method.__name__, None)
        x = args[0] if args else kwargs.get("x")
        if function and isinstance(x, ON_DEVICE):
            return function(*args, **kwargs)
        # Another library's array should come back as SciPy gives it. So should a complex DCT or
        # DST, where SciPy ignores `orthogonalize`.
        if function and isinstance(x, np.ndarray | list | tuple) and not is_forked():
            orthogonalize = args[7] if len(args) > 7 else kwargs.get("orthogonalize")
            if orthogonalize is None or not np.iscomplexobj(x):
                with suppress(UnsupportedError, NoPlanError):
                    result = function(*args, **kwargs)
                    return np.asarray(result, order="K" if result is x else "C")
        # Where this is the global backend, it has replaced SciPy's, so it cannot just decline.
        with suppress(NotImplementedError), scipy.fft.skip_backend(cast("Any", self)):
            return method(*args, **kwargs)
        with scipy.fft.set_backend("scipy", only=True):
            return method(*args, **kwargs)

    def __repr__(self) -> str:
        return "clbench.fft.scipy_backend"


scipy_backend = _ScipyBackend()
