"""A family of a few lines, whose assets look back, look at baselines and sisters, score and sum up."""

import copy
from collections import Counter

import numpy as np
import pandas as pd

from assets import ingestion
from assets.factory.context import Context
from assets.factory.decorators import Family
from assets.factory.discovery import FAMILIES
from data_contracts.families.top_oil import SCHEMA
from models.assessment.evaluator import evaluate
from models.assessment.rules import Grade, Kind, Rule
from models.assessment.status import Limits, Status
from resources.home import Home
from resources.run_settings import RunSettings

START = pd.Timestamp("2026-01-01", tz="UTC")


def hourly(unit, days, oil=50.0, every_h=6):
    """Readings of one unit on these days after `START`."""
    hours = np.array([24 * day + hour for day in days for hour in range(0, 24, every_h)])
    return pd.DataFrame(
        {"equipment_id": unit, "time": START + pd.to_timedelta(hours, "h"), "top_oil_c": oil + hours % 7}
    )


def as_bushing(rows):
    return rows.rename(columns={"top_oil_c": "h2_ppm"}).assign(tan_delta_pct=0.3 + rows["time"].dt.hour / 500)


def features_of(readings, equipment, events):
    rows = readings[["campaign", "equipment_id", "time", "top_oil_c", "source_file", "source_row"]]
    oil, unit = rows["top_oil_c"], rows["equipment_id"]
    era = sum(
        ((unit == name) & (rows["time"] >= time) for name, time in events[["equipment_id", "time"]].values), 0 * oil
    )
    transformer = unit.map(equipment.get("transformer", {})).astype("str").fillna(unit)
    return rows.assign(
        mean_of_two_days=rows.groupby("equipment_id").rolling("2D", on="time")["top_oil_c"].mean().to_numpy().round(6),
        sixth_before=oil.groupby(unit).shift(6),
        first=oil.groupby([unit, era]).transform("first"),
        hottest_sister=oil.groupby([transformer, rows["time"]]).transform("max"),
    )


class Plant:
    """A home with the small family, or with a real one that never trains.

    `computed` counts the readings that each function of the small one was given.
    """

    hourly = staticmethod(hourly)

    def __init__(self, user, real=None):
        self.user, self.home, self.computed = user, Home(user.home), Counter()
        self.family = copy.copy(FAMILIES[real]) if real else self._small_family()
        self.family.asset_defs = [
            each for each in self.family.asset_defs if not (each.is_study or each.trains or each.is_for_training)
        ]

    def _small_family(self):
        family = Family(SCHEMA, Limits, None)

        @family.daily_asset(Context(days_back=2, rows_back=6, baseline_rows=1, sisters=True))
        def windows(readings, equipment, events):
            self.computed["windows"] += len(readings)
            return features_of(readings, equipment, events)

        @family.assessments(Context(rows_back=2))
        def assessments(windows, events, limits):
            self.computed["assessments"] += len(windows)
            grade = Grade(Status.ABNORMAL, 90, "Oil {value}, past {limit}.", "Look.")
            rule = Rule("oil", Kind.MONITOR, windows["top_oil_c"].to_numpy(), "degC", [grade], vouches=True)
            return evaluate(windows, [rule], events, limits, is_monitor=True, by_day=True)

        @family.summary_with(lambda sums: sums.groupby("equipment_id", as_index=False).sum())
        def totals(windows):
            self.computed["totals"] += len(windows)
            return windows.groupby("equipment_id", as_index=False)["top_oil_c"].sum()

        return family

    def night(self, **choices):
        self.computed.clear()
        settings = RunSettings(folder=str(self.home.root), reuse=True, **choices)
        ingestion.remove_withdrawn(self.home)
        for name in self.home.campaigns.names():
            if not ingestion.is_ingested(self.home, self.family.name, name):
                ingestion.read_campaign(settings, self.family.name, name)
                ingestion.publish_campaign(settings, self.family.name, name)
        for asset_def in self.family.asset_defs:
            asset_def.refresh(settings)

    def drop(self, files, campaign="plant", **manifest):
        if self.family.name == "bushing":
            files = {name: as_bushing(rows) for name, rows in files.items()}
        return self.user.campaign(campaign, files, family=self.family.name, **manifest)

    def table(self, name):
        rows = self.home.lake.read(f"{self.family.name}/{name}")
        order = [
            column for column in ("equipment_id", "time", "campaign", "source_file", "source_row") if column in rows
        ]
        return rows.sort_values(order, ignore_index=True).dropna(axis=1, how="all").sort_index(axis=1)
