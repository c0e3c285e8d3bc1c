"""Where drivers and pyopencl cache kernels. A read-only or damaged cache must not stop a run."""

import atexit
import logging
import os
import shutil
import sys
import tempfile
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import platformdirs
import pyopencl as cl

from clbench.base.cache_dir import is_writable
from clbench.opencl.drivers import nvidia, quirks

_log = logging.getLogger("clbench")


def _home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111 (this one never raises)


def pocl_cache_dir() -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or _home() / ".cache"
    return Path(os.environ.get("POCL_CACHE_DIR") or Path(base, "pocl", "kcache"))


def kernel_cache(platform: str) -> tuple[tuple[Path, int] | None, bool]:
    """A driver's folder and how deep its entries' parents lie, if known, and whether it is off."""
    variable = os.environ.get
    if platform == quirks.POCL and sys.platform != "win32":
        return (pocl_cache_dir(), 1), variable("POCL_KERNEL_CACHE") == "0"
    if platform == nvidia.PLATFORM_NAME:
        windows = sys.platform == "win32"
        base = Path(variable("APPDATA", ""), "NVIDIA") if windows else _home() / ".nv"
        folder = Path(variable("CUDA_CACHE_PATH") or base / "ComputeCache")
        return (folder, 2), variable("CUDA_CACHE_DISABLE") == "1"
    return None, False


@cache
def prepare_caches() -> None:
    """Call it before any driver starts. Workers inherit the outcome through the environment."""
    # pyopencl looks this up with no default when its cache of binaries fails.
    os.environ.setdefault("PYOPENCL_CACHE_FAILURE_FATAL", "")
    unwritable = []
    if sys.platform != "win32" and not is_writable(pocl_cache_dir()):
        unwritable.append(pocl_cache_dir())
        os.environ["POCL_CACHE_DIR"] = _temporary_folder()  # with none, PoCL offers no device
    if not cl._PYOPENCL_NO_CACHE:
        folders = (platformdirs.user_cache_path(name, name) for name in ("pyopencl", "pytools"))
        if refused := [folder for folder in folders if not is_writable(folder)]:
            unwritable += refused
            _disable_pyopencl_caches()
        else:
            _guard_invoker_cache()
    if unwritable:
        _log.warning(
            "warning: cannot write to %s, so each run compiles its kernels again: "
            "set XDG_CACHE_HOME to a folder that can be written",
            ", ".join(map(str, unwritable)),
        )


def _temporary_folder() -> str:
    folder, owner = tempfile.mkdtemp(prefix="clbench-pocl-"), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # a forked child runs this too
            shutil.rmtree(folder, ignore_errors=True)

    return folder


def _disable_pyopencl_caches() -> None:
    os.environ["PYOPENCL_NO_CACHE"] = "1"
    cl._PYOPENCL_NO_CACHE = True  # it read the variable when it was imported


def _guard_invoker_cache() -> None:
    try:
        with warnings.catch_warnings(action="ignore"):  # pytools warns of pyopencl 2024's defaults
            invoker: Any = import_module("pyopencl.invoker")  # this opens the database
    except Exception as error:  # noqa: BLE001 - SQLite's errors, and the file system's
        _give_up_invoker_cache(error)
    else:
        invoker.invoker_cache = _GuardedCache(invoker.invoker_cache)


def _give_up_invoker_cache(error: Exception) -> None:
    _disable_pyopencl_caches()
    _log.warning(
        "warning: pytools' cache cannot be used (%s), so pyopencl runs without caches: delete %s",
        error,
        platformdirs.user_cache_dir("pytools", "pytools"),
    )


class _GuardedCache:
    """The pytools database in which pyopencl looks up every new kernel. A fault is a miss."""

    def __init__(self, database: Any) -> None:
        self._database = database

    def __getitem__(self, key: object) -> object:
        try:
            return self._database[key]
        except KeyError:
            raise
        except Exception as error:
            _give_up_invoker_cache(error)
            raise KeyError(key) from error

    def store_if_not_present(self, key: object, value: object) -> None:
        try:
            self._database.store_if_not_present(key, value)
        except Exception as error:  # noqa: BLE001 - a cache is never worth a failure
            _give_up_invoker_cache(error)
