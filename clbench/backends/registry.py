"""The FFT backends by name: ours, those of installed plug-ins, and those in users' files."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module

from clbench.backends.everyday.builtin import functions_of
from clbench.backends.everyday.drop_in import drop_in_of
from clbench.backends.everyday.switches import DROP_IN
from clbench.backends.plugins import entry_points, from_entry_point, from_file, identify, origin
from clbench.backends.protocol import Backend
from clbench.base.errors import InputError
from clbench.base.isolated import failure_of
from clbench.measure.host import is_host
from clbench.opencl.devices.info import DeviceInfo
from clbench.opencl.drivers.nvidia import runs_cuda
from clbench.results.case import Case

# In the order of tables. Each has a `BACKEND`, which is named after it.
_MODULES = (
    *("own.builtin", "own.builtin_cuda", "vkfft", "cufft", "clfft", "fftw", "mkl", "ducc", "scipy"),
    *("everyday.numpy", "everyday.torch", "everyday.cupy"),
    "cluster.fftw_mpi",
)
_OURS = {module.rpartition(".")[2].replace("_", "-"): module for module in _MODULES}
_crash_of = cache(failure_of)


def names() -> list[str]:
    """Every backend that can be named, installed or not."""
    return list(dict.fromkeys([*_OURS, *entry_points()]))


def get(name: str, plugins: Mapping[str, str] | None = None) -> Backend:
    """`plugins` maps names to files, as `resolve` returns it."""
    return _load(name, (plugins or {}).get(name))


@cache
def _load(name: str, file: str | None) -> Backend:
    if file is not None:
        return from_file(file)
    if name in _OURS:
        backend: Backend = import_module(f"clbench.backends.{_OURS[name]}").BACKEND
        return backend
    if name in entry_points():
        return from_entry_point(name)
    raise InputError(
        f"unknown backend {name!r}: choose from {', '.join(names())}, or name a .py file"
    )


def is_plugin(name: str) -> bool:
    return name not in _OURS


def _get_safely(name: str, plugins: Mapping[str, str]) -> Backend:
    """`get` outside a worker, where a plug-in that crashes on import would end the run."""
    if name in _OURS and name in entry_points():
        raise InputError(f"there is a backend named {name!r} already: rename the installed plug-in")
    file = plugins.get(name)
    if (file or name in entry_points()) and (cause := _crash_of(_try_import, name, file)):
        if file:  # it may be corrected while this process lives
            _crash_of.cache_clear()
        raise InputError(f"{origin(name, file)} cannot be imported ({cause}): correct it")
    return _load(name, file)


def _try_import(name: str, file: str | None) -> None:
    with contextlib.suppress(InputError):  # the real import raises it again, with its traceback
        _load(name, file)


def resolve(words: Iterable[str]) -> tuple[list[Backend], dict[str, str]]:
    """The backends that a person named, and the files among them for `Settings.plugins`."""
    chosen: dict[str, Backend] = {}
    files: dict[str, str] = {}
    for word in map(str.strip, words):
        if word.casefold().endswith(".py"):
            name, file = identify(word)
            if name in names() or files.setdefault(name, file) != file:
                raise InputError(f"there is a backend named {name!r} already: rename {word!r}")
        else:
            name = word.casefold()
        backend = _get_safely(name, files)
        if hint := backend.missing():
            raise InputError(f"backend {name!r} is not available: {hint}")
        chosen[name] = backend
    return list(chosen.values()), files


def on_device(backend: Backend, info: DeviceInfo) -> Backend:
    """The backend as it is on that device."""
    card = backend.on_cuda
    return card if card and runs_on(card, info) else backend


def for_case(case: Case, info: DeviceInfo, plugins: Mapping[str, str]) -> Backend:
    backend = on_device(get(case.backend, plugins), info)
    if (call := case.param(f"{case.backend}.call")) == DROP_IN:
        return drop_in_of(backend, info.index)
    return functions_of(backend) if call == "function" else backend


def runs_on(backend: Backend, info: DeviceInfo) -> bool:
    if (backend.computes_in or backend.memory) == "host":
        return info.kind == "cpu"
    if backend.memory == "cuda":
        return info.kind == "gpu" and runs_cuda(info.vendor)
    return not is_host(info)


def missing() -> dict[str, str]:
    """Why each backend that is not available is not, and what to install."""
    hints = {}
    for name in names():
        try:
            hints[name] = _get_safely(name, {}).missing()
        except InputError as broken:  # one broken plug-in must not stop runs that do not name it
            hints[name] = str(broken)
    return {name: hint for name, hint in hints.items() if hint}


def available(info: DeviceInfo) -> list[Backend]:
    """The installed backends that run on a device."""
    absent = missing()
    installed = (on_device(get(name), info) for name in names() if name not in absent)
    return [backend for backend in installed if runs_on(backend, info) and not backend.missing()]


def options() -> dict[str, Sequence[str]]:
    """The values of each `backend.name` that `--option` knows."""
    return {
        f"{b.name}.{name}": values for b in map(get, _OURS) for name, values in b.options.items()
    }


def versions(backends: Iterable[Backend]) -> dict[str, str]:
    return {name: v for backend in backends for name, v in backend.versions().items()}
