"""Equipment and time identify a reading: rows that share both are one."""

import pandas as pd

IDENTITY = ["equipment_id", "time"]


def merged(rows: pd.DataFrame, identity: tuple[str, ...] = ()) -> pd.DataFrame:
    """One row for each reading, by equipment and time. Later rows overrule; undated cases never merge."""
    keys = [*IDENTITY, *(name for name in identity if name in rows)]
    is_shared = rows["time"].notna() & rows.duplicated(keys, keep=False)
    if is_shared.any():
        joined = rows[is_shared].groupby(keys, as_index=False, dropna=False).last()
        rows = pd.concat([rows[~is_shared], joined])
    return rows.sort_values(IDENTITY, kind="stable", ignore_index=True)
