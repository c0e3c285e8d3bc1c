"""`clbench tune`."""

from __future__ import annotations

import argparse
import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from clbench._cache_dir import cache_dir, is_writable
from clbench._errors import InputError
from clbench._units import format_seconds
from clbench.cli import _fft_cases, _measuring, _options
from clbench.cli._signals import interruptible
from clbench.cli._terminal import printable, say
from clbench.results._record import FAILURES
from clbench.sweep._job import DEFAULT_TIMEOUT_S

if TYPE_CHECKING:
    import pandas as pd

    from clbench.tuning._tuner import Tuned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_sizes(parser.add_argument_group("the sizes"))
    _fft_cases.add_case_options(parser)
    _measuring.add_sampling(parser)
    group = parser.add_argument_group("the search")
    _measuring.add_device(group)
    for flag, default, what in (("--budget", 20, "case"), ("--timeout", DEFAULT_TIMEOUT_S, "plan")):
        text = f"for one {what}; default: %(default)g"
        _options.add_value(group, flag, _options.seconds, default=default, metavar="S", help=text)


def _results(args: argparse.Namespace, tell: Callable[[str], None]) -> Iterator[Tuned]:
    cases = _fft_cases.cases(args, _options.shapes(args))
    _check_cache()

    from clbench.backends._builtin import BACKEND
    from clbench.sweep._crew import LocalCrew
    from clbench.sweep._lane import Lane, Terms
    from clbench.sweep._targets import Request
    from clbench.tuning._tuner import tune_case

    terms = Terms(_measuring.settings(args, tuned=False), args.timeout)
    for target in LocalCrew().find_targets(Request(_measuring.selector(args))):
        tell(f"Tuning on {target.label}, for up to {args.budget:g} s a case")
        with contextlib.closing(Lane(target, terms, tell)) as lane:
            for case in cases.on([BACKEND]):
                yield tune_case(lane, case, args.budget)


def _check_cache() -> None:
    folder = cache_dir() / "tuned"
    if not is_writable(folder):
        raise InputError(f"cannot write to {folder}: set CLBENCH_CACHE_DIR to another folder")


def _text(result: Tuned) -> str:
    found = result.outcome
    if found is None:
        return f"{result.status}: {result.message}"
    if not found.tried:
        why = "was tried: raise --budget" if found.out_of_time else "exists on this device"
        return f"{format_seconds(found.default_s)}; no other plan {why}"
    tried = f"{found.tried} tried" + (f", {found.rejected} rejected" if found.rejected else "")
    if found.winner is None:
        return f"{format_seconds(found.default_s)}; the default plan stays ({tried})"
    return (
        f"{format_seconds(found.default_s)} -> {format_seconds(found.best_s)}, "
        f"{found.default_s / found.best_s:.2f}x with {result.changes} ({tried})"
    )


def run(args: argparse.Namespace) -> int:
    from clbench.cli._progress import case_text

    statuses = set()
    with interruptible():
        for result in _results(args, say):
            statuses.add(result.status)
            print(printable(f"{case_text(result.case)}: {_text(result)}"), flush=True)
    return 0 if "ok" in statuses and not statuses & FAILURES else 1


def tune(sizes: Any = None, *, progress: bool = True, **options: Any) -> pd.DataFrame:
    """Search for faster plans of the built-in FFT, and keep the winners for later plans.

    The keywords are the options of `clbench tune`. Each row has the case's columns, `device`,
    `status`, `message`, `default_s`, `time_s`, `tuned`, `changes` and `tried`.
    """
    import pandas as pd

    from clbench.cli._python import parse_call, with_case_columns

    args = parse_call("tune", [], {"sizes": sizes, **options})
    rows = []
    for result in _results(args, say if progress else lambda text: None):
        row = {name: value for name, value in vars(result).items() if name != "outcome"}
        found = result.outcome
        row |= {
            "default_s": found and found.default_s,
            "time_s": found and found.best_s,
            "tuned": bool(found and found.winner),
            "tried": found.tried if found else 0,
        }
        rows.append(with_case_columns(row))
    return pd.DataFrame(rows)
