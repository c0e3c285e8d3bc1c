"""The measuring commands as Python calls. Keywords go through the command's own parser."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from clbench._errors import InputError
from clbench.cli import _main, _measuring
from clbench.cli._ranks import with_crew
from clbench.sweep._job import Job

if TYPE_CHECKING:
    import pandas as pd

_MEASURING = ("fft", "ops", "transfer", "peak", "kernel")


def run(command: str, /, *arguments: Any, progress: bool = True, **options: Any) -> pd.DataFrame:
    """Run `fft`, `ops`, `transfer`, `peak` or `kernel`, and return its rows as `load` does.

    Each keyword is an option of the command, such as `sizes=[1024, (64, 64)]`, `working_set="8MiB"`
    or `resume=True`. A failed case is a row, not an exception. `attrs["path"]` names the result
    file. Under `mpi=True`, ranks other than 0 get an empty frame.
    """
    import pandas as pd

    if command not in _MEASURING:
        raise InputError(f"cannot run {command!r}: choose from {', '.join(_MEASURING)}")

    def on_rank_0(args: argparse.Namespace) -> pd.DataFrame:
        return measured(args, _main.command_module(command).job(args), progress)

    frame = with_crew(parse_call(command, arguments, options), on_rank_0)
    return pd.DataFrame() if frame is None else frame


def measured(args: argparse.Namespace, job: Job, progress: bool) -> pd.DataFrame:
    import pandas as pd

    from clbench.cli import _dry_run
    from clbench.results._load import load

    sweep = _measuring.prepare(args, job)
    if args.dry_run:
        return pd.DataFrame(map(with_case_columns, _dry_run.rows(sweep)))
    with sweep.open():
        _measuring.measure(sweep, quiet=not progress)
    if sweep.counts["ok"]:
        _measuring.draw(args, sweep.path)
    frame = load(sweep.path)
    frame.attrs["path"] = str(sweep.path)
    return frame


def with_case_columns(row: dict[str, Any]) -> dict[str, Any]:
    case = row.pop("case")
    return {**vars(case), "shape": case.shape_text, "params": case.params_text, **row}


def parse_call(
    command: str, arguments: Iterable[Any], options: Mapping[str, Any]
) -> argparse.Namespace:
    """The options of a command, from a call's arguments and keywords."""
    words = list(map(_word, arguments))
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            values = _values(value)
            if name == "sizes" and isinstance(value, tuple) and len(values) > 1:
                raise InputError(
                    f"sizes={value!r} could be one shape or several: "
                    f"write [{value!r}] or {list(value)!r}"
                )
            # One flag for each value, which keeps a value that starts with `-` a value.
            words += [f"{flag}={word}" for word in values or [""]]
    return _main.parse(command, words)


def _values(value: Any) -> list[str]:
    if isinstance(value, Mapping):  # as in define={"A": [1, 2]}
        return [f"{key}={','.join(_values(item))}" for key, item in value.items()]
    return [_word(one) for one in value] if _is_list(value) else [_word(value)]


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | os.PathLike)


def _word(value: Any) -> str:
    """A shape is a sequence of lengths."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return "x".join(map(str, value)) if _is_list(value) else str(value)
