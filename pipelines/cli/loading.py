"""The `loading` command. It reads two small tables and imports no orchestrator, so it answers at once."""

import sys
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from data_contracts.errors import InputError, quote_list
from data_contracts.ingest.equipment_ids import match_known
from models.top_oil.limits import OilLimits
from models.top_oil.rules import loading
from pipelines.cli.messages import log
from resources.home import Home

_SHOWN_ROWS = 12


def show(folder: Path, equipment_id: str, load_pu: float, hours: float, ambient_c: float) -> None:
    """Print what a held load would do: a short table on a terminal, every minute as CSV elsewhere."""
    home = Home(folder)
    state, settings = _state(home, equipment_id), home.settings()
    course = loading.hold(state, load_pu, hours, ambient_c)
    crossings = loading.crossings(state, course, load_pu, settings.limits_of("top_oil", OilLimits))
    age_days = (pd.Timestamp.now("UTC") - state["time"]) / pd.Timedelta(days=1)
    warnings = [
        *loading.insulation_cautions(home.lake.read("fleet/findings"), state["equipment_id"]),
        *loading.cautions(state, load_pu),
        *[f"The last reading is {age_days:,.0f} days old."] * (age_days > settings.staleness.monitor_days),
    ]
    tell = print if sys.stdout.isatty() else log
    tell(
        f"{state['equipment_id']} at {load_pu:g} p.u. for {hours:g} h in air of {ambient_c:g} °C, "
        f"from its last reading: {state['top_oil_c']:.1f} °C on {state['time']:%Y-%m-%d at %H:%M} UTC."
    )
    if sys.stdout.isatty():
        shown = course[(course.index % _step_minutes(len(course) - 1) == 0) | (course.index == course.index[-1])]
        headings = ["Minute", "Top oil, °C", "Hot spot, °C", "Life used, h"]
        print(shown.to_string(index=False, header=headings, float_format="{:,.1f}".format, col_space=13))
    else:
        course.round({"top_oil_c": 2, "hot_spot_c": 2}).to_csv(
            sys.stdout, index=False, float_format="%.6g", lineterminator="\n"
        )
    peaks = course.max()
    tell(
        f"The oil peaks at {peaks['top_oil_c']:.1f} °C and the hot spot at {peaks['hot_spot_c']:.1f} °C. "
        f"The paper ages by {peaks['life_used_h']:,.1f} h."
    )
    for each in crossings:
        when = (
            "not reached"
            if each.minute is None
            else f"passed after {each.minute} min"
            if each.minute
            else "passed at once"
        )
        tell(f"  {each.quantity} {each.limit:g} {each.unit} ({each.loading}): {when}")
    for warning in warnings:
        log(f"Warning: {warning}")


def _state(home: Home, equipment_id: str) -> loading.State:
    states = home.lake.read("top_oil/thermal_state")
    if states.empty:
        raise InputError(f"{home.root} has no top-oil readings yet. Run `gridhealth run`, or name a home with --home.")
    known = list(states["equipment_id"])
    name = equipment_id if equipment_id in known else match_known(pd.Series([equipment_id], dtype="str"), known)[0]
    if name not in known:
        alike = get_close_matches(equipment_id, known) or known
        raise InputError(f"{quote_list([equipment_id])} has no top-oil readings. These have: {quote_list(alike)}.")
    return states.iloc[known.index(name)].to_dict()


def _step_minutes(minutes: int) -> int:
    """A round step that gives a short table."""
    return next(step for step in (1, 5, 10, 15, 30, 60, 120, 360, 1440, 10_080) if minutes <= _SHOWN_ROWS * step)
