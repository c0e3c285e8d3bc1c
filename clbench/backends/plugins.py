"""Users' own backends. A plug-in is a module with a `plan` function and a few optional names."""

import contextlib
import ctypes
import importlib.machinery
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, get_args

from clbench.backends.protocol import Backend, Memory, Planned
from clbench.base.errors import InputError
from clbench.fft.model.kinds import FOURIER, TRIGONOMETRIC
from clbench.fft.model.problem import Problem
from clbench.opencl.arrays.layout import LAYOUTS

_GROUP = "clbench.backends"


@cache
def entry_points() -> dict[str, importlib.metadata.EntryPoint]:
    return {e.name.casefold(): e for e in importlib.metadata.entry_points(group=_GROUP)}


def origin(name: str, file: str | None = None) -> str:
    return f"backend file {Path(file).name!r}" if file else f"plug-in {name!r}"


def from_entry_point(name: str) -> Backend:
    entry = entry_points()[name]
    return _adapt(name, origin(name), entry.load, entry.dist.version if entry.dist else "")


def identify(word: str) -> tuple[str, str]:
    """The name of the backend in a file, which is the file's stem, and the file's full path."""
    path = Path(word).expanduser()
    if not path.is_file():
        raise InputError(f"backend file {word!r} does not exist: correct the path")
    return path.stem.casefold(), str(path.absolute())


def from_file(file: str) -> Backend:
    name, path = identify(file)
    return _adapt(name, origin(name, file), partial(_import, name, path), "")


def _import(name: str, path: str) -> ModuleType:
    # The loader is named because the suffix may be in any letter case.
    loader = importlib.machinery.SourceFileLoader(f"_clbench_plugin_{name}", path)
    spec = importlib.util.spec_from_file_location(loader.name, path, loader=loader)
    assert spec is not None
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(Path(path).parent))  # like a script, it may import its neighbours
    # Not from cached bytecode, which misses an edit of the same size within the same second.
    exec(loader.source_to_code(loader.get_data(path), path), vars(module))
    return module


@contextlib.contextmanager
def _prints_to_stderr() -> Iterator[None]:
    """Standard output is for results, and a library may greet from C as it loads."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)


def _adapt(name: str, origin: str, load: Callable[[], object], version: str) -> Backend:
    try:
        with _prints_to_stderr():
            module = load()
    except (Exception, SystemExit) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{origin} cannot be imported ({type(error).__name__}: {cause}): correct it"
        ) from error

    plan = getattr(module, "plan", None)
    if not callable(plan):
        raise InputError(f"{origin} has no function plan(problem, source, target): add one")
    memory: Any = getattr(module, "memory", "opencl")
    if memory not in get_args(Memory):
        raise InputError(f"{origin} has memory = {memory!r}: choose from opencl, cuda, host")

    def declared(what: str, default: Sequence[str], allowed: Sequence[str]) -> tuple[str, ...]:
        given = getattr(module, what, default)
        if not isinstance(given, list | tuple) or any(one not in allowed for one in given):
            raise InputError(f"{origin} has {what} = {given!r}: list some of {', '.join(allowed)}")
        return tuple(given)

    version = str(getattr(module, "version", version))
    return Backend(
        name,
        partial(_plan, plan),
        memory,
        declared("layouts", LAYOUTS[:1], LAYOUTS if memory == "opencl" else LAYOUTS[:1]),
        declared("supported_transforms", FOURIER, FOURIER + TRIGONOMETRIC),
        versions=lambda: {name: version} if version else {},
        is_plugin=True,
    )


def _plan(plan: Callable[..., Any], problem: Problem, src: Any, dst: Any) -> Planned:
    made = plan(problem, src, dst)
    execute = getattr(made, "execute", made)
    if not callable(execute):
        raise TypeError(f"plan() must return a function or an object with execute(), not {made!r}")
    optional = ("details", "notes", "destroys_input", "kernels", "release")
    planned = Planned(execute, **{k: getattr(made, k) for k in optional if hasattr(made, k)})
    if isinstance(planned.notes, str):
        planned.notes = [planned.notes]
    return planned
