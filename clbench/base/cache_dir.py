"""Where clbench keeps what it can make again: FFTW wisdom, tuned plans and locks."""

import os
import tempfile
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """The user's cache folder, or `CLBENCH_CACHE_DIR`. It may not exist yet."""
    return Path(os.environ.get("CLBENCH_CACHE_DIR") or platformdirs.user_cache_dir("clbench"))


def is_writable(folder: Path) -> bool:
    """Makes the folder and a file in it, since permissions say little for root or over NFS."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            return True
    except OSError:
        return False
