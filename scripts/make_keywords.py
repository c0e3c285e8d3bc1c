"""Write the stub that shows editors and type checkers the keywords of `run`, `advise` and `tune`.

Run it after changing an option. A test fails while the stub is out of date.
"""

import dataclasses
from pathlib import Path

import clbench
from clbench.api.commands.advise import AdviseOptions
from clbench.api.commands.run import BENCHMARKS
from clbench.api.commands.tune import TuneOptions

STUB = Path(clbench.__file__).parent / "api" / "options" / "keywords.pyi"
HEAD = """# Written by scripts/make_keywords.py from the options' own declarations.

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import SupportsIndex, TypeAlias, TypedDict

File: TypeAlias = str | PathLike[str]
Size: TypeAlias = SupportsIndex | str | Iterable[SupportsIndex]
Sizes: TypeAlias = Size | Iterable[Size] | None
_One: TypeAlias = File | SupportsIndex | float | None
_Several: TypeAlias = _One | Iterable[_One]
"""


def accepted(annotation: str) -> str:
    """What a keyword takes, by the type of the field that it fills."""
    for word, kind in {
        "bool": "bool | None",
        "tuple[str, str]": "Mapping[str, object] | _Several",
        "Setting": "Mapping[str, object] | _Several",
        "str | tuple[int": "Sizes",
        "Size": "Sizes",
        "Shape": "Sizes",
        "tuple": "_Several",
    }.items():
        if word in annotation:
            return kind
    return "_One"


def keywords(*kinds, without=()):
    return {
        field.name: accepted(str(field.type))
        for kind in kinds
        for field in dataclasses.fields(kind)
        if (option := kind.declared().get(field.name))
        and not (option.positional or field.name in without)
    }


def stub() -> str:
    run, advise = keywords(*BENCHMARKS.values()), keywords(AdviseOptions)
    tune = keywords(TuneOptions, without=["sizes"])
    sweep = dict(run.items() & advise.items())
    common = dict(sweep.items() & tune.items())
    text = HEAD
    for name, base, own, inherited in [
        ("_Common", "TypedDict", common, {}),
        ("_Sweep", "_Common", sweep, common),
        ("RunKeywords", "_Sweep", run, sweep),
        ("AdviseKeywords", "_Sweep", advise, sweep),
        ("TuneKeywords", "_Common", tune, common),
    ]:
        text += f"\nclass {name}({base}, total=False):\n"
        text += "".join(f"    {key}: {own[key]}\n" for key in sorted(own.keys() - inherited))
    return text


if __name__ == "__main__":
    STUB.write_text(stub())
