"""Arithmetic in the size, such as `5*n*log2(n)`. It is parsed and walked, never run as code."""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from clbench.base.errors import InputError

_MOST_CHARACTERS = 400
_LARGEST = 2.0**1000  # past any count, and short of a power that would take long to work out


def _power(base: Any, exponent: Any) -> Any:
    if abs(base) > 1 and abs(exponent) * math.log2(abs(base)) > math.log2(_LARGEST):
        raise OverflowError
    return base**exponent


def _divide(above: Any, below: Any) -> Any:
    exact = isinstance(above, int) and isinstance(below, int) and above % below == 0
    return above // below if exact else above / below


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ceil": math.ceil,
    "floor": math.floor,
    "log2": math.log2,
    "max": max,
    "min": min,
    "roundup": lambda value, step: -(-value // step) * step,
    "sqrt": math.sqrt,
}


def evaluate(text: str, names: Mapping[str, Any]) -> tuple[Any, ...]:
    """The value of each comma-separated expression."""
    try:
        return tuple(_value(node, names) for node in _parse(text))
    except InputError as error:
        raise InputError(f"cannot work out {text[:60]!r}: {error}") from None
    except OverflowError:
        raise InputError(f"cannot work out {text!r}: it is too large") from None
    except (ArithmeticError, TypeError, ValueError) as error:
        raise InputError(f"cannot work out {text!r}: {error}") from None


def number(text: str, names: Mapping[str, Any]) -> Any:
    values = evaluate(text, names)
    if len(values) != 1:
        raise InputError(f"{text!r} must be one number")
    return values[0]


def amount(text: str, names: Mapping[str, Any]) -> float:
    """A count of FLOPs or bytes."""
    value = number(text, names)
    if isinstance(value, complex) or value < 0:
        raise InputError(f"{text!r} is {value}: it must be 0 or more")
    return float(value)


def lengths(text: str, names: Mapping[str, Any]) -> tuple[int, ...]:
    values = evaluate(text, names)
    for value in values:
        if isinstance(value, complex) or not 1 <= value < 2**63 or value != int(value):
            raise InputError(
                f"{text!r} gives {value:g}: it must be a whole number from 1 to 2^63 (see ceil)"
            )
    return tuple(map(int, values))


@lru_cache(maxsize=256)
def _parse(text: str) -> list[ast.expr]:
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"it is over {_MOST_CHARACTERS} characters long")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text.strip().replace("^", "**"), mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise InputError("write arithmetic, like 8*n or n*log2(n)") from None
    return tree.elts if isinstance(tree, ast.Tuple) and tree.elts else [tree]


def _value(node: ast.expr, names: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(value=value) if type(value) in (int, float, complex):
            result: Any = value
        case ast.Name(id=name):
            if name not in names:
                raise InputError(f"{name} is unknown: use {', '.join(names)}")
            result = names[name]
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(left, names), _value(right, names))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(operand, names))
        case ast.Call(ast.Name(id=name), arguments, []) if name in _FUNCTIONS:
            result = _FUNCTIONS[name](*[_value(argument, names) for argument in arguments])
        case _:
            raise InputError(f"use only numbers, names, + - * / // % ^ and {', '.join(_FUNCTIONS)}")
    if not abs(result) <= _LARGEST:
        raise OverflowError
    return result
