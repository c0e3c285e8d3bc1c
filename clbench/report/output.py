"""Files that are made from results. One appears whole or not at all, and never costs results."""

import itertools
import os
import re
import secrets
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from clbench.base.errors import InputError
from clbench.base.terminal import STANDARD_STREAM, print_bytes

PICTURES = (".png", ".svg", ".pdf")
_BINARY = (".parquet", ".png", ".pdf")
# How the files of clbench, pyvkfft-benchmark and gearshifft begin. An export can be made again.
_RESULTS = re.compile(rb'\A\W*\{[^\n]*?"clbench_format"|\ASQLite format 3|Time_FFT \[ms\]', re.I)

Output = str | os.PathLike[str]


def check_output(
    output: Output,
    suffixes: Sequence[str],
    sources: Iterable[object] = (),
    format: str | None = None,
) -> str:
    """Raises unless `output` can be written, and returns the suffix of its format.

    That is `format`, else the name's, and for standard output the first of `suffixes` that is text.
    """
    path = Path(output)
    if output == STANDARD_STREAM:
        suffixes = [suffix for suffix in suffixes if suffix not in _BINARY]
        format = format or suffixes[0]
    suffix = f".{format.removeprefix('.')}".lower() if format else path.suffix.lower()
    if suffix not in suffixes:
        endings = " or ".join(suffixes)
        fix = f"choose {endings.replace('.', '')}" if format else f"end its name in {endings}"
        raise InputError(f"cannot write {str(path)!r}: {fix}")
    if output == STANDARD_STREAM:
        return suffix
    try:
        if path.is_dir():
            raise InputError(f"{str(path)!r} is a folder: name a file")
        inputs = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
        if path.exists() and any(one.exists() and path.samefile(one) for one in inputs):
            raise InputError(f"{str(path)!r} is also an input: write to another file")
        if path.is_file():
            with path.open("rb") as stream:
                if _RESULTS.search(stream.read(2**16).replace(b"\0", b"")):  # also as UTF-16
                    raise InputError(f"{str(path)!r} holds results: write to another file")
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise _refusal(path, error) from None
    return suffix


def write(output: Output, content: bytes | str) -> None:
    content = content.encode(errors="replace") if isinstance(content, str) else content
    if output == STANDARD_STREAM:
        print_bytes(content)
        return
    path = Path(output).resolve()
    draft = path.with_name(f".clbench-{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _refusal(Path(output), error) from None


def write_beside(output: Output, ending: str, suffix: str, content: bytes) -> str:
    """Writes a file that the user did not name, and so replaces none. Returns its name."""
    for number in itertools.count(1):
        name = Path(output).stem + ending + f"-{number}" * (number > 1) + suffix
        path = Path(output).with_name(name)
        if not os.path.lexists(path):
            write(path, content)
        if path.is_file() and os.access(path, os.R_OK) and path.read_bytes() == content:
            break
    return name


def _refusal(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write {str(path)!r} ({error.strerror}): choose another place")
