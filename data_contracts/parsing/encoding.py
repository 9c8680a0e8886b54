"""The text of a file, as Windows, spreadsheets and instruments save it."""

from bs4.dammit import UnicodeDammit


def encoding_of(content: bytes) -> str:
    """What the byte-order mark says, else UTF-8, else Windows-1252."""
    if not content:
        return "utf-8"
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).original_encoding or "utf-8"


def decoded(content: bytes) -> str:
    """`content` as text, without a byte-order mark."""
    return content.decode(encoding_of(content), "replace").removeprefix("\ufeff")
