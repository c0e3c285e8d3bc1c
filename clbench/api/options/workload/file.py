"""The workload file. A job's keys are read by the options of its command."""

import re
from collections.abc import Callable, Collection
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, TypeVar

from clbench.api.options import values
from clbench.api.options.fft import ContestOptions, FftOptions
from clbench.api.options.option import flag_of
from clbench.api.options.pipelines import ConvolveOptions, SpectrumOptions
from clbench.api.options.workload.tables import Table, read_table
from clbench.base.errors import InputError
from clbench.fft.model.kinds import REAL_DIRECTIONS
from clbench.results.case import Case
from clbench.results.workload import JobSpec, TracedCalls, TracedProgram, WorkloadSpec
from clbench.sweep.request import cases_of
from clbench.sweep.sizes import parse_sizes

T = TypeVar("T", TracedCalls, TracedProgram)

_COMMANDS: dict[str, type[ContestOptions]] = {
    kind.command: kind for kind in (FftOptions, ConvolveOptions, SpectrumOptions)
}
_OWN_KEYS = ("name", "benchmark", "calls", "rate", "traced")
_MANY_SIZES = ("sizes_from", "only", "suite")
_FUNCTION = re.compile(r"(numpy|scipy|torch|cupy|clbench)\.fft\.[a-z]+2?")
_MOST_JOBS = 1000


def read_workload(path: Path, shared: Collection[str]) -> WorkloadSpec:
    """`shared` are the options that hold for all the jobs, and so belong on the command line."""
    top = read_table(path)
    tables = top.tables("job")
    if not tables:
        raise InputError(
            f"{str(path)!r} has no job: start each with a line [[job]], and then sizes = 1024"
        )
    top.check_keys(("period_s", "job", "program"), "the top of the file")
    if len(tables) > _MOST_JOBS:
        raise InputError(f"{str(path)!r} has over {_MOST_JOBS:,} jobs: keep the costliest")
    jobs = tuple(_job(table, shared) for table in tables)
    period = top.get("period_s", _period, 1.0 if any(job.rate for job in jobs) else None)
    programs = [_filled(TracedProgram, table, "[program]") for table in top.tables("program")]
    if len(programs) > 1:
        raise top.mistake(
            "program", "a workload has one [program]: keep each trace in its own file"
        )
    return WorkloadSpec(jobs, period, next(iter(programs), None))


def _job(table: Table, shared: Collection[str]) -> JobSpec:
    kind = _COMMANDS[table.get("benchmark", values.choice(_COMMANDS), "fft")]
    known = [name for name in kind.declared() if name not in (*shared, *_MANY_SIZES, "distributed")]
    for key in table.values:
        if key in shared:
            raise table.mistake(key, f"{key} is for all jobs: give {flag_of(key)} to the command")
        if key == "period_s":
            raise table.mistake(key, "period_s is for all jobs: move it above the first [[job]]")
        owners = [name for name, other in _COMMANDS.items() if key in other.declared()]
        if owners and key not in kind.declared():
            raise table.mistake(
                key, f'{kind.command} has no {key}: remove it, or set benchmark = "{owners[0]}"'
            )
    table.check_keys([*known, *_OWN_KEYS], f"a job of {kind.command}")
    if "sizes" not in table.values:
        raise table.mistake("", 'this job has no size: add one, like sizes = "1080x1920"')
    if {"calls", "rate"} <= table.values.keys():
        raise table.mistake("rate", "a job has either calls or a rate: remove one")
    rate = table.get("rate", _amount, 0.0)
    case = _case(kind, table, {"batch": "auto" if rate else 1})
    if not (rate or case.batch):
        raise table.mistake("batch", "calls need a fixed batch: give a number, or a rate")
    name = table.get("name", values.text, "") or f"{kind.command} {case.shape_text}"
    traced = [_filled(TracedCalls, one, "traced") for one in table.tables("traced")]
    if traced and not _FUNCTION.fullmatch(traced[0].function):
        raise table.mistake("traced.function", 'name a function, like "scipy.fft.rfft"')
    return JobSpec(name, case, table.get("calls", _amount, 1.0), rate, next(iter(traced), None))


def _case(kind: type[ContestOptions], table: Table, defaults: dict[str, Any]) -> Case:
    given = {key: value for key, value in table.values.items() if key not in _OWN_KEYS}
    for key, value in given.items():
        with table.blaming(key):
            given[key] = _one_value(kind, key, value)
    options = kind.from_keywords(defaults | given)
    try:
        (case,) = cases_of(*options.problems(options.shapes()), backend="")
    except InputError as error:
        flag = re.match(r"(?:argument )?--(\w+)", str(error))
        raise table.mistake(flag[1] if flag else "", _in_keys(error)) from None
    for key in given.keys() & {"direction", "layout"}:
        if getattr(case, key) not in getattr(options, key):
            fixed = key == "direction" and case.transform in REAL_DIRECTIONS
            why = f"{case.transform} is always {case.direction}" if fixed else "its arrays are real"
            raise table.mistake(key, f"{key} would have no effect, as {why}: remove it")
    return case


def _one_value(kind: type[ContestOptions], key: str, value: Any) -> Any:
    if kind.declared()[key].read is None:
        value = _switch(value)
    elif isinstance(value, bool | dict):
        raise InputError("give a number or text")
    try:
        read = getattr(kind.from_keywords({key: value}), key)
    except InputError as error:
        raise InputError(_in_keys(error).removeprefix(f"{key}: ")) from None
    is_shape = key in ("sizes", "filter")
    several = parse_sizes(*read) if is_shape else read
    if key != "axes" and isinstance(several, list | tuple) and len(several) > 1:
        fix = 'write a shape like "1080x1920", or ' * is_shape
        raise InputError(f"a job takes one value: {fix}give each its own [[job]]")
    return value


def _in_keys(error: InputError) -> str:
    """An option's message, without the words of the command line."""
    return re.sub(r"^argument |(?<!\w)--(?=[a-z])| \(see `clbench .*", "", str(error))


def _switch(value: object) -> bool:
    word = {"yes": "on", "no": "off", "1": "on", "0": "off"}.get(str(value).lower(), value)
    try:
        return values.choice(("on", "off"))(word) == "on"
    except InputError:
        raise InputError("give true or false") from None


def _amount(value: Any) -> float:
    if isinstance(value, bool) or (number := values.positive(value)) > 1e18:
        raise InputError("give a number above 0, and up to 1e18")
    return number


def _period(value: Any) -> float:
    return values.seconds(_amount(value) if isinstance(value, bool) else value)


def _lines(value: object) -> tuple[str, ...]:
    return tuple(map(values.text, values.listed(value)))


_CHECKS: dict[object, Callable[[Any], object]] = {
    str: values.text,
    bool: _switch,
    int: values.whole(0, 2**62),
    float: lambda value: _amount(value) if value else 0.0,
    tuple[str, ...]: _lines,
}


def _filled(kind: type[T], table: Table, what: str) -> T:
    """A table that `trace` wrote, which may have been edited since."""
    table.check_keys([field.name for field in fields(kind)], what)
    found: dict[str, Any] = {}
    for field in fields(kind):
        found[field.name] = table.get(field.name, _CHECKS[field.type], field.default)
        if found[field.name] is MISSING:
            raise table.mistake("", f"{what} lacks its {field.name}: trace the program again")
    return kind(**found)
