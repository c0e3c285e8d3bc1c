"""The right output of a user's kernel: `.npy` files, or a NumPy function."""

import importlib
import inspect
import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.measure.harness import Errors, WrongResultError
from clbench.measure.spaces.tiles import errors_of


@dataclass(frozen=True)
class Function:
    """Its name travels to the worker, which loads it again."""

    home: str  # a Python file, or a module
    name: str

    def load(self) -> Callable[..., Any]:
        try:
            if self.home.lower().endswith(".py"):
                found = runpy.run_path(self.home).get(self.name)
            else:
                found = getattr(importlib.import_module(self.home), self.name, None)
        except OSError as error:
            raise InputError(f"cannot load {self.home}: {error.strerror}") from None
        except (Exception, SystemExit) as error:  # noqa: BLE001 (this runs the user's code)
            raise InputError(f"cannot load {self.home}: {type(error).__name__}: {error}") from None
        if not callable(found):
            raise InputError(f"{self.home} has no function {self.name!r}")
        function: Callable[..., Any] = found
        return function


def parse_function(text: str) -> Function:
    """`FILE.py:NAME`, `FILE.py` for its `reference`, or a dotted name such as `numpy.multiply`."""
    if text.lower().endswith(".py"):
        text += ":reference"
    home, _, name = text.rpartition(":" if ":" in text else ".")
    if not home or not name.isidentifier():
        raise InputError(f"bad check {text!r}: give FILE.npy, FILE.py:FUNCTION or numpy.FUNCTION")
    if home.lower().endswith(".py"):
        home = str(Path(home).expanduser().absolute())
    elif home.split(".")[0] == "np":
        home = "numpy" + home.removeprefix("np")
    function = Function(home, name)
    function.load()
    return function


def call(
    function: Callable[..., Any], inputs: Sequence[NDArray[Any]], named: Mapping[str, Any]
) -> list[Any]:
    """A required parameter gets the value of its name, or else the next input buffer."""
    try:
        parameters = [] if isinstance(function, np.ufunc) else _required(function)
    except ValueError:  # a built-in with no signature
        parameters = []
    taken = [named[p.name] for p in parameters if p.name in named]
    unused = [data for data in inputs if not any(data is value for value in taken)]
    positional, keywords = [], {}
    for parameter in parameters:
        if parameter.name not in named and not unused:
            raise InputError(
                f"the check's parameter {parameter.name!r} has no value: "
                f"name it after one of {', '.join(named)}"
            )
        value = named[parameter.name] if parameter.name in named else unused.pop(0)
        if parameter.kind is parameter.KEYWORD_ONLY:
            keywords[parameter.name] = value
        else:
            positional.append(value)
    if not parameters and (isinstance(function, np.ufunc) or _takes_any(function)):
        positional = unused[: getattr(function, "nin", None)]
    try:
        result = function(*positional, **keywords)
    except Exception as error:
        raise InputError(f"the check raised {type(error).__name__}: {error}") from error
    return list(result) if isinstance(result, tuple) else [result]


def _required(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return [
        p
        for p in inspect.signature(function).parameters.values()
        if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]


def _takes_any(function: Callable[..., Any]) -> bool:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return True
    return any(p.kind is p.VAR_POSITIONAL for p in parameters)


def widened(data: NDArray[Any]) -> NDArray[Any]:
    """A copy for the function, in double precision so that its own rounding hardly counts."""
    return data.astype(np.result_type(data, np.float64) if data.dtype.kind in "fc" else data.dtype)


def as_expected(value: Any, size: int, text: str) -> NDArray[Any]:
    right = np.asarray(value)
    if right.dtype.kind not in "biufc":
        raise InputError(f"the check gives no numbers for {text}, but {type(value).__name__}")
    if right.size != size:
        raise InputError(f"the check gives {right.size:,} values for {text}, which has {size:,}")
    return right.reshape(-1)


def error_of(got: NDArray[Any], right: NDArray[Any], text: str) -> Errors:
    """Integers must be exact."""
    got = got.reshape(-1)
    if got.dtype.kind in "iu":
        if len(differing := np.flatnonzero(got != right)):
            first = differing[0]
            raise WrongResultError(
                f"{len(differing):,} values of {text} differ: element {first} is {got[first]}, "
                f"not {right[first]}"
            )
        return Errors()
    return errors_of(got, right)
