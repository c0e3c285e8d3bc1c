"""`--where`: conditions on columns, such as `precision=double` or `points>=2^20`."""

import difflib
import operator
import re
from collections.abc import Iterable

import pandas as pd

from clbench.base.errors import InputError
from clbench.results.frame.columns import COLUMNS, TEXT_COLUMNS

Where = str | Iterable[str] | None

_CONDITION = re.compile(r"\s*(\w+)\s*(!=|<=|>=|==|=|<|>|~)(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_POWER = re.compile(r"(\d{1,9})(?:\^|\*\*)(\d{1,2})")
_PRECISIONS = {
    **dict.fromkeys(("float", "float32", "fp32", "complex64"), "single"),
    **dict.fromkeys(("float64", "fp64", "complex128"), "double"),
    **dict.fromkeys(("float16", "fp16", "complex32"), "half"),
}
_MOST_LISTED = 8


def select(frame: pd.DataFrame, where: Where) -> pd.DataFrame:
    """The rows that meet every condition. It is an error if none does."""
    for condition in [where] if isinstance(where, str) else where or ():
        match = _CONDITION.fullmatch(condition)
        if not match:
            raise InputError(
                f"bad condition {condition!r}: write COLUMN=VALUE, like precision=double "
                "(or use != < <= > >= ~)"
            )
        column = column_named(match[1], "a condition")
        kept = frame[_mask(frame, column, match[2], match[3].strip())]
        if kept.empty:
            raise InputError(f"no case has {condition}: {_present(frame, column)}")
        frame = kept
    return frame


def column_named(name: str, place: str) -> str:
    name = name.strip().lower()
    name = {"size": "points", "label": "run"}.get(name, name)
    if name in COLUMNS:
        return name
    close = difflib.get_close_matches(name, COLUMNS, 1)
    fix = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(COLUMNS)}"
    raise InputError(f"unknown column {name!r} in {place}: {fix}")


def _mask(frame: pd.DataFrame, column: str, sign: str, text: str) -> "pd.Series[bool]":
    if sign == "~":
        return frame[column].astype(str).str.lower().str.contains(text.lower(), regex=False)
    if sign in _ORDERS:
        column = "points" if column == "shape" else column
        if column in TEXT_COLUMNS:
            raise InputError(f"{column} is text, which has no {sign}: use =, != or ~")
        ordered: pd.Series[bool] = _ORDERS[sign](frame[column].astype(float), _number(text))
        return ordered
    words = [word.strip().lower() for word in text.split(",")]
    if column in TEXT_COLUMNS:  # the whole text too, as a name may hold a comma
        wanted = {text.lower(), *(_spelling(column, word) for word in words)}
        equal = frame[column].str.lower().isin(wanted)
    else:
        automatic = column == "batch" and "auto" in words
        numbers = [_number(word) for word in words if not (automatic and word == "auto")]
        equal = frame[column].astype(float).isin(numbers) | (frame["auto_batch"] & automatic)
    return ~equal if sign == "!=" else equal


def _spelling(column: str, word: str) -> str:
    if column == "shape" and word:
        return "x".join(f"{_number(length):.0f}" for length in re.split("[x×]", word))
    return _PRECISIONS.get(word, word) if column == "precision" else word


def _number(text: str) -> float:
    word = text.strip().lower()
    if power := _POWER.fullmatch(word):
        return float(int(power[1]) ** min(int(power[2]), 64 if len(power[1]) < 4 else 30))
    if word in ("true", "false"):
        return float(word == "true")
    scale = {"k": 2**10, "m": 2**20, "g": 2**30}.get(word[-1:], 1)
    try:
        return float(word[:-1] if scale > 1 else word) * scale
    except ValueError:
        raise InputError(f"{text!r} in a condition is not a number, like 1000 or 2^20") from None


def _present(frame: pd.DataFrame, column: str) -> str:
    values = [str(value) for value in frame[column].dropna().unique() if value != ""]
    if not values:
        hint = " (it is the MPI rank; an FFT's is ndim)" if column == "rank" else ""
        return f"that column is empty{hint}"
    more = ", ..." if len(values) > _MOST_LISTED else ""
    return f"its values are {', '.join(values[:_MOST_LISTED])}{more}"
