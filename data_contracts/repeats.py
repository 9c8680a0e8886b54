"""Equipment and time identify a reading: rows that share both are one."""

import pandas as pd

IDENTITY = ["equipment_id", "time"]


def merged(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each reading, by equipment and time. Later rows overrule; undated cases never merge."""
    is_shared = rows["time"].notna() & rows.duplicated(IDENTITY, keep=False)
    if is_shared.any():
        joined = rows[is_shared].groupby(IDENTITY, as_index=False).last()
        rows = pd.concat([rows[~is_shared], joined])
    return rows.sort_values(IDENTITY, kind="stable", ignore_index=True)
