"""Names that mean the same to Linux, macOS and Windows, on a disk or in a shell."""

import re
import shlex

_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
# What sh, cmd or PowerShell still acts on between double quotes. PowerShell also takes curly quotes for straight ones.
_ACTIVE_IN_QUOTES = re.compile(r'["$`!%\u201c-\u201e\x00-\x1f]|\\\\|\\$')


def is_windows_device(name: str) -> bool:
    """Whether Windows takes this file name for a device, as it does `aux` and `NUL.parquet`."""
    return bool(_DEVICE.fullmatch(name))


def shell_word(text: str) -> str:
    """Text as one word of a command to paste. cmd knows only double quotes, so those are used where they are safe."""
    quoted = shlex.quote(text)
    return quoted if quoted == text or _ACTIVE_IN_QUOTES.search(text) else f'"{text}"'
