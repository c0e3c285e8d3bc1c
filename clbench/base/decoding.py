"""Users' text files."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")


def text_of_bytes(data: bytes) -> str:
    """As editors and spreadsheets save them: with a BOM, in UTF-8, or in Windows' code page."""
    import chardet  # slow to import

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return data.decode(found["encoding"] or "cp1252", errors="replace")
