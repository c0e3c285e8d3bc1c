"""A sweep from a result file. Its options tell what was asked for, and its records what ran.

Neither is enough alone: a run may have been cut short or resumed with more cases, and the options
hold no path, such as that of `--sizes-from`.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from clbench.api.commands.advise import AdviseOptions
from clbench.api.commands.rerun.differences import differences
from clbench.api.commands.rerun.keywords import keywords_of, tells_cases
from clbench.api.commands.rerun.options import RerunOptions
from clbench.api.commands.run import BENCHMARKS, prepare
from clbench.api.options.shared import SizeOptions
from clbench.backends import registry
from clbench.base.errors import InputError
from clbench.base.terminal import say
from clbench.opencl.devices.info import DeviceInfo
from clbench.results import file
from clbench.results.case import Case
from clbench.results.file import ResultFile
from clbench.results.frame.row import is_variant
from clbench.results.workload import WorkloadSpec
from clbench.sweep import devices
from clbench.sweep.request import SweepRequest
from clbench.sweep.sweep import Sweep

if TYPE_CHECKING:
    from clbench.mpi.coordinator import Coordinator

_KINDS: dict[str, Any] = {**BENCHMARKS, "advise": AdviseOptions}


def prepare_again(rerun: RerunOptions, pool: "Coordinator | None") -> Sweep:
    """As `prepare`. It also says what will differ from the run in the file."""
    old, name = file.read(rerun.file), str(rerun.file)
    if rerun.output and rerun.output.exists() and rerun.output.samefile(rerun.file):
        raise InputError(f"{name!r} is also the output: give -o another file")
    if rerun.files and old.run.options.get("command") != "kernel":
        raise InputError(f"name one result file, not also {str(rerun.files[0])!r}: OUT follows -o")
    header = old.run.options
    if not (kind := _KINDS.get(str(header.get("command")))):
        raise InputError(f"{name!r} does not say which command wrote it: run that command again")
    notes: list[str] = []
    try:
        listed, keywords = tells_cases(kind, old), keywords_of(kind, old, rerun, notes)
        workload = old.run.workload and WorkloadSpec.from_json(old.run.workload)
    except InputError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"the first line of {name!r} is damaged ({error}): restore it") from None
    options = kind.from_keywords(keywords)
    if workload:  # in place of its file, which the options would read at first use
        vars(options)["workload"] = workload
    cases = dict.fromkeys(r.case for r in old.records if pool or r.case.operation != "mpi")
    named = bool(rerun.backend or header.get("backend"))
    request = _with_cases(options.request(), options, list(cases), listed, named)
    if isinstance(options, SizeOptions) and not listed:  # so the new header says that too
        options = replace(options, sizes=(), given=(*options.given, "sizes_from"))
    if not (rerun.device or os.environ.get("CLBENCH_DEVICE")):
        # The ranks' devices cannot be seen from here, so they get the selector that the user gave.
        asked = header.get("device", ()) if "device" in header.get("given", header) else ()
        chosen = asked if pool else _like_devices(old, request)
        options = replace(options, device=tuple(chosen))
    sweep = prepare(options, pool, request)
    notes = [*differences(old, sweep), *notes]
    heading = "What differs from" if notes else "Nothing that is recorded differs from"
    say("\n  ".join([f"{heading} {name}{':' if notes else '.'}", *notes]))
    return sweep


def _with_cases(
    request: SweepRequest, options: Any, old: Sequence[Case], listed: bool, named: bool
) -> SweepRequest:
    """A backend that is new to the sweep gets each problem of the file."""
    names = list(request.versions) or list(getattr(options, "backend", ()))
    kept = [c for c in old if (c.backend in names if names else c.benchmark == options.command)]
    new = [name for name in names if name not in {case.backend for case in old}]

    def problem(case: Case) -> Case:
        return replace(
            case, backend="", params=tuple(p for p in case.params if not is_variant(p[0]))
        )

    def can_run(name: str, info: DeviceInfo) -> bool:
        if named or not request.versions or name in request.host_backends:
            return True
        return registry.runs_on(registry.get(name), info)

    def cases(info: DeviceInfo) -> Iterator[Case]:
        asked = list(request.cases(info)) if listed else []
        covered = set(map(problem, asked))
        rest = [one for one in dict.fromkeys(map(problem, old)) if one not in covered]
        added = [replace(one, backend=name) for one in rest for name in new]
        return (case for case in (*asked, *kept, *added) if can_run(case.backend, info))

    return replace(request, cases=cases)


def _like_devices(old: ResultFile, request: SweepRequest) -> list[str]:
    """Selectors for the file's devices, or else for one of each kind. None means the default."""
    used = {r.device for r in old.records if r.case.backend not in request.host_backends}
    here, found = devices.available(), list[str]()
    for label, device in old.run.devices.items():
        same = [info for info in here if info.name == device.get("name")]
        for fact in ("platform", "index"):
            same = [info for info in same if getattr(info, fact) == device.get(fact)] or same
        kinds = {"gpu", "cpu"} & {device.get("kind")} & {info.kind for info in here}
        if label in used or not used:
            found += [str(same[0].index)] if same else kinds
    return list(dict.fromkeys(found))
