"""How often inspections bore out what we had said."""

import pandas as pd

from resources.report import formatting
from resources.report.views import tables
from resources.report.views.tables import Table


def tally(inspections: pd.DataFrame) -> Table | None:
    """A row for each family with an inspection in `fleet.inspections`; nothing if there is none."""
    rows = []
    for family, found in inspections.groupby("family") if len(inspections) else ():
        right, is_normal = found["is_status_right"], found["status"] == "normal"
        counts = (_count(each) for each in (right[~is_normal], right[is_normal], found["is_fault_right"]))
        rows.append((formatting.family(str(family)), len(found), *counts, (~found["is_on_record"]).sum() or None))
    headings = ["Flagged, and had a defect", "Normal, and was sound", "Fault named rightly", "Judged afterwards"]
    return tables.from_rows(["Family", "Inspections", *headings], rows)


def _count(is_right: pd.Series) -> str:
    return f"{is_right.sum()} of {is_right.count()}" if is_right.count() else ""
