"""The text of a file, as Windows, spreadsheets and instruments save it."""

from bs4.dammit import UnicodeDammit


def detect_encoding(content: bytes) -> str:
    """The encoding that the byte-order mark names, else UTF-8, else Windows-1252."""
    if not content:
        return "utf-8"
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).original_encoding or "utf-8"


def decode(content: bytes) -> str:
    """`content` as text, without a byte-order mark."""
    return content.decode(detect_encoding(content), "replace").removeprefix("\ufeff")
