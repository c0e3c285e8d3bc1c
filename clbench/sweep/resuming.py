"""What a backend's times depend on besides the case and the device: its code, above all.

Each record keeps these, so that rounds under different conditions never become one case.
"""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import clbench
from clbench.base.cache_dir import cache_dir
from clbench.opencl.devices.templates import kernel_dir
from clbench.sweep.job import Job

TUNED = "tuned plans"
_CODE = (".py", ".cl", ".h", ".cu", ".so", ".dll", ".dylib", ".pyd")
_IMPORT = re.compile(rb"^\s*(?:from|import)\s.*", re.MULTILINE)


def conditions_of(backend: str, job: Job) -> dict[str, str]:
    found = {f"version of {name}": one for name, one in job.versions.get(backend, {}).items()}
    if backend in job.code:
        found["code"] = _digest(_with_neighbours(job.code[backend]))
    elif backend == "builtin":
        package = Path(clbench.__file__).parent
        folders = package / "fft", package / "ops", kernel_dir()
        found["code"] = _digest(file for folder in folders for file in _code_in(folder))
        if job.settings.tuned:
            found[TUNED] = _digest(sorted((cache_dir() / "tuned").glob("*.json")))
    return found


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _code_in(path: Path) -> list[Path]:
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() in _CODE and file.is_file()]


def _with_neighbours(path: Path) -> list[Path]:
    """A file or a package, and the code beside it that it imports or names, and so on."""
    files = _code_in(path)
    neighbours = sorted(path.parent.iterdir()) if path.is_file() else []
    for file in files:  # the list grows as it is walked
        text = file.read_bytes()
        imported = set(re.findall(rb"\w+", b" ".join(_IMPORT.findall(text))))
        for other in neighbours:
            name = other.name.encode(errors="replace")
            is_module = other.suffix == ".py" or other.is_dir()
            if name.removesuffix(b".py") in imported if is_module else name in text:
                files += [one for one in _code_in(other) if one not in files]
    return files
