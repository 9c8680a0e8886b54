"""What inspections found: labels for the samples before them, and a check of what we had said."""

from collections.abc import Mapping

import pandas as pd

from models.fleet.acknowledgements import end_of_day
from models.fleet.ranking import IDENTITY

# An older sample says too little of what the inspection found.
MAX_SAMPLE_AGE = pd.Timedelta(days=365)
# Each family's label for equipment in which nothing was wrong.
SOUND_LABELS = {"transformer": "N", "bushing": "normal", "arrester": "0", "insulator": "light"}
# A bushing's label holds for all its later readings, so one inspection would call a mended bushing faulty for good.
LEARNING_FAMILIES = ("transformer", "arrester", "insulator")
SAID = ["status", "fault"]
FAULT_GASES = ["h2_ppm", "ch4_ppm", "c2h6_ppm", "c2h4_ppm", "c2h2_ppm"]


def labelled(events: pd.DataFrame) -> pd.DataFrame:
    """The inspections that name what they found, in a known family."""
    return events[events["event"] == "inspection"].dropna(subset=["family", "label"])


def sample_labels(readings: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """The `equipment_id`, `time` and `label` of the last of these readings before each inspection in `found`.

    Where the readings hold `FAULT_GASES`, a row without any, such as a test of the oil, is passed over.
    """
    gases = readings.filter(FAULT_GASES)
    samples = readings.loc[gases.notna().any(axis=1) | gases.empty, ["equipment_id", "time"]]
    pairs = _with_last_sample(found, samples).drop_duplicates(["equipment_id", "sampled"], keep="last")
    return pairs[["equipment_id", "sampled", "label"]].rename(columns={"sampled": "time"})


def with_labels(readings: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The readings with the result of `sample_labels` over any labels of their own."""
    if labels.empty or readings.empty:
        return readings
    key = ["equipment_id", "time"]
    found = readings[key].join(labels.set_index(key)["label"], on=key)["label"]
    return (
        readings.assign(label=found.fillna(readings.get("label", pd.NA)).astype("str")) if found.count() else readings
    )


def with_record(found: pd.DataFrame, verdicts: Mapping[pd.Timestamp, pd.DataFrame]) -> pd.DataFrame:
    """The inspections with what we had `SAID`, and `is_on_record`, from the verdicts that stood at each one's time."""
    tables = [table.assign(time=time) for time, table in verdicts.items()]
    recorded = pd.concat([found.head(0), *tables]).reindex(columns=[*IDENTITY, "time", *SAID])
    said = found.merge(recorded.astype(dict.fromkeys(SAID, "str")), how="left", on=[*IDENTITY, "time"])
    return said.assign(is_on_record=said["status"].notna())


def said_of_samples(found: pd.DataFrame, assessments: pd.DataFrame) -> pd.DataFrame:
    """For each of one family's inspections, what today's assessment of the last sample before it has `SAID`."""
    assessed = assessments.reindex(columns=["equipment_id", "time", *SAID]).astype(dict.fromkeys(SAID, "str"))
    assessed = assessed.drop_duplicates(["equipment_id", "time"])
    pairs = _with_last_sample(found.drop(columns=SAID), assessed)
    return pairs.join(assessed.set_index(["equipment_id", "time"]), on=["equipment_id", "sampled"])[SAID]


def judge(said: pd.DataFrame) -> pd.DataFrame:
    """The inspections with `has_defect`, `is_status_right` and `is_fault_right`; missing where we had no answer.

    Args:
        said: Each inspection's `family` and `label`, with the `status` and `fault` that we gave before it.
    """
    has_defect = said["label"] != said["family"].map(SOUND_LABELS)
    is_right = (said["status"].ne("normal") == has_defect).astype("boolean")
    named = said[said["family"].eq("transformer") & has_defect & said["fault"].notna()]
    # A label such as T1/T2 allows either.
    is_named = [fault in label.split("/") for fault, label in zip(named["fault"], named["label"], strict=True)]
    return said.assign(
        has_defect=has_defect,
        is_status_right=is_right.where(said["status"].notna() & said["status"].ne("unknown")),
        is_fault_right=pd.Series(is_named, named.index, "boolean"),
    )


def _with_last_sample(found: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    """The inspections that have one of these samples before them, with the time of the last as `sampled`."""
    times = samples[["equipment_id", "time"]].dropna().set_index("equipment_id")["time"].rename("sampled")
    pairs = found.join(times, on="equipment_id", how="inner").sort_values(["time", "sampled"])
    pairs = pairs[(end_of_day(pairs["time"]) - pairs["sampled"]).between(pd.Timedelta(0), MAX_SAMPLE_AGE)]
    return pairs[~pairs.index.duplicated(keep="last")]
