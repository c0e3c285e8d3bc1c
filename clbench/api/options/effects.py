"""An option that would change nothing in a run is refused, since its user expects otherwise."""

from collections.abc import Callable, Sequence
from typing import Any

from clbench.api.options.option import Options, flag_of
from clbench.backends import registry
from clbench.backends.protocol import BUILTIN
from clbench.base.errors import InputError
from clbench.results.case import Case


def _has_automatic_batch(options: Any, case: Case) -> bool:
    if case.benchmark == "peak":
        return case.operation == "copy"
    return None in (options.batch or [None])


def _may_round(options: Any, case: Case) -> bool:
    if case.benchmark == "kernel":
        return bool(options.check or not options.files)
    is_copy = case.operation in ("transpose", "convert")
    return not (is_copy or case.benchmark in ("transfer", "peak"))


def _searches(options: Any, case: Case) -> bool:
    """Where no backend is named, the limit is also for those that another machine has."""
    if case.backend in ("fftw", "fftw-mpi"):
        return case.param(f"{case.backend}.effort") != "estimate"
    has_callbacks = case.backend == "cufft" and case.operation != "fft"
    tunes = bool(case.param("vkfft.tune"))
    return has_callbacks or tunes or registry.is_plugin(case.backend) or not options.backend


def _has(param: str) -> Callable[[Any, Case], object]:
    return lambda options, case: case.param(param)


# An option -> whether it bears on a case, and what it is for.
_USES: dict[str, tuple[Callable[[Any, Case], object], str]] = {
    "working_set": (_has_automatic_batch, "sets the size of an automatic batch, and none is"),
    "tolerance": (_may_round, "is for checked results that rounding may change, and none is"),
    "time_budget": (
        lambda options, case: not getattr(options, "sustain", 0) or case.param("end_to_end"),
        "is for a burst of samples, and --sustain times none",
    ),
    "layout": (
        lambda options, case: case.layout in options.layout,
        "is for complex arrays that can take it, and no case has one",
    ),
    "direction": (
        lambda options, case: case.direction in options.direction,
        "cannot turn r2c, which is forward, or c2r, which is inverse",
    ),
    "precision": (
        lambda options, case: case.benchmark != "peak" or case.operation == "fma",
        "is for --operation fma",
    ),
    "family": (lambda _, case: case.backend == "builtin", "is for builtin, which is not timed"),
    "no_tuned": (
        lambda _, case: case.backend in BUILTIN or registry.is_plugin(case.backend),
        "is for builtin, which is not timed",
    ),
    "threads": (
        lambda options, case: case.param("host.threads") or options.threads == (None,),
        "is for the libraries on the host, and none is timed",
    ),
    "option": (
        lambda options, case: any(key.startswith(f"{case.backend}.") for key, _ in options.option),
        "is for a library that does not run on this device",
    ),
    "plan_time_limit": (_searches, "is for libraries that search for a plan, and none does"),
    "convert": (_has("convert"), "is for a layout that an OpenCL library lacks, and none does"),
    "to": (_has("to"), "is for --operation convert"),
    "memory": (_has("memory"), "is for --operation upload and download"),
    "method": (_has("method"), "is for --operation region-upload and region-download"),
    "face": (_has("face"), "is for regions of a size with several axes"),
    "halo": (_has("face"), "is for regions of a size with several axes"),
    "overwrite": (lambda options, _: options.output, "is for the file that -o names"),
}


def bears_on(name: str, options: Options, case: Case) -> bool:
    return name not in _USES or bool(_USES[name][0](options, case))


def check_effects(options: Options, cases: Sequence[Case]) -> None:
    for name in options.given:
        if name in _USES and not any(bears_on(name, options, case) for case in cases):
            raise InputError(f"{flag_of(name)} would have no effect: it {_USES[name][1]}")
