"""The paper's tables, and those behind its figures, from the feature store and the experiments' predictions."""

import numpy as np
import pandas as pd

from models import runs
from models.errors import NotEnoughData
from models.evaluation.predictions import ClassPredictions, in_percent
from models.transformer import faults, gases, paper_values
from models.transformer.faults import STATES
from models.transformer.features import priors
from models.transformer.features.windows import SOURCES
from models.transformer.gases import GASES
from models.transformer.ml.protocols import GROUPED, PROPOSED, RANDOM
from models.transformer.rules import duval

PERIODS = 10
_SHOWS = {
    "gases": "oil and paper broken down by heat or discharge",
    "infrared": "hot surfaces and bad joints",
    "discharge": "defects of the insulation",
    "vibration": "loose windings and cores",
    "oil": "the liquid's age and dryness",
    "operation": "the thermal stress",
}


def sources(cleaned: pd.DataFrame) -> pd.DataFrame:
    """Table 1: each source's columns, meaning and rate."""
    rows = []
    for source, names in SOURCES.items():
        group = cleaned[cleaned[names].notna().any(axis=1)]
        spacing = group.groupby("equipment_id")["time"].diff().median() / pd.Timedelta(hours=1)
        rows.append(
            {
                "source": source,
                "columns": ", ".join(names),
                "shows": _SHOWS[source],
                "transformers": group["equipment_id"].nunique(),
                "readings": len(group),
                "median_spacing_h": float(spacing) if pd.notna(spacing) else np.nan,
                "published_sampling": paper_values.SAMPLING[source][0],
            }
        )
    return pd.DataFrame(rows)


def typical_conditions(store: pd.DataFrame) -> pd.DataFrame:
    """Table 2: the median of each operating indicator in each state."""
    rows = _labelled_rows(store)
    rows = rows.assign(
        hot_spot_c=priors.hot_spot_c(*gases.to_array(rows, ["load_pu", "top_oil_c", "ambient_c"]).T),
        severity_pct=100 * rows["known_severity"],
        load_pct=100 * rows["load_pu"],
    )
    ours = rows.groupby("label")[paper_values.CONDITIONS.columns].median()
    return _interleave(ours, paper_values.CONDITIONS.frame)


def typical_gases(store: pd.DataFrame) -> pd.DataFrame:
    """Table 3: the median of each gas in each state, and the zone of Duval's triangle in which it lies."""
    by_state = _labelled_rows(store).groupby("label")
    ours = by_state[GASES].median().assign(samples=by_state.size())
    published = paper_values.GASES.frame.copy()
    for table in (ours, published):
        table["duval_zone"] = faults.to_names(duval.triangle(table[GASES].to_numpy()), duval.ZONES)
    # The paper prints no zones, so those of its gases are ours.
    return _interleave(ours, published).rename(columns={"published_duval_zone": "duval_zone_of_paper_gases"})


def accuracy(predictions: pd.DataFrame) -> pd.DataFrame:
    """Table 4: training and test accuracy of each method under each split."""
    rows = []
    for (protocol, method), group in predictions.groupby(["protocol", "method"], sort=False):
        published = paper_values.ACCURACY_PCT.get(method, (np.nan, np.nan))
        rows.append(
            {"protocol": protocol, "method": method}
            | {
                "train_pct": 100 * group.loc[group["part"] == "train", "is_right"].mean(),
                "published_train_pct": published[0],
            }
            | _as_predictions(_test_rows(group, protocol)).mean_score().named("test_pct", 100)
            | {"published_test_pct": published[1]}
        )
    return pd.DataFrame(rows)


def leak(predictions: pd.DataFrame) -> pd.DataFrame:
    """What each method gains on the same test samples when the rest of their transformers is trained on."""
    tested = predictions[predictions["part"] == "test"]
    in_both = tested[tested.duplicated(["method", "deal", "sample"], keep=False)]
    if in_both.empty:
        raise NotEnoughData("The two splits share no test sample.")
    gains = _as_predictions(in_both).leak_table(GROUPED, "method").set_index("method")
    grouped, random = (gains[gains["protocol"] == protocol] for protocol in (GROUPED, RANDOM))
    columns = {"by_transformer_pct": 100 * grouped["accuracy"], "random_pct": 100 * random["accuracy"]}
    table = grouped[["cases"]].assign(**columns, **in_percent(random, "gain", suffix="_points"))
    return table.rename(columns={"cases": "samples"}).reset_index()


def by_class(predictions: pd.DataFrame) -> pd.DataFrame:
    """Figure 4: the share of each state's test samples that each method names rightly."""
    grouped = _test_rows(predictions).groupby(["method", "label"], sort=False)["is_right"]
    table = pd.DataFrame({"samples": grouped.size(), "accuracy_pct": 100 * grouped.mean()})
    table["published_accuracy_pct"] = table.index.map(paper_values.CLASS_ACCURACY_PCT.column("accuracy_pct"))
    table = table.reset_index().rename(columns={"label": "state"})
    return table.sort_values("state", key=lambda states: states.str[:2].map(STATES.index), kind="stable")


def consecutive_periods(predictions: pd.DataFrame) -> pd.DataFrame:
    """Figure 5: accuracy over ten labelled samples running, from a transformer's first change of state, if any."""
    rows = _test_rows(predictions).dropna(subset="time")
    if rows.empty:
        raise NotEnoughData("Consecutive periods need dated samples.")
    keys = [rows[name] for name in ("method", "deal", "equipment_id")]
    spell = rows["label"].ne(rows["label"].groupby(keys).shift()).groupby(keys).cumsum()
    rows = rows[(spell > 1) | (spell.groupby(keys).transform("max") == 1)]
    series = rows.groupby(["method", "deal", "equipment_id"])
    rows = rows.assign(
        period=series.cumcount() + 1, days=(rows["time"] - series["time"].transform("min")) / pd.Timedelta(days=1)
    )
    periods = rows[rows["period"] <= PERIODS].groupby(["method", "period"], sort=False)
    table = periods.agg(days_in=("days", "median"), samples=("is_right", "size"), accuracy_pct=("is_right", "mean"))
    return table.assign(accuracy_pct=100 * table["accuracy_pct"]).reset_index()


def sample_loss(lost_samples: pd.DataFrame) -> pd.DataFrame:
    """Figure 6: accuracy against the share of steps lost."""
    table = lost_samples.groupby(["method", "lost_pct"], sort=False)[["accuracy_pct"]].mean()
    table["published_accuracy_pct"] = table.index.map(paper_values.LOSS_ACCURACY_PCT.column("accuracy_pct"))
    return table.reset_index()


def ablation(predictions: pd.DataFrame, ablations: pd.DataFrame) -> pd.DataFrame:
    """Each variant's three tasks, its delay after a change of state, and its paired difference from the whole."""
    whole = _test_rows(predictions[predictions["method"] == PROPOSED]).assign(method="whole method")
    rows = []
    for variant, group in pd.concat([whole, ablations]).groupby("method", sort=False):
        rows.append(
            {"variant": variant}
            | _as_predictions(group).mean_score().named("accuracy_pct", 100)
            | _as_predictions(group).lead_over(_as_predictions(whole)).named("change_points", 100)
            | {"severity_mae": group["severity_error"].mean(), "location_pct": 100 * group["is_located"].mean()}
            | {"delay_days": _delay_days(group)}
        )
    return pd.DataFrame(rows)


def sample_weights(embedding: pd.DataFrame) -> pd.DataFrame:
    """How DBSCAN divides each state's training rows, and the weight that follows."""
    rows = embedding.assign(clustered=embedding["cluster"].where(embedding["cluster"] >= 0))
    table = rows.groupby("state").agg(
        samples=("weight", "size"),
        clusters=("clustered", "nunique"),
        clustered=("clustered", "count"),
        mean_weight=("weight", "mean"),
    )
    return table.reindex([state for state in STATES if state in table.index]).reset_index()


def _labelled_rows(store: pd.DataFrame) -> pd.DataFrame:
    if store["label"].isna().all():
        raise NotEnoughData("Typical values by state need labelled samples.")
    return store.dropna(subset="label")


def _interleave(ours: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    table = ours.join(published.add_prefix("published_"), how="outer")
    table = table.reindex([*STATES, *table.index.difference(STATES)])
    return table[[name for group in ours for name in (group, f"published_{group}")]].rename_axis("state").reset_index()


def _test_rows(predictions: pd.DataFrame, protocol: str = GROUPED) -> pd.DataFrame:
    return predictions[(predictions["part"] == "test") & (predictions["protocol"] == protocol)].reset_index(drop=True)


def _as_predictions(table: pd.DataFrame) -> ClassPredictions:
    """An experiment's table of predictions. Intervals resample whole transformers."""
    table = table.fillna({"called": "no diagnosis"})
    return ClassPredictions.from_table(table, "label", "called", "group", "is_right", case_columns=("deal", "sample"))


def _delay_days(rows: pd.DataFrame) -> float:
    """Mean days from a change of state to the first right prediction, or to the state's end if none came."""
    rows = rows.dropna(subset="time")
    if rows.empty:
        return np.nan
    unit = runs.run_numbers(rows["deal"].to_numpy(), rows["equipment_id"].to_numpy())
    spell, days = runs.run_numbers(unit, rows["label"].to_numpy()), pd.Series(runs.days_of(rows["time"]))
    found = days.where(rows["is_right"].to_numpy()).groupby(spell).min().fillna(days.groupby(spell).max())
    follows_another = pd.Series(unit).groupby(spell).first().duplicated()
    return float((found - days.groupby(spell).min())[follows_another].mean())
