"""How large a user's files may be. Each limit lies well above real use, and is checked before the work is done."""

from dataclasses import dataclass

from data_contracts.errors import Refusal


@dataclass(frozen=True)
class Limit:
    """The most there may be of something, and what to do about more."""

    most: int
    what: str
    remedy: str = "Split it into several files."

    def check(self, amount: float, shown_as: str) -> None:
        """Refuse an amount past the limit."""
        if amount > self.most:
            raise Refusal(f"{shown_as} is past the limit of {self.most:,} {self.what}. {self.remedy}")


FILE = Limit(2_000_000_000, "bytes for a file")
UNPACKED = Limit(2_000_000_000, "bytes, unpacked")
PACKING = Limit(200, "bytes unpacked for each packed byte", "If it is sound, add it as plain CSV.")
PACKING_FROM_BYTES = 50_000_000
LINE = Limit(1_000_000, "characters in a line", "Export it again as a table.")
COLUMNS = Limit(5_000, "columns", "Export only the columns that are needed.")
ROWS = Limit(50_000_000, "rows")
CELLS = Limit(300_000_000, "cells")
SHEET_CELLS = Limit(20_000_000, "cells in a sheet", "Delete stray cells far from the table, or save it as CSV.")
DOCUMENT = Limit(1_000_000, "bytes", "Use `{equipment_id}` in tags, or a sample sheet, to shorten it.")
NESTING = Limit(20, "levels of nesting", "Write it as in the manual.")
VALUES = Limit(200_000, "values, with its aliases written out", "Write it as in the manual.")


def check_unpacked(unpacked: int, packed: int, shown_as: str) -> None:
    """Refuse a packed file that grows too large, or too much."""
    UNPACKED.check(unpacked, shown_as)
    if unpacked > PACKING_FROM_BYTES:
        PACKING.check(unpacked / packed, shown_as)
