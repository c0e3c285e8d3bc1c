"""Users' text files."""


def text_of_bytes(data: bytes) -> str:
    """As editors and spreadsheets save them: with a BOM, in UTF-8, or in Windows' code page."""
    from bs4 import UnicodeDammit  # slow to import

    if not data.strip(b"\xef\xbb\xbf\xff\xfe"):  # it warns of a file that is empty but for a BOM
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
