"""The FFT backends by name: ours, those of installed plug-ins, and those in users' files."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module

from clbench.backends import plugins as plugins_module
from clbench.backends.protocol import Backend
from clbench.base.errors import InputError
from clbench.base.isolated import failure_of
from clbench.measure.host import is_host
from clbench.opencl.devices.info import DeviceInfo

# In the order of tables. Each module has a `BACKEND`.
_OURS = {
    "builtin": "clbench.backends.builtin",
    "vkfft": "clbench.backends.vkfft",
    "cufft": "clbench.backends.cufft",
    "clfft": "clbench.backends.clfft",
    "fftw": "clbench.backends.fftw",
    "mkl": "clbench.backends.mkl",
    "ducc": "clbench.backends.ducc",
    "scipy": "clbench.backends.scipy",
}
# Plug-ins could have these names before we did, so they keep them.
_REPLACEABLE = ("clfft", "mkl", "ducc")


def names() -> list[str]:
    """Every backend that can be named, installed or not."""
    return list(dict.fromkeys([*_OURS, *plugins_module.entry_points()]))


def get(name: str, plugins: Mapping[str, str] | None = None) -> Backend:
    """`plugins` maps names to files, as `resolve` returns it."""
    return _load(name, (plugins or {}).get(name))


@cache
def _load(name: str, file: str | None) -> Backend:
    if file is not None:
        return plugins_module.from_file(file)
    if not is_plugin(name):
        backend: Backend = import_module(_OURS[name]).BACKEND
        return backend
    if name in plugins_module.entry_points():
        return plugins_module.from_entry_point(name)
    raise InputError(
        f"unknown backend {name!r}: choose from {', '.join(names())}, or name a .py file"
    )


def is_plugin(name: str) -> bool:
    return name not in _OURS or (name in _REPLACEABLE and name in plugins_module.entry_points())


def _get_safely(name: str, plugins: Mapping[str, str]) -> Backend:
    """`get` outside a worker, where a plug-in that crashes on import would end the run."""
    file = plugins.get(name)
    if (file or (is_plugin(name) and name in names())) and (cause := _crash_of(name, file)):
        if file:  # it may be corrected while this process lives
            _crash_of.cache_clear()
        raise InputError(
            f"{plugins_module.origin(name, file)} cannot be imported ({cause}): correct it"
        )
    return _load(name, file)


@cache
def _crash_of(name: str, file: str | None) -> str:
    return failure_of(_try_import, name, file)


def _try_import(name: str, file: str | None) -> None:
    with contextlib.suppress(InputError):  # the real import raises it again, with its traceback
        _load(name, file)


def resolve(words: Iterable[str]) -> tuple[list[Backend], dict[str, str]]:
    """The backends that a person named, and the files among them for `Settings.plugins`."""
    chosen: dict[str, Backend] = {}
    files: dict[str, str] = {}
    words = [word.strip() for word in words]
    for word in words:
        if word.casefold().endswith(".py"):
            name, file = plugins_module.identify(word)
            free = (
                name in _REPLACEABLE
                and not is_plugin(name)
                and name not in map(str.casefold, words)
            )
            if (name in names() and not free) or files.setdefault(name, file) != file:
                raise InputError(f"there is a backend named {name!r} already: rename {word!r}")
        else:
            name = word.casefold()
        backend = _get_safely(name, files)
        if hint := backend.missing():
            raise InputError(f"backend {name!r} is not available: {hint}")
        chosen[name] = backend
    return list(chosen.values()), files


def runs_on(backend: Backend, info: DeviceInfo) -> bool:
    if backend.memory == "host":
        return info.kind == "cpu"
    if backend.memory == "cuda":
        return info.kind == "gpu" and "nvidia" in info.vendor.casefold()
    return not is_host(info)


def missing() -> dict[str, str]:
    """Why each backend that is not available is not, and what to install."""
    return {name: hint for name in names() if (hint := _hint(name))}


def _hint(name: str) -> str:
    try:
        return _get_safely(name, {}).missing()
    except InputError as broken:  # one broken plug-in must not stop runs that do not name it
        return str(broken)


def available(info: DeviceInfo) -> list[Backend]:
    """The installed backends that run on a device: the default for `--backend`."""
    return [get(name) for name in names() if not _hint(name) and runs_on(get(name), info)]


def options() -> dict[str, Sequence[str]]:
    """The values of each `backend.name` that `--option` knows."""
    ours = [get(name) for name in _OURS if not is_plugin(name)]
    return {f"{b.name}.{name}": values for b in ours for name, values in b.options.items()}


def versions(backends: Iterable[Backend]) -> dict[str, str]:
    return {name: v for backend in backends for name, v in backend.versions().items()}
