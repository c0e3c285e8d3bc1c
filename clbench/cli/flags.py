"""Options as flags. The parser only collects their words, and `Options.read` checks them."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn, TypeVar

from clbench.api.options.option import Options, flag_of
from clbench.base.errors import InputError

T = TypeVar("T", bound=Options)


class Parser(argparse.ArgumentParser):
    """Raises `InputError` where argparse would print its usage and exit."""

    def __init__(self, command: str, description: str | None = None) -> None:
        # An abbreviation in someone's script would break when a flag is added.
        super().__init__(f"clbench {command}", description=description, allow_abbrev=False)
        # `--sizes -4..8` is a bad size, which deserves a better message than a bad flag's.
        self._negative_number_matcher = re.compile(r"^-\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")

    def parse(self, arguments: Sequence[str]) -> argparse.Namespace:
        """Flags may be in any letter case, and the shell may have split a list after a comma."""
        words: list[str] = []
        for word in arguments:
            if word.startswith("--"):
                flag, equals, value = word.partition("=")
                words.append(flag.lower() + equals + value)
            elif words and (words[-1].endswith(",") or word == ",") and not re.match(r"-\D", word):
                words[-1] += word
            else:
                words.append(word)
        return self.parse_intermixed_args(words)


def add_flags(parser: argparse.ArgumentParser, kind: type[Options]) -> None:
    declared = sorted(kind.declared().items(), key=lambda item: item[1].section.place)
    sections = dict.fromkeys(option.section for _, option in declared)
    groups = {s: parser.add_argument_group(s.title, s.description) for s in sections}
    for name, option in declared:
        how: dict[str, Any] = {"action": "store_const", "const": [True]}
        text = option.help
        if option.read:
            action = "extend" if option.nargs else "append"
            how = {"action": action, "nargs": option.nargs, "metavar": option.metavar}
            how |= {"nargs": "?", "const": True} if option.bare else {}
            if default := getattr(kind, name):
                text = f"{text}; default: {_shown(default)}".removeprefix("; ")
        flags = [name] if option.positional else [*option.flags, flag_of(name)]
        how |= {} if option.positional else {"dest": name, "required": option.required}
        groups[option.section].add_argument(*flags, default=argparse.SUPPRESS, help=text, **how)


def read_flags(kind: type[T], args: argparse.Namespace) -> T:
    declared = kind.declared()
    return kind.read({name: v for name, v in vars(args).items() if name in declared and v})


def _shown(default: object) -> str:
    if isinstance(default, tuple):
        return ",".join(map(_shown, default))
    return f"{default:g}" if isinstance(default, float) else str(default or "auto")
