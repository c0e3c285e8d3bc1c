"""Tell a cold plan from a warm one: a driver that compiles something adds it to its cache."""

import os
from pathlib import Path

from clbench.opencl.drivers.caches import kernel_cache


class CacheWatch:
    """Watches the driver's kernel cache during each `with` block.

    `cold` is None for a driver whose cache is not known.
    """

    def __init__(self, platform: str) -> None:
        self._folder, disabled = kernel_cache(platform)
        self.cold = disabled if self._folder else None

    def __enter__(self) -> None:
        self._before = self._entries()

    def __exit__(self, *exception: object) -> None:
        if self._entries() - self._before:
            self.cold = True

    def _entries(self) -> set[tuple[str, int]]:
        return _stamps(*self._folder) if self._folder and not self.cold else set()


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
