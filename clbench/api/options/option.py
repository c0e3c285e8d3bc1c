"""An option is declared once, as a dataclass field, and is both a keyword and a flag."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self, TypeVar, cast

from clbench.api.options.values import choice
from clbench.base.errors import InputError
from clbench.sweep.sizes import shortened

T = TypeVar("T")
D = TypeVar("D")

# An option's name -> its values, as they are written. A switch has none.
Given = dict[str, list[str]]


@dataclass(frozen=True)
class Option:
    section: "Section"
    read: Callable[[list[str]], object] | None  # None for a switch
    metavar: str | None
    help: str  # `{default}` stands for the field's default
    flags: tuple[str, ...] = ()  # the spellings besides its name
    excludes: tuple[str, ...] = ()
    nargs: int | str | None = None  # the words that it takes on the command line, if not one
    positional: bool = False
    joined: bool = False  # a keyword's list is one value with commas, and not the flag repeated


@dataclass(frozen=True)
class Section:
    """A heading of `--help`. Its methods make the fields of the options under it."""

    place: int
    title: str
    description: str | None = None

    def switch(self, help: str, **more: Any) -> bool:
        return cast(bool, _field(False, Option(self, None, None, help, **more)))

    def value(
        self, parse: Callable[[str], T], default: D, metavar: str, help: str, **more: Any
    ) -> T | D:
        """One value. Of several, the last counts."""

        def read(texts: list[str]) -> T:
            return [parsed(parse, text) for text in texts][-1]

        return cast("T | D", _field(default, Option(self, read, metavar, help, **more)))

    def values(
        self,
        parse: Callable[[str], T],
        default: D,
        metavar: str,
        help: str,
        expand: Callable[[str], Sequence[str]] = lambda word: [word],
    ) -> tuple[T, ...] | D:
        """A list, which commas and then `expand` split further. Each value is kept once."""

        def read(texts: list[str]) -> tuple[T, ...]:
            words = [word for text in texts for word in _split(text)]
            words = [one for word in words for one in parsed(expand, word)]
            return tuple(dict.fromkeys(parsed(parse, word) for word in words))

        return cast("tuple[T, ...] | D", _field(default, Option(self, read, metavar, help)))

    def choices(self, names: Sequence[str], *, every: bool = False) -> tuple[str, ...]:
        """A list out of `names`. The default is the first, or `every` one."""
        default = tuple(names if every else names[:1])
        return self.values(choice(names), default, ",".join(names), "default: {default}")

    def repeated(
        self, parse: Callable[[str], T], default: D, metavar: str, help: str, **more: Any
    ) -> tuple[T, ...] | D:
        """A list of values that may hold commas themselves."""
        option = Option(self, lambda texts: tuple(map(parse, texts)), metavar, help, **more)
        return cast("tuple[T, ...] | D", _field(default, option))


@dataclass(frozen=True, kw_only=True)
class Options:
    """The checked options of one command. Its fields are made by a `Section`."""

    command: ClassVar[str]
    given: tuple[str, ...] = ()  # the names of those that the user set

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """A subclass may give a field a new default without declaring the option again."""
        return {
            one.name: one.metadata["option"]
            for base in reversed(cls.__mro__)
            if issubclass(base, Options)
            for one in fields(base)
            if one.metadata
        }

    @classmethod
    def read(cls, given: Given) -> Self:
        declared = cls.declared()
        values: dict[str, Any] = {}
        for name, texts in given.items():
            try:
                values[name] = _read(declared[name], texts, given)
            except InputError as error:
                raise cls.usage_error(f"argument {flag_of(name)}: {error}") from None
        return cls(given=tuple(values), **values)

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, object], given: Given) -> Self:
        """The options of a call, added to those already `given`. None and False give nothing."""
        names = {
            flag: name
            for name, option in cls.declared().items()
            if not option.positional
            for flag in (flag_of(name), *option.flags)
        }
        given = dict(given)
        for keyword, value in keywords.items():
            if value is None or value is False:
                continue
            name = names.get(flag_of(keyword.lower()))
            if name is None:
                raise cls.usage_error(f"{cls.command} has no option {keyword!r}")
            texts = [] if value is True else _texts(value) or [""]
            if keyword in ("sizes", "filter") and isinstance(value, tuple) and len(texts) > 1:
                raise InputError(
                    f"{keyword}={value!r} could be one shape or several: "
                    f"write [{value!r}] or {list(value)!r}"
                )
            if texts and cls.declared()[name].joined:
                texts = [",".join(texts)]
            given[name] = given.get(name, []) + texts
        return cls.read(given)

    @classmethod
    def usage_error(cls, message: str) -> InputError:
        return InputError(f"{message} (see `clbench {cls.command} --help`)")


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def parsed(parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except InputError as error:
        raise InputError(f"bad value {shortened(text)!r}: {error}") from None


def text_of(value: Any) -> str:
    """Numbers and text share one grammar and one set of checks. A sequence is a shape."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return "x".join(map(str, value)) if _is_list(value) else str(value)


def _texts(value: Any) -> list[str]:
    if isinstance(value, Mapping):  # as in define={"A": [1, 2]}
        return [f"{key}={','.join(_texts(item))}" for key, item in value.items()]
    return [text_of(one) for one in value] if _is_list(value) else [text_of(value)]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | os.PathLike)


def _field(default: object, option: Option) -> object:
    return field(default=default, metadata={"option": option})


def _split(text: str) -> list[str]:
    words = [word.strip() for word in text.split(",") if word.strip()]
    if not words:
        raise InputError("the list is empty: give at least one value")
    return words


def _read(option: Option, texts: list[str], given: Given) -> object:
    for other in option.excludes:
        if other in given:
            raise InputError(f"not allowed with argument {flag_of(other)}")
    if option.read is None:
        if texts:
            raise InputError(f"it is a switch: give True or False, not {texts[0]!r}")
        return True
    if not texts:
        raise InputError("it needs a value")
    return option.read(texts)
