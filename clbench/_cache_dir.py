"""Where clbench keeps what it can make again: FFTW wisdom, tuned plans and locks."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    """The user's cache folder, or `CLBENCH_CACHE_DIR`. It may not exist yet."""
    return Path(os.environ.get("CLBENCH_CACHE_DIR") or platformdirs.user_cache_dir("clbench"))
