"""The outlook as it was known at each origin: the ambient temperature and the load of the 24 hours after it."""

import numba
import numpy as np
import pandas as pd

from models.top_oil.features import resample
from models.top_oil.features.resample import HOUR_US

QUANTITIES = ("ambient_c", "load_pu")
_HOURS = 25
_MAX_STEP_US = 6 * HOUR_US
# Values are known this far beyond their first and last time, since an origin need not lie on the hour.
_REACH_US = HOUR_US // 2


class Outlooks:
    """The rows of `outlook.csv`, by the unit or the site for which they hold. The default holds none."""

    def __init__(self, outlook: pd.DataFrame | None = None, equipment: pd.DataFrame | None = None) -> None:
        self._rows: dict[tuple[str, str], np.ndarray] = {}
        self._sites: dict[str, str] = {}
        if outlook is None or equipment is None or outlook.empty:
            return
        self._sites = equipment["site"].dropna().astype("str").str.casefold().to_dict()
        sites = outlook["site"].where(outlook["equipment_id"].isna()).str.casefold()
        for kind, names in (("site", sites), ("unit", outlook["equipment_id"])):
            self._rows |= {(kind, name): rows for name, rows in outlook.groupby(names).indices.items()}
        self._time_us, self._issued_us = (outlook[name].array.as_unit("us").asi8 for name in ("time", "issued"))
        self._values = {name: resample.measured(outlook, name) for name in QUANTITIES}

    def at(self, origins: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each quantity that one unit has an outlook for, 0 to 24 hours after these rows of it; NaN where unknown.

        For each time, the newest value issued by the origin counts; among equally new ones, the unit's own before its
        site's, and the later row. Times up to six hours apart are joined by straight lines.
        """
        name, found = origins["equipment_id"].iloc[0], {}
        keys = [key for key in (("site", self._sites.get(name, "")), ("unit", name)) if key in self._rows]
        for quantity in QUANTITIES if keys else ():
            rows = np.concatenate([self._rows[key] for key in keys])
            if len(rows := rows[~np.isnan(self._values[quantity][rows])]):
                rows = rows[np.lexsort((self._issued_us[rows], self._time_us[rows]))]
                columns = self._time_us[rows], self._issued_us[rows], self._values[quantity][rows]
                found[quantity] = _as_known(*columns, resample.microseconds(origins).copy())
        return found


@numba.njit(cache=True)
def _as_known(time_us: np.ndarray, issued_us: np.ndarray, values: np.ndarray, origins_us: np.ndarray) -> np.ndarray:
    """The values for each origin and hour, from rows in order of time and issue."""
    found = np.full((len(origins_us), _HOURS), np.nan, np.float32)
    for origin, origin_us in enumerate(origins_us):
        before = -1
        for row in range(np.searchsorted(time_us, origin_us - _MAX_STEP_US), len(time_us)):
            if time_us[row] > origin_us + _HOURS * HOUR_US + _MAX_STEP_US:
                break
            is_overruled = (
                row + 1 < len(time_us) and time_us[row + 1] == time_us[row] and issued_us[row + 1] <= origin_us
            )
            if issued_us[row] > origin_us or is_overruled:
                continue
            if before < 0 or time_us[row] - time_us[before] > _MAX_STEP_US:
                before = row
            start_us, end_us = time_us[before] - origin_us, time_us[row] - origin_us
            first = -(-(start_us - _REACH_US * (before == row)) // HOUR_US)
            for hour in range(max(first, 0), min((end_us + _REACH_US) // HOUR_US + 1, _HOURS)):
                share = min(max((hour * HOUR_US - start_us) / max(end_us - start_us, 1), 0), 1)
                found[origin, hour] = values[before] + share * (values[row] - values[before])
            before = row
    return found
