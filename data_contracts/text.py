"""The text of a file, as Windows, spreadsheets and instruments save it."""

from bs4.dammit import UnicodeDammit


def decoded(content: bytes) -> str:
    """`content` as its byte-order mark says, else as UTF-8, else as Windows-1252."""
    return (_reading(content).unicode_markup or "") if content else ""


def _reading(content: bytes) -> UnicodeDammit:
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
