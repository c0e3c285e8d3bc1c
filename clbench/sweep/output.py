"""The result file while it is written: its first line, its lock, and each entry whole on disk."""

import contextlib
import itertools
import json
import os
import platform
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import metadata
from io import FileIO
from pathlib import Path
from typing import Any

from clbench._version import __version__
from clbench.base.errors import ClbenchError, InputError
from clbench.base.terminal import command_line
from clbench.results import file
from clbench.results.record import Run
from clbench.sweep.devices import RunDevice
from clbench.sweep.locks import try_lock
from clbench.sweep.request import SweepOptions, SweepRequest

_OTHER_FORMATS = {
    **dict.fromkeys((".csv", ".parquet", ".md"), "export"),
    **dict.fromkeys((".png", ".svg", ".pdf"), "plot"),
    ".html": "report",
}
_DEFAULT_FOLDER = Path("results")
_LIBRARIES = ("numpy", "pyopencl", "scipy")
# These say where a run goes and what it prints, not what it measures.
_UNRECORDED = ("commit", "dry_run", "label", "output", "overwrite", "plot", "resume")
_ARITHMETIC = ("arg", "bytes", "flops", "global_size")  # a kernel's options, where `/` divides
_BLOCK = 2**16


class StoppedError(ClbenchError):
    """A sweep cannot go on, but can be resumed."""


class WriteError(StoppedError):
    """The file took no more. All that was written before is readable."""


class Output:
    """Opening changes nothing in a file that exists: only `start` and `mend` do."""

    def __init__(self, options: SweepOptions) -> None:
        path = options.output
        self.path, self._stream = _open_named(path) if path else _open_new(options.command)
        if not try_lock(self._stream.fileno()):
            self._stream.close()
            raise InputError(
                f"another run is writing to {str(self.path)!r}: wait for it, or choose another -o"
            )
        if self._size() and not (options.resume or options.overwrite):
            self._stream.close()
            raise InputError(
                f"{str(self.path)!r} exists: add --resume to go on with it, or --overwrite to "
                "replace it, or choose another -o"
            )

    def has_run(self) -> bool:
        """False if the file is empty, or a crash cut it off in its first line."""
        self._stream.seek(0)
        start = self._stream.read(_BLOCK * 256)
        ours = file.MAGIC.startswith(start[: len(file.MAGIC)])
        return bool(start) and not (ours and b"\n" not in start and file.is_torn(start))

    def start(self, run: file.Entry) -> None:
        self._stream.truncate(0)
        try:
            self.append(run)
        except WriteError as error:
            raise InputError(f"{error}: choose another -o") from None

    def mend(self) -> None:
        """Drop a last line that a crash cut short, or end one that only lacks its newline."""
        size = start = self._size()
        tail = b""
        while start and b"\n" not in tail.rstrip():
            start = max(0, start - _BLOCK)
            self._stream.seek(start)
            tail = self._stream.read(size - start)
        last = tail.rstrip().rfind(b"\n") + 1
        if file.is_torn(tail[last:]):
            self._stream.truncate(start + last)
        elif not tail.endswith(b"\n"):
            self._write(b"\n")

    def append(self, entry: file.Entry) -> None:
        self._write(file.encode(entry))

    def close(self) -> None:
        self._stream.close()

    def _size(self) -> int:
        return self._stream.seek(0, os.SEEK_END)

    def _write(self, data: bytes) -> None:
        before = self._size()
        try:
            while data:
                data = data[self._stream.write(data) :]
            os.fsync(self._stream.fileno())  # a bad driver can take the whole machine down
        except OSError as error:
            with contextlib.suppress(OSError):
                self._stream.truncate(before)
            raise WriteError(f"cannot write to {str(self.path)!r} ({error.strerror})") from None


def _open_named(path: Path) -> tuple[Path, FileIO]:
    if command := _OTHER_FORMATS.get(path.suffix.lower()):
        results = str(path.with_suffix(".jsonl"))
        raise InputError(
            f"-o {str(path)!r} names the result file, which is JSON Lines: end it in .jsonl, "
            f"then run `{command_line(['clbench', command, results, '-o', str(path)])}`"
        )
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"-o {str(path)!r} is not a plain file: name one, like run.jsonl")
        if path.parent == _DEFAULT_FOLDER:
            _DEFAULT_FOLDER.mkdir(exist_ok=True)
        return path, FileIO(path, "a+")
    except OSError as error:
        raise InputError(
            f"cannot write to {str(path)!r} ({error.strerror}): "
            "give -o a file in a folder that exists and that you may write to"
        ) from None


def _open_new(command: str) -> tuple[Path, FileIO]:
    folder, stem = _DEFAULT_FOLDER, f"{command}-{time.strftime('%Y%m%d-%H%M%S')}"
    try:
        folder.mkdir(exist_ok=True)
        for attempt in itertools.count(1):
            path = folder / (f"{stem}-{attempt}.jsonl" if attempt > 1 else f"{stem}.jsonl")
            with contextlib.suppress(FileExistsError):
                stream = FileIO(path, "x+")
                break
    except OSError as error:
        raise InputError(
            f"cannot write to the folder 'results' ({error.strerror}): name a file with -o"
        ) from None
    return path, stream


def new_run(request: SweepRequest, options: SweepOptions, devices: Sequence[RunDevice]) -> Run:
    versions = {"clbench": __version__, "python": platform.python_version()}
    versions |= {name: metadata.version(name) for name in _LIBRARIES}
    settings = dict(vars(request.settings))
    recorded = {
        "command": options.command,
        **{k: v for k, v in vars(options).items() if v and k not in _UNRECORDED},
        "given": options.given,
        "mpi_split": options.mpi_split,
        "settings": _shareable(settings | settings.pop("extra")),
    }
    return Run(
        date=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=request.settings.seed,
        devices={device.label: device.description() for device in devices},
        versions=versions
        | {name: v for one in request.versions.values() for name, v in one.items()},
        options=_shareable(recorded),
        label=options.label,
        commit=options.commit.strip() if "commit" in options.given else _checked_out(),
        workload=json.loads(json.dumps(asdict(request.workload))) if request.workload else None,
    )


def _checked_out() -> str:
    """The commit of the git checkout that the current folder is in, if there is one."""
    command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        return subprocess.run(command, capture_output=True, timeout=10).stdout.decode().strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _shareable(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values as a file would give them back, without any that could hold a path."""
    kept = {}
    for name, value in values.items():
        try:
            text = json.dumps(value, ensure_ascii=False)
        except TypeError:
            continue
        divides = name in _ARITHMETIC and ".npy" not in text.lower()
        if divides or ("/" not in text and "\\" not in text):
            kept[name] = json.loads(text)
    return kept
