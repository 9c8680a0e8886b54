"""How fast the rules assess, and how the diagnosis the monitor rules and the list do on public data.

GRIDHEALTH_TEST_DATA=FOLDER python -m benchmarks.families.transformer
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import study, timed
from data_contracts.ingest import intake
from models.assessment.status import STATUS_NAMES, Status
from models.profile import Profile
from models.transformer import assess, hindsight, serving
from models.transformer.assess import Context
from models.transformer.gases import GASES, KEY_GASES
from models.transformer.rules import duval
from models.transformer.study import dga_holdout
from resources.lake import sql

SAMPLES = 100_000
END = pd.Timestamp("2026-01-01", tz="UTC")
RECENT_STATUSES = """
    SELECT status, count(*) AS units, 100 * count(*) / sum(count(*)) OVER () AS pct FROM fleet.health
    WHERE equipment_id IN (
        SELECT equipment_id FROM transformer.readings
        WHERE time > (SELECT max(time) FROM transformer.readings) - INTERVAL 548 DAYS
    ) GROUP BY status ORDER BY min(rank)
"""
FLAGGED_IN_THE_PAST = """
    SELECT has_escalated, 100 * avg((status IN ('attention', 'abnormal', 'severe'))::INT) AS flagged_pct,
        count(risk) AS with_risk, sum(risk) AS expected
    FROM transformer.past_ranks GROUP BY ALL
"""


def fleet_of(units, every):
    position, unit = np.arange(SAMPLES) % (SAMPLES // units), np.arange(SAMPLES) // (SAMPLES // units)
    random = np.random.default_rng(0)
    level = [20, 12, 8, 10, 0.5, 300, 2500] * random.lognormal(0, 1.2, (units, len(GASES)))
    ppm = (level[unit] * random.lognormal(0, 0.1, (SAMPLES, len(GASES)))).round(1)
    rows = pd.DataFrame(ppm, columns=GASES).assign(campaign="fleet", source_file="a.csv", source_row=position + 2)
    return rows.assign(equipment_id=pd.Series(unit).astype("str"), time=END + position * pd.Timedelta(every))


def zone_of(sample):
    """Duval's triangle as a spreadsheet or a script applies it, to one row."""
    total = sample["ch4_ppm"] + sample["c2h4_ppm"] + sample["c2h2_ppm"]
    ch4, c2h4, c2h2 = (round(100 * sample[f"{gas}_ppm"] / total, 9) for gas in ("ch4", "c2h4", "c2h2"))
    if ch4 >= 98:
        return "PD"
    if c2h4 >= 50 and c2h2 < 15:
        return "T3"
    if c2h2 < 4:
        return "T1" if c2h4 < 20 else "T2"
    if c2h2 >= 13 and c2h4 < 23:
        return "D1"
    return "D2" if c2h2 >= 29 or (c2h2 >= 13 and c2h4 < 40) else "DT"


def rules():
    fleets = {
        "undated cases": fleet_of(SAMPLES, "0h").assign(time=lambda rows: rows["time"].mask(rows["time"].notna())),
        "monitors' readings": fleet_of(20, "4h"),
        "laboratory samples": fleet_of(5000, "91D"),
    }
    for name, readings in fleets.items():
        _, ours = timed(lambda readings=readings: assess.assess_readings(readings, Context()), 3)
        print(f"{SAMPLES:,} {name}, to findings, reasons and all methods: {ours}; target 1 s")
    zones, theirs = timed(lambda: readings.apply(zone_of, axis=1))
    assert zones.tolist() == [duval.ZONES[zone] for zone in duval.triangle(readings[KEY_GASES].to_numpy())]
    print(f"The triangle alone, by DataFrame.apply: {theirs}, {theirs.seconds / ours.seconds:.1f} times ours for all")


def read(folder, name, **keys):
    campaign = intake.campaign_from_keys("dga", folder, {"family": "transformer", "files": [name], **keys})
    return intake.read_and_admit(campaign).readings


def diagnosis(readings):
    table = dga_holdout.scores(
        dga_holdout.predict_held_out(serving.labelled.LabelledSamples(readings, Context()), Profile.QUICK, 0)
    )
    print(table.round(1).to_string(index=False))


def monitor(readings):
    status = assess.assess_readings(readings, Context()).set_index("time")["status"].map(STATUS_NAMES.index)
    changes = status.diff().fillna(0).ne(0)
    print(
        f"Monitor, {len(readings):,} readings:",
        ", ".join(f"{t:%F} {STATUS_NAMES[s]}" for t, s in status[changes].items()),
    )
    print(
        f"  least from 24 to 31 December 2012: {STATUS_NAMES[status['2012-12-24':'2012-12-31'].min()]}; target abnormal"
    )
    print(f"  worst: {STATUS_NAMES[status.max()]}; target under severe")
    print(f"  abnormal: {status.eq(Status.ABNORMAL).mean():.0%} of the readings; target 20%")
    print(f"  most changes in any 365 days: {changes.rolling('365D').sum().max():.0f}; target 6")

    hours = []
    for start in readings["time"].iloc[100:-100:150]:
        days = (readings["time"] - start) / pd.Timedelta(days=1)
        arcing = readings.assign(c2h2_ppm=readings["c2h2_ppm"] + np.clip(10 * days, 0, 20))
        is_severe = (
            assess.assess_readings(arcing, Context())["status"]
            .eq(STATUS_NAMES[Status.SEVERE])
            .reindex(days.index)
            .eq(True)
        )
        hours.append(24 * (days.where(is_severe, np.inf).min() - days[arcing["c2h2_ppm"] > 7].min()))
    print(f"  {len(hours)} planted arcs, hours from 7 ppm to severe: median {np.median(hours):.0f}", end="")
    print(f", most {max(hours):.0f}; target 24")


def real_fleet(path):
    """From the file to the report by the command, and then what the list says and how it did in hindsight."""
    with tempfile.TemporaryDirectory() as home:
        gridhealth = [sys.executable, "-m", "pipelines", "--home", home]
        subprocess.run(
            [*gridhealth, "add", path, "--family", "transformer", "--name", "lab"], check=True, capture_output=True
        )
        as_of = read(path.parent, path.name)["time"].max().isoformat()
        _, took = timed(lambda: subprocess.run([*gridhealth, "run", "--as-of", as_of], check=True, capture_output=True))
        print(f"{path.name}, from file to report: {took}; target 30 s")
        lake = sql.connect(Path(home, "lake"))
        for query in (RECENT_STATUSES, FLAGGED_IN_THE_PAST, "FROM transformer.hindsight"):
            print(lake.sql(query).df().round(3).to_string(index=False))
        past = lake.sql("FROM transformer.past_ranks WHERE risk IS NOT NULL").df()
    by_risk = past.assign(our_percentile=past.groupby("time")["risk"].rank(pct=True))
    print("By risk alone, on the dates with a model:")
    print(hindsight.scores(by_risk).round(3).head(1).to_string(index=False))


def main():
    rules()
    if data := os.environ.get("GRIDHEALTH_TEST_DATA"):
        diagnosis(read(Path(data, "dga"), "labelled_cases.csv"))
        monitor(read(Path(data, "dga"), "online_monitor.csv", timezone="UTC"))
        for path in sorted(Path(data, "dga", "fleets").glob("*.csv")):
            real_fleet(path)
    else:
        print("GRIDHEALTH_TEST_DATA names no folder, so the public data is left out.")
    study("transformer", target_s=60)


if __name__ == "__main__":
    main()
