"""Users' text files."""


def text_of_bytes(data: bytes) -> str:
    """As editors and spreadsheets save them: with a BOM, in UTF-8, or in Windows' code page."""
    from bs4 import UnicodeDammit  # slow to import

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
