"""An option is declared once, as a dataclass field, and is both a keyword and a flag.

Its check takes a Python value or the text that stands for it, and returns the field's value.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

from clbench.api.options.values import choice, listed, words
from clbench.base.errors import InputError
from clbench.sweep.sizes import shortened

T = TypeVar("T")


@dataclass(frozen=True)
class Option:
    section: "Section"
    read: Callable[[list[Any]], object] | None  # of each time that it is given; None for a switch
    metavar: str | None
    help: str  # a default that is not empty is added to it
    flags: tuple[str, ...] = ()  # the spellings besides its name
    excludes: tuple[str, ...] = ()
    nargs: int | str | None = None  # the words that it takes on the command line, if not one
    positional: bool = False
    required: bool = False  # on the command line
    bare: str = ""  # the value that it has if it is given with none, or as True


@dataclass(frozen=True)
class Section:
    """A heading of `--help`. Its methods make the fields of the options under it."""

    place: int
    title: str
    description: str | None = None

    def switch(self, help: str, **more: Any) -> Any:
        return self._field(None, False, None, help, **more)

    def value(self, check: Callable[[Any], Any], *declared: Any, **more: Any) -> Any:
        """One value, of which the last counts. `declared` is the default, metavar and help."""
        return self._field(lambda given: [checked(check, v) for v in given][-1], *declared, **more)

    def values(self, check: Callable[[Any], Any], *declared: Any, **more: Any) -> Any:
        """A list that commas split, with each value once."""
        return self._field(partial(_distinct, check), *declared, **more)

    def choices(self, names: Sequence[str], *, every: bool = False) -> Any:
        """A list out of `names`. The default is the first, or `every` one."""
        return self.values(choice(names), tuple(names if every else names[:1]), ",".join(names), "")

    def repeated(self, check: Callable[[Any], Any], *declared: Any, **more: Any) -> Any:
        """A list of values that may hold commas themselves. A mapping gives its pairs."""
        return self._field(partial(_all_checked, check), *declared, **more)

    def _field(self, read: Any, default: Any, metavar: str | None, help: str, **more: Any) -> Any:
        return field(
            default=default, metadata={"option": Option(self, read, metavar, help, **more)}
        )


@dataclass_transform(frozen_default=True, kw_only_default=True)
class _Declared:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


class Options(_Declared):
    """The checked options of one command. A subclass is a dataclass of what a `Section` makes."""

    command: ClassVar[str]
    given: tuple[str, ...] = ()  # the names of those that the user set

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """A subclass may give a field a new default without declaring the option again."""
        every = (
            one for base in cls.__mro__[::-1] if issubclass(base, Options) for one in fields(base)
        )
        return {one.name: one.metadata["option"] for one in every if one.metadata}

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, object]) -> Self:
        """None and False leave an option at its default."""
        return cls.read({k: [v] for k, v in keywords.items() if v is not None and v is not False})

    @classmethod
    def read(cls, given: Mapping[str, list[Any]]) -> Self:
        """From the values of each option by its name: one for each time that it was given."""
        declared, values = cls.declared(), {}
        for name in given:
            if name not in declared:
                raise cls.usage_error(f"{cls.command} has no option {name!r}")
            try:
                values[name] = _read(declared[name], name, given)
            except InputError as error:
                raise cls.usage_error(f"argument {flag_of(name)}: {error}") from None
        return cls(given=tuple(given), **values)

    @classmethod
    def usage_error(cls, message: str) -> InputError:
        return InputError(f"{message} (see `clbench {cls.command} --help`)")


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def checked(check: Callable[[Any], T], value: object) -> T:
    try:
        return check(value)
    except (InputError, TypeError) as error:
        raise InputError(f"bad value {shortened(str(value))!r}: {error}") from None


def _read(option: Option, name: str, given: Mapping[str, list[Any]]) -> Any:
    own = [option.bare if one is True and option.bare else one for one in given[name]]
    last = own[-1]
    for other in option.excludes:
        if other in given:
            raise InputError(f"not allowed with argument {flag_of(other)}")
    if option.read is None and last is not True:
        raise InputError(f"it is a switch: give True or False, not {last!r}")
    if option.read and last is True:
        raise InputError("it needs a value")
    if name in ("sizes", "filter") and isinstance(last, tuple) and len(last) > 1:
        raise InputError(f"{last} could be one shape or several: write [{last}] or {list(last)}")
    return option.read(own) if option.read else True


def _items(given: list[Any]) -> list[Any]:
    lists = (one.items() if isinstance(one, Mapping) else one for one in given)
    return [item for one in lists for item in listed(one)]


def _all_checked(check: Callable[[Any], Any], given: list[Any]) -> tuple[Any, ...]:
    """A check that returns a `list` gives several values, as for a range."""
    found = (checked(check, item) for item in _items(given))
    return tuple(value for one in found for value in (one if isinstance(one, list) else [one]))


def _distinct(check: Callable[[Any], Any], given: list[Any]) -> tuple[Any, ...]:
    split = [words(item) if isinstance(item, str) else [item] for item in _items(given)]
    if not (split and all(split)):
        raise InputError("the list is empty: give at least one value")
    return tuple(dict.fromkeys(_all_checked(check, split)))
