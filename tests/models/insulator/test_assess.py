import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.insulator import assess, serving, simulator
from models.insulator.limits import AgeingLimits
from models.insulator.ml import dataset
from models.insulator.ml.dataset import CLASSES
from models.insulator.rules import reference
from models.profile import Profile
from tests.support import verdicts

LIMITS = AgeingLimits()
NO_EVENTS = pd.DataFrame(columns=["equipment_id", "time", "event"])


def spectra(*damages):
    random = np.random.default_rng(0)
    return [simulator.spectrum(simulator.Insulator("HTV-B", *[damage] * 3), random) for damage in damages]


def by_itself(windows):
    return assess.assess_readings(windows, None, NO_EVENTS, LIMITS).assessments


def years(*numbers):
    return pd.to_datetime([f"{2020 + number}-05-01" for number in numbers], utc=True)


@pytest.fixture(scope="module")
def evaluated(featured):
    """Spectra judged against three unaged ones, which come first."""

    def evaluation_of(rows, classes=None, events=NO_EVENTS, **columns):
        columns = {name: pd.Series([values[0]] * 3 + list(values)) for name, values in columns.items()}
        windows = featured([*spectra(0, 0, 0), *rows], is_reference=np.arange(3 + len(rows)) < 3, **columns)
        return assess.assess_readings(windows, classes, events, LIMITS)

    return evaluation_of


@pytest.fixture
def assessed(evaluated):
    return lambda *arguments, **columns: evaluated(*arguments, **columns).assessments


def test_status_rises_with_the_loss_of_methyl_groups(assessed):
    rows = assessed(spectra(0.02, 0.27, 0.55, 1.2))[3:]
    assert rows["status"].tolist() == ["normal", "attention", "abnormal", "severe"]
    assert "below unaged rubber (limit 45%). Hydroxyl band up by" in rows["reason"].iloc[-1]
    assert set(rows["references"]) == {3}
    assert 0 < rows["methyl_loss_spread_pct"].iloc[0] < 3


def test_the_pressure_on_the_crystal_changes_no_verdict(assessed):
    (spectrum,) = spectra(0.3)
    firm, light = assessed([spectrum, spectrum / 3])["methyl_loss_pct"][3:]
    assert light == pytest.approx(firm)


def test_a_lone_spectrum_has_its_areas_and_no_verdict(featured):
    row = by_itself(featured(spectra(1.0))).iloc[0]
    assert (row["status"], row["quality"], row["area_si_o_si"] > 30) == ("unknown", "ok", True)
    assert "No unaged reference" in row["reason"]


@pytest.mark.parametrize("column", ["setup", "compound", "campaign"])
def test_a_reference_counts_only_for_its_own_kind(assessed, column):
    assert assessed(spectra(0, 0), **{column: ["a", "b"]})["status"][3:].tolist() == ["normal", "unknown"]


def test_a_named_setup_carries_its_reference_across_campaigns(assessed):
    assert set(assessed(spectra(0, 0), campaign=["a", "b"], setup=["iS50", "IS50"])["status"]) == {"normal"}


def test_scattered_references_leave_a_change_undecided(featured):
    rows = by_itself(featured(spectra(0, 0.15, 0.35, 0.45), is_reference=[True, True, True, False]))
    assert rows["status"].iloc[-1] == "unknown"


def test_the_model_raises_a_status_and_never_lowers_one(assessed):
    classes = pd.DataFrame({"ageing_class": ["severe", "light"], "confidence": 0.9}, [3, 4])
    assert assessed(spectra(0, 1.2), classes)["status"][3:].tolist() == ["abnormal", "severe"]


def test_the_worst_usable_spot_of_the_newest_inspection_stands(evaluated):
    old, worn, sound, spoilt = spectra(1.2, 0.3, 0, 0)
    time = pd.to_datetime(["2020-05-01", "2026-05-01", "2026-05-02", "2026-05-03"], utc=True)
    found = evaluated([old, worn, sound, spoilt / 100], equipment_id=["A"] * 4, time=time, spot=list("abcd"))
    assert found.assessments["status"][3:].tolist() == ["severe", "attention", "normal", "unknown"]
    (finding,) = verdicts.standing(found)[0].itertuples()
    assert (finding.finding, finding.status, finding.source_file) == ("methyl_loss", "attention", "4")
    assert "at spot b" in finding.sentence
    (row,) = assess.worst_spots(found.assessments, LIMITS).itertuples()
    assert (row.spot, row.time, row.spots, row.spots_judged) == ("b", time[-1], 3, 2)


def test_a_replacement_ends_the_findings_even_within_an_inspection(evaluated):
    time = pd.to_datetime(["2026-05-01", "2026-05-20"], utc=True)
    replaced = pd.DataFrame({"equipment_id": ["A"], "time": time[0] + pd.Timedelta(days=9), "event": "replacement"})
    for count, status in ((1, "unknown"), (2, "normal")):
        found = evaluated(spectra(1.2, 0)[:count], events=replaced, equipment_id=["A"] * count, time=time[:count])
        assert verdicts.standing(found, time[1], replaced)[1].at["A", "status"] == status


def test_what_an_inspector_found_is_not_hidden_by_a_good_or_spoilt_spectrum(evaluated):
    (new,) = spectra(0)
    labels = {"label": ["severe", None, "medium"], "equipment_id": list("AAB"), "time": years(0, 1, 1)}
    rows = verdicts.standing(evaluated([new, new, new / 100], **labels))[1]
    assert rows["status"].tolist() == ["severe", "attention"]
    assert rows["reason"].str.startswith("Inspection found").all()


@settings(max_examples=6)
@given(st.lists(st.floats(0, 1.2), min_size=1, max_size=3), st.sampled_from([1, 400]))
def test_an_unusable_spectrum_leaves_the_findings_as_they_were(evaluated, damages, days):
    time = [*years(*range(len(damages))), years(len(damages) - 1)[0] + pd.Timedelta(days=days)]
    rows = [*spectra(*damages), spectra(0)[0] / 100]
    before, after = (
        evaluated(rows[:end], equipment_id=["A"] * end, time=time[:end]) for end in (len(damages), len(rows))
    )
    verdicts.assert_findings_stay(before, after, "methyl_loss_pct")
    verdicts.assert_sources_hold_values(after, after.assessments)


@settings(max_examples=6)
@given(st.integers(2, 12), st.integers(1, 2000))
def test_measuring_more_often_never_clears_a_growing_loss(evaluated, count, days):
    time = pd.date_range(years(0)[0], years(0)[0] + pd.Timedelta(days=days), count).round("s")
    found = evaluated(spectra(*np.linspace(0, 1.2, count)), equipment_id=["A"] * count, time=time)
    assert verdicts.standing(found)[1].at["A", "status"] == "severe"


def test_fitted_limits_are_served_where_the_ensemble_is_no_better(surveyed):
    loss = reference.compare_to_unaged(surveyed)["methyl_loss_pct"]
    windows = surveyed.assign(label=pd.cut(loss, [-99, 8, 22, 99], labels=CLASSES).astype("str"))
    candidate = serving.train_candidate(dataset.split(windows, 0), windows, LIMITS, Profile.SMOKE, 0)
    assert candidate.model.settings["fitted_limits"]["limits_pct"] == pytest.approx([8, 22], abs=0.5)
    assert candidate.recipe.startswith("Limits fitted")
    assert serving.losses(candidate.model, candidate.holdout) == pytest.approx(candidate.holdout["loss"])
    assert candidate.holdout["loss"].mean() < 0.05 < candidate.holdout["baseline_loss"].mean()
    found = assess.assess_readings(windows, serving.predict(windows, candidate.model), NO_EVENTS, LIMITS).assessments
    assert set(found.loc[loss.between(9, 14) & ~windows["is_reference"], "status"]) == {"attention"}


@pytest.mark.parametrize("setup", [None, "claimed to be one"])
@pytest.mark.parametrize("unaged", ["pureElast", "0cb_0s"])
def test_real_silicone_is_never_judged_by_the_other_setup(real_data, real, featured, unaged, setup):
    paths = sorted(real_data.glob("ftir/pdms/*ance/**/*.CSV"))
    wavenumbers, values, kinds = zip(*(real(path)[0] for path in paths), strict=True)
    is_reference = np.array([unaged in path.name for path in paths])
    setups = pd.Series([setup] * len(paths), dtype="str")
    status = by_itself(featured(values, list(wavenumbers), is_reference=is_reference, setup=setups))["status"]
    is_own = np.array(kinds) == kinds[is_reference.argmax()]
    assert set(status[~is_own]) == {"unknown"}
    assert (status[is_own] != "normal").sum() <= 1
