"""Users' text files."""

import codecs
from pathlib import Path

from clbench.base.errors import InputError

_ENCODINGS = ("utf-8", "utf-16", "utf-32", "cp1252")


def read_text(path: Path, most_mib: int, fix: str, *, if_large: str = "") -> str:
    """A file of at most `most_mib`. A refusal ends in `fix`, and in `if_large` where it applies."""
    name, most_bytes = repr(str(path)), most_mib * 2**20
    try:
        with path.open("rb") as stream:
            data = stream.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {name} ({error.strerror}): {fix}") from None
    if len(data) > most_bytes:
        raise InputError(f"{name} is larger than {most_mib} MiB: {fix}{if_large}")
    return text_of_bytes(data)


def text_of_bytes(data: bytes) -> str:
    """As editors and spreadsheets save them: with a BOM, in UTF-8, or in Windows' code page."""
    import chardet  # slow to import

    data = data.removeprefix(codecs.BOM_UTF8)  # a pasted line may make the rest no UTF-8
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "cp1252", errors="replace")
