"""The keywords of the command that wrote a result file. None of them names a file to load."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clbench.api.commands.advise import AdviseOptions
from clbench.api.commands.rerun.options import RerunOptions
from clbench.api.options.fft import BackendOptions
from clbench.api.options.kernel import KernelOptions
from clbench.api.options.shared import RunOptions, SizeOptions
from clbench.backends import registry
from clbench.base.errors import InputError
from clbench.benchmarks.kernel.spec import LOCAL
from clbench.results.case import Case
from clbench.results.file import ResultFile

_NOT_REPEATED = {
    *("files", "check", "sizes_from"),  # these name what would be loaded
    *("device", "mpi", "mpi_split", "verbose", "commit", "label"),
    *("output", "overwrite", "resume", "plot", "dry_run"),
}


def keywords_of(
    kind: type[RunOptions], old: ResultFile, rerun: RerunOptions, notes: list[str]
) -> dict[str, Any]:
    """What cannot be repeated is added to `notes`."""
    header, cases = old.run.options, [record.case for record in old.records]
    # Early releases did not say which options were given, and recorded sizes only then.
    given, keywords = header.get("given", ["sizes"]), {}
    for name in kind.declared():
        if name in header and name not in _NOT_REPEATED:
            value, usual = header[name], getattr(kind, name)
            if name in given or value != (list(usual) if isinstance(usual, tuple) else usual):
                keywords[name] = value
    if any(record.round >= header.get("rounds", 1) for record in old.records):
        keywords["rounds"] = 1 + max(record.round for record in old.records)
    if issubclass(kind, SizeOptions) and not tells_cases(kind, old):
        keywords.pop("suite", None)
        keywords["sizes"] = list(dict.fromkeys(case.shape for case in cases)) or None
    if issubclass(kind, BackendOptions):
        keywords |= _backends(rerun, keywords, cases, notes)
    if kind is KernelOptions:
        keywords |= _kernel(rerun, old, cases)
    if not rerun.uses_mpi and any(case.operation == "mpi" for case in cases):
        notes.append("the transfers between ranks are left out: add --mpi, under mpiexec")
        others = [name for name in keywords.get("operation", ()) if name != "mpi"]
        keywords["operation"] = others or keywords.get("operation")
    return keywords | rerun.own()


def tells_cases(kind: type[RunOptions], old: ResultFile) -> bool:
    """Whether the recorded options give the same cases again."""
    header = old.run.options
    named = {Path(word).stem.casefold() for word in header.get("backend", ())}
    was_widened = named and any(record.case.backend not in named for record in old.records)
    if was_widened or kind is AdviseOptions:  # which picks its sizes and batch for each device
        return False
    if "given" in header:
        return "sizes_from" not in header["given"]
    return "sizes" in header or "suite" in header or not issubclass(kind, SizeOptions)


def _backends(
    rerun: RerunOptions, keywords: dict[str, Any], cases: Sequence[Case], notes: list[str]
) -> dict[str, Any]:
    """They are always named, since the default would load every installed plug-in."""
    ours = [name for name in keywords.get("backend", ()) if not registry.is_plugin(name)]
    before = list(dict.fromkeys([*ours, *(case.backend for case in cases)]))
    names = list(rerun.backend)
    for name in () if rerun.backend else before:
        if registry.is_plugin(name):
            notes.append(f"the plug-in {name} is left out: name it, and the others, in --backend")
        elif hint := registry.get(name).missing():
            notes.append(f"{name} is left out: {hint}")
        else:
            names.append(name)
    if not names:
        why = "; ".join(notes) or "it holds no case: name some in --backend"
        raise InputError(f"no backend of {str(rerun.file)!r} can run: {why}")
    now = [backend.name for backend in registry.resolve(names)[0]]
    if rerun.backend and set(now) != set(before):
        notes.append(f"backends: {', '.join(before)} -> {', '.join(now)}")
    kept = [pair for pair in keywords.get("option", ()) if pair[0].partition(".")[0] in now]
    return {"backend": names, "option": kept or None}


def _kernel(rerun: RerunOptions, old: ResultFile, cases: Sequence[Case]) -> dict[str, Any]:
    header = old.run.options
    arguments = header.get("arg", ())
    had_files = "files" in header["given"] if "given" in header else header.get("files") != []
    if not (had_files or rerun.files):
        return {}  # it ran clbench's own example
    needed = {
        "its .cl files": not rerun.files,
        "--check": not rerun.check
        and ("check" in header or any(record.error is not None for record in old.records)),
        "each --arg": not rerun.arg
        and (not arguments or any(".npy" in one.lower() for one in arguments)),
    }
    if missing := [what for what, lacks in needed.items() if lacks]:
        raise InputError(
            f"{str(rerun.file)!r} timed your own kernel, and a rerun loads only what you name: "
            f"give {' and '.join(missing)} again"
        )
    defines = [pair for case in cases for pair in case.params if pair[0] != LOCAL]
    defines += map(tuple, header.get("define", ()))
    return {"define": list(dict.fromkeys(defines)) or None}
