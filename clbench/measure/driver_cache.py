"""Tell a cold plan from a warm one: a driver that compiles something adds it to its cache."""

import os
import sys
from pathlib import Path

from clbench.opencl.drivers.caches import pocl_cache_dir


class CacheWatch:
    """Watches the driver's kernel cache during each `with` block.

    `cold` is None for a driver whose cache is not known.
    """

    def __init__(self, platform: str) -> None:
        self._folder, disabled = _cache_of(platform)
        self.cold = disabled if self._folder else None

    def __enter__(self) -> None:
        self._before = self._entries()

    def __exit__(self, *exception: object) -> None:
        if self._entries() - self._before:
            self.cold = True

    def _entries(self) -> set[tuple[str, int]]:
        return _stamps(*self._folder) if self._folder and not self.cold else set()


def _cache_of(platform: str) -> tuple[tuple[Path, int] | None, bool]:
    """The folder, how deep its entries' parent folders lie, and whether it is switched off."""
    variable = os.environ.get
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (this one never raises)
    if platform == "Portable Computing Language" and sys.platform != "win32":
        return (pocl_cache_dir(), 1), variable("POCL_KERNEL_CACHE") == "0"
    if platform == "NVIDIA CUDA":
        base = Path(variable("APPDATA", ""), "NVIDIA") if sys.platform == "win32" else home / ".nv"
        folder = Path(variable("CUDA_CACHE_PATH") or base / "ComputeCache")
        return (folder, 2), variable("CUDA_CACHE_DISABLE") == "1"
    return None, False


def _stamps(folder: Path, depth: int) -> set[tuple[str, int]]:
    """A folder's time changes when it gains an entry, so the entries need not be listed."""
    try:
        with os.scandir(folder) as entries:
            # Both drivers sort entries into folders named after a digit or two of their hash.
            found = [entry for entry in entries if len(entry.name) <= 2]
            if depth == 1:
                return {(entry.path, entry.stat().st_mtime_ns) for entry in found}
    except OSError:
        return set()
    return {stamp for entry in found for stamp in _stamps(Path(entry.path), depth - 1)}
