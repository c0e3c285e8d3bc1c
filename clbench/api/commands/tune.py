"""`clbench.tune`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Unpack

from clbench.api.commands.run import with_case_columns
from clbench.api.options.fft import SuiteOptions, TransformOptions
from clbench.api.options.pipelines import FilterOptions
from clbench.api.options.shared import CASES, RUN
from clbench.api.options.values import choice, seconds
from clbench.base.cache_dir import cache_dir, is_writable
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.sweep.request import Choices, cases_of, each_param
from clbench.sweep.sizes import Shape

if TYPE_CHECKING:
    import pandas as pd

    from clbench.api.options.keywords import Sizes, TuneKeywords
    from clbench.tuning.tuner import Tuned


class TuneOptions(TransformOptions, FilterOptions, SuiteOptions):
    command = "tune"

    backend: str = CASES.value(
        choice(("builtin", "builtin-cuda")),
        "builtin",
        "builtin|builtin-cuda",
        "the runtime to tune for",
    )
    budget: float = RUN.value(seconds, 20.0, "S", "for one case")
    timeout: float = RUN.value(seconds, 300.0, "S", "for one plan")

    def problems(self, shapes: Sequence[Shape]) -> list[Choices]:
        """Convolutions if `filter` or `mode` was given, and else transforms."""
        convolves = "filter" in self.given or "mode" in self.given
        for name in ("transform", "direction", "placement", "axes") if convolves else ("real",):
            if name in self.given:
                which = "a transform, so leave out" if convolves else "a convolution, so add"
                raise InputError(f"--{name} is for {which} --filter or --mode")
        return (FilterOptions if convolves else TransformOptions).problems(self, shapes)


def tune(
    sizes: Sizes = None, *, progress: bool = True, **options: Unpack[TuneKeywords]
) -> pd.DataFrame:
    """Search for faster plans of built-in transforms or convolutions, and keep the winners.

    The keywords are the options of `clbench tune`. Each row has the case's columns, `device`,
    `status`, `message`, `default_s`, `time_s`, `tuned`, `changes` and `tried`.
    """
    import pandas as pd

    checked = TuneOptions.from_keywords({"sizes": sizes, **options})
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
    families = each_param("family", options.family or [None])
    problems = options.problems(options.shapes())
    cases = list(dict.fromkeys(cases_of(*problems, families, backend=options.backend)))
    if not is_writable(folder := cache_dir() / "tuned"):
        raise InputError(f"cannot write to {folder}: set CLBENCH_CACHE_DIR to another folder")

    from clbench.api.options.effects import check_effects
    from clbench.backends import registry
    from clbench.sweep.devices import DeviceRequest, local_devices
    from clbench.sweep.supervisor import Supervisor, WorkerConfig
    from clbench.tuning.tuner import tune_case

    registry.resolve([options.backend])
    check_effects(options, cases)
    config = WorkerConfig(options.settings(tuned=False), options.timeout)
    for device in local_devices(DeviceRequest(options.selector)):
        tell(f"Tuning on {device.label}, for up to {options.budget:g} s a case")
        with contextlib.closing(Supervisor(device, config, tell)) as supervisor:
            for case in cases:
                yield tune_case(supervisor, case, options.budget)
