"""Users' text files."""

import codecs

_ENCODINGS = ("utf-8", "utf-16", "utf-32", "cp1252")


def text_of_bytes(data: bytes) -> str:
    """As editors and spreadsheets save them: with a BOM, in UTF-8, or in Windows' code page."""
    import chardet  # slow to import

    data = data.removeprefix(codecs.BOM_UTF8)  # a pasted line may make the rest no UTF-8
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "cp1252", errors="replace")
