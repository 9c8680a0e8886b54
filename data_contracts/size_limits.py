"""How large a user's files may be. Each limit lies well above real use, and is checked before the work is done."""

from dataclasses import dataclass

from data_contracts.errors import InputError


@dataclass(frozen=True)
class SizeLimit:
    """The largest allowed amount of something, its name, and what to do about a larger one."""

    maximum: int
    what: str
    remedy: str = "Split it into several files."

    def check(self, amount: float, shown_as: str) -> None:
        """Raise `InputError` for an amount past the limit."""
        if amount > self.maximum:
            raise InputError(f"{shown_as} is past the limit of {self.maximum:,} {self.what}. {self.remedy}")


FILE = SizeLimit(2_000_000_000, "bytes for a file")
UNPACKED = SizeLimit(2_000_000_000, "bytes, unpacked")
PACKING = SizeLimit(200, "bytes unpacked for each packed byte", "If it is sound, add it as plain CSV.")
PACKING_FROM_BYTES = 50_000_000
LINE = SizeLimit(1_000_000, "characters in a line", "Export it again as a table.")
COLUMNS = SizeLimit(5_000, "columns", "Export only the columns that are needed.")
ROWS = SizeLimit(50_000_000, "rows")
CELLS = SizeLimit(300_000_000, "cells")
SHEET_CELLS = SizeLimit(20_000_000, "cells in a sheet", "Delete stray cells far from the table, or save it as CSV.")
DOCUMENT = SizeLimit(1_000_000, "bytes", "Use `{equipment_id}` in tags, or a sample sheet, to shorten it.")
NESTING = SizeLimit(20, "levels of nesting", "Write it as in the manual.")
VALUES = SizeLimit(200_000, "values, with its aliases written out", "Write it as in the manual.")


def check_unpacked(unpacked: int, packed: int, shown_as: str) -> None:
    """Raise `InputError` if a compressed file unpacks to too many bytes, or by too high a ratio."""
    UNPACKED.check(unpacked, shown_as)
    if unpacked > PACKING_FROM_BYTES:
        PACKING.check(unpacked / packed, shown_as)
