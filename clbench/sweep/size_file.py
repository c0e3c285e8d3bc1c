"""`--sizes-from`: one shape a line, with `#` comments. A comma splits axes, as in gearshifft."""

import re
from collections.abc import Iterator
from pathlib import Path

from clbench.base.decoding import text_of_bytes
from clbench.base.errors import InputError
from clbench.base.units import format_bytes
from clbench.sweep.limits import MAX_SIZE_FILE_BYTES
from clbench.sweep.sizes import Shape, expand, shortened

# A spreadsheet saves columns with commas, semicolons or tabs, and pads short rows with them.
_BETWEEN_AXES = re.compile(r" ?[,;\t] ?")
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|N/A\b|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_AROUND_SIGNS = re.compile(r" ?([xX×*^+]|\.\.) ?")


def read_sizes(path: Path) -> list[Shape]:
    shapes = expand(_items(_text(path), str(path)))
    if not shapes:
        raise InputError(f"{str(path)!r} holds no size: write one shape a line, like 1080x1920")
    return shapes


def _text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_SIZE_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"cannot read {str(path)!r} ({error.strerror}): name a file with one shape a line"
        ) from None
    if len(data) > MAX_SIZE_FILE_BYTES:
        raise InputError(
            f"{str(path)!r} is larger than {format_bytes(MAX_SIZE_FILE_BYTES)}: "
            "name a file with one shape a line"
        )
    return text_of_bytes(data).replace("\0", "")  # of UTF-16 without a BOM


def _items(text: str, name: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        where = f"line {number} of {name!r}: "
        if error := _SPREADSHEET_ERROR.search(line):  # it would pass for a comment
            raise InputError(f"{where}{error[0]!r} is a spreadsheet's error: correct that cell")
        bare = re.sub(r"[^\S\t]+", " ", line.partition("#")[0].replace('"', ""))
        bare = bare.strip(" \t\ufeff\x1a").rstrip(" \t,;")
        word = _AROUND_SIGNS.sub(r"\1", _BETWEEN_AXES.sub("x", bare))
        if re.search(r"\d \d", word):
            raise InputError(
                f"{where}{shortened(bare)!r} is not one shape: write one a line, "
                "with x or a comma between its axes"
            )
        if word:
            yield word, where
