"""Locks that the system drops when their process dies, so that none is ever stale."""

import errno
import hashlib
import os
import sys
import tempfile
from pathlib import Path

# Windows locks stop readers too, so the locked byte lies past the end of any real file.
_FAR_OFFSET = 2**46


def try_lock(descriptor: int) -> bool:
    """False if another process holds the file. One that cannot be locked at all counts as free."""
    try:
        if sys.platform == "win32":
            import msvcrt

            position = os.lseek(descriptor, 0, os.SEEK_CUR)
            os.lseek(descriptor, _FAR_OFFSET, os.SEEK_SET)
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            finally:
                os.lseek(descriptor, position, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True


class DeviceLock:
    """Tells runs on one machine, of any user, that they are timing the same hardware."""

    def __init__(self, hardware: str) -> None:
        folder = Path(os.environ.get("CLBENCH_CACHE_DIR") or tempfile.gettempdir())
        self._path = folder / f"clbench-{hashlib.sha256(hardware.encode()).hexdigest()[:12]}.lock"
        self._descriptor: int | None = None

    def acquire(self) -> bool:
        """False while another run has it."""
        try:
            if self._descriptor is None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                # Linux refuses O_CREAT on another user's file in a shared folder.
                create = 0 if self._path.exists() else os.O_CREAT
                flags = os.O_RDONLY | create | getattr(os, "O_NOFOLLOW", 0)
                self._descriptor = os.open(self._path, flags, 0o644)
        except OSError:  # the lock only serves a warning
            return True
        return try_lock(self._descriptor)

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
