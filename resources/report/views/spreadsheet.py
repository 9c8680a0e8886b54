"""`fleet.csv`, written for a spreadsheet. Programs read `fleet.health` instead."""

import pandas as pd

COLUMNS = [
    *("rank", "family", "equipment_id", "site", "status", "reason", "action", "last_seen", "age_days", "is_stale"),
    *("change", "previous_status", "data_origin", "campaign", "source_file", "source_row", "model_version"),
    *("description", "due", "risk", "criticality", "is_acknowledged", "section"),
]
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_FORMULA = r"\s*[=+\-@]|[\t\r\n]"
# Names that Excel would turn into another number or a date: 004417, a long serial, 1.10, 12E3, 3-4, MAR1.
_CONVERTED_BY_EXCEL = rf"(?:0\d+|\d{{12,}}|\d+(?:[-/.,:e]\d+)+|{_MONTH}[- ]?\d+|\d+[- ]?{_MONTH})$"


def as_csv(fleet: pd.DataFrame) -> bytes:
    """The list as bytes. An apostrophe keeps text as text, and the byte-order mark tells Excel that it is UTF-8."""
    table = fleet[COLUMNS].assign(
        last_seen=fleet["local_time"].dt.strftime("%Y-%m-%d %H:%M:%S"),
        age_days=fleet["age_days"].round(1),
        due=fleet["due"].dt.strftime("%Y-%m-%d"),
        risk=fleet["risk"].round(3),
    )
    for name in ("equipment_id", "site", "description", "reason", "action", "campaign", "source_file"):
        text = table[name].astype("str")
        table[name] = text.mask(text.str.match(f"{_FORMULA}|{_CONVERTED_BY_EXCEL}", case=False), "'" + text)
        # Where lists are separated by semicolons, Excel starts a cell after each one, quoted or not.
        table[name] = table[name].str.replace(r"(;[\s\"]*)([=@]|[+-](?![\d.]+%))", r"\1'\2", regex=True)
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")
