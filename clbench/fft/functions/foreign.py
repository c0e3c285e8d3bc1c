"""Lets a function of clbench's own arrays take CuPy's and PyTorch's, and give those back."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from clbench.cuda.arrays import lent, returned
from clbench.cuda.libraries import library_of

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
