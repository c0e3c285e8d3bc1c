"""`clbench.tune`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from clbench.api.commands.measuring import with_case_columns
from clbench.api.options.fft import SuiteOptions, TransformOptions
from clbench.api.options.flags import read_call
from clbench.api.options.keywords import Sizes, TuneKeywords
from clbench.api.options.shared import RUN, DeviceOptions
from clbench.api.options.values import seconds
from clbench.base.cache_dir import cache_dir, is_writable
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.sweep.job import DEFAULT_TIMEOUT_S

if TYPE_CHECKING:
    import pandas as pd

    from clbench.tuning.tuner import Tuned


@dataclass(frozen=True, kw_only=True)
class TuneOptions(DeviceOptions, TransformOptions, SuiteOptions):
    command = "tune"

    budget: float = RUN.value(seconds, 20.0, "S", "for one case; default: {default}")
    timeout: float = RUN.value(seconds, DEFAULT_TIMEOUT_S, "S", "for one plan; default: {default}")


def tune(
    sizes: Sizes = None, *, progress: bool = True, **options: Unpack[TuneKeywords]
) -> pd.DataFrame:
    """Search for faster plans of the built-in FFT, and keep the winners for later plans.

    The keywords are the options of `clbench tune`. Each row has the case's columns, `device`,
    `status`, `message`, `default_s`, `time_s`, `tuned`, `changes` and `tried`.
    """
    import pandas as pd

    checked = read_call(TuneOptions, (), {"sizes": sizes, **options})
    rows = []
    for result in tune_cases(checked, say if progress else lambda text: None):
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


def tune_cases(options: TuneOptions, tell: Callable[[str], None]) -> Iterator[Tuned]:
    """Each case's result, as its search ends."""
    cases = options.cases(options.shapes())
    _check_cache()

    from clbench.api.options.effects import check_effects
    from clbench.backends.builtin import BACKEND
    from clbench.sweep.devices import Request
    from clbench.sweep.pool import LocalPool
    from clbench.sweep.supervisor import Supervisor, WorkerConfig
    from clbench.tuning.tuner import tune_case

    check_effects(options, list(cases.on([BACKEND])))
    config = WorkerConfig(options.settings(tuned=False), options.timeout)
    for target in LocalPool().find_targets(Request(options.selector)):
        tell(f"Tuning on {target.label}, for up to {options.budget:g} s a case")
        with contextlib.closing(Supervisor(target, config, tell)) as supervisor:
            for case in cases.on([BACKEND]):
                yield tune_case(supervisor, case, options.budget)


def _check_cache() -> None:
    folder = cache_dir() / "tuned"
    if not is_writable(folder):
        raise InputError(f"cannot write to {folder}: set CLBENCH_CACHE_DIR to another folder")
