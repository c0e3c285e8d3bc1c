"""A TOML file as tables that know their lines, so that each mistake can name its own."""

import difflib
import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from clbench.api.options.option import checked
from clbench.base.decoding import read_text
from clbench.base.errors import InputError
from clbench.sweep.sizes import shortened

T = TypeVar("T")

_MOST_MIB = 1
_HEADER = re.compile(r"\s*\[+\s*[\"']?(\w+)[\"']?\s*\]+\s*(#.*)?$")
_ASSIGNMENT = re.compile(r"\s*([\w.\- \"']+?)\s*([=:])\s*([^#]*?)\s*(#.*)?$")
_AT_LINE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")
_QUOTES = "\"'\u201c\u201d\u2018\u2019"
_SYNONYMS = {"jobs": "job", "size": "sizes", "shape": "sizes", "period": "period_s"}


def _spelled(key: str) -> str:
    name = re.sub(r"[- ]", "_", key.strip("-\"' ").lower())
    return _SYNONYMS.get(name, name)


@dataclass(frozen=True)
class Table:
    values: dict[str, Any]
    file: str
    lines: list[str]  # of the whole file
    span: range  # the table's own, counted from 0
    prefix: str = ""  # of its keys, if they are dotted

    def line_of(self, key: str = "") -> int:
        """Counted from 1. It is the table's first if the key cannot be found."""
        wanted = (self.prefix + key).rstrip(".")
        for at in self.span:
            found = _ASSIGNMENT.match(self.lines[at]) or _HEADER.match(self.lines[at])
            if found and _spelled(found[1]) == wanted:
                return at + 1
        return self.span.start + 1

    def mistake(self, key: str, text: str) -> InputError:
        return InputError(f"line {self.line_of(key)} of {self.file!r}: {text}")

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.mistake(key, f"{key}: {error}") from None

    def get(self, key: str, check: Callable[[Any], T], default: T) -> T:
        with self.blaming(key):
            return checked(check, self.values[key]) if key in self.values else default

    def check_keys(self, known: Collection[str], what: str) -> None:
        for key in self.values:
            if key not in known:
                close = difflib.get_close_matches(key, known, 1)
                fix = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
                raise self.mistake(key, f"{what} has no key {shortened(key)!r}: {fix}")

    def tables(self, key: str) -> list[Self]:
        """Those of `[key]`, of each `[[key]]`, or of `key.name = ...`."""
        given = self.values.get(key, [])
        every = given if isinstance(given, list) else [given]
        if not all(isinstance(one, dict) for one in every):
            raise self.mistake(key, f"{key} is a table: start it with a line like [[{key}]]")
        if not every:
            return []
        headers = {at: m[1] for at in self.span if (m := _HEADER.match(self.lines[at]))}
        ends = [*headers, self.span.stop][1:]
        own = [
            range(a, b) for a, b in zip(headers, ends, strict=True) if _spelled(headers[a]) == key
        ]
        if len(own) != len(every):
            return [replace(self, values=one, prefix=f"{key}.").respelled() for one in every]
        pairs = zip(every, own, strict=True)
        return [replace(self, values=one, span=span).respelled() for one, span in pairs]

    def respelled(self) -> Self:
        values: dict[str, Any] = {}
        for key, value in self.values.items():
            if (name := _spelled(key)) in values:
                raise self.mistake(name, f"{name} is also given as {key!r}: spell it in one way")
            values[name] = value
        return replace(self, values=values)


def read_table(path: Path) -> Table:
    name = str(path)
    text = read_text(path, _MOST_MIB, "name a workload file", if_large=", or split it")
    lines = re.split(r"\r\n?|\n", text.replace("\xa0", " ").rstrip("\x1a"))
    try:
        values = tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        at = _AT_LINE.search(str(error))
        number = int(at[1]) if at and at[1] else len("\n".join(lines).rstrip().split("\n"))
        cause = _AT_LINE.sub("", str(error))
        fix = _fix(lines[number - 1], cause)
        raise InputError(f"line {number} of {name!r} is not TOML ({cause}): {fix}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name!r} holds a value that is too large: shorten it") from None
    return Table(values, name, lines, range(len(lines))).respelled()


def _fix(line: str, cause: str) -> str:
    if "overwrite" in cause or "twice" in cause or line.lstrip().startswith("["):
        return "start each job with [[job]], and give each of its keys once"
    if not (found := _ASSIGNMENT.match(line)) or not found[3]:
        return 'write a key and its value, like sizes = "1080x1920", or start a comment with #'
    value = found[3].rstrip(",; ").strip(_QUOTES)
    if re.fullmatch(r"[\d\s,.']+", value) and not value.isdecimal():
        return "write one number with no separators but a decimal point, or a list in [ ]"
    is_bare = value.isdecimal() or value.lower() in ("true", "false")
    spelled = value.lower().lstrip("0") or "0" if is_bare else json.dumps(shortened(value))
    return f"write {_spelled(found[1])} = {spelled}"
