"""Files that are made from results. One appears whole or not at all, and never costs an input."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from clbench._errors import InputError

PICTURES = (".png", ".svg", ".pdf")

Output = str | os.PathLike[str]


def check_output(output: Output, suffixes: Sequence[str], sources: Iterable[object] = ()) -> str:
    """Raises unless `output` can be written, and returns its suffix."""
    path = Path(output)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {str(path)!r}: end its name in {' or '.join(suffixes)}")
    try:
        if path.is_dir():
            raise InputError(f"{str(path)!r} is a folder: name a file")
        inputs = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        if path.exists() and any(one.exists() and path.samefile(one) for one in inputs):
            raise InputError(f"{str(path)!r} is also an input: write to another file")
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise _refusal(path, error) from None
    return path.suffix.lower()


def write(output: Output, content: bytes) -> None:
    path = Path(output).resolve()
    draft = path.with_name(f".clbench-{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _refusal(Path(output), error) from None


def _refusal(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {str(path)!r} ({error.strerror}): choose another place")
