import numpy as np
import pandas as pd
import pytest

from models.insulator import assess, simulator
from models.insulator.limits import AgeingLimits

LIMITS = AgeingLimits()
NO_EVENTS = pd.DataFrame(columns=["equipment_id", "time", "event"])


def spectra(*damages):
    random = np.random.default_rng(0)
    return [simulator.spectrum(simulator.Insulator("HTV-B", *[damage] * 3), random) for damage in damages]


@pytest.fixture
def assessed(featured):
    """Spectra judged against three unaged ones, which come first."""

    def assessments_of(rows, classes=None, **columns):
        columns = {name: pd.Series([values[0]] * 3 + list(values)) for name, values in columns.items()}
        windows = featured([*spectra(0, 0, 0), *rows], is_reference=np.arange(3 + len(rows)) < 3, **columns)
        return assess.assess_readings(windows, classes, LIMITS)

    return assessments_of


def test_status_rises_with_the_loss_of_methyl_groups(assessed):
    rows = assessed(spectra(0.02, 0.27, 0.55, 1.2))[3:]
    assert rows["status"].tolist() == ["normal", "attention", "abnormal", "severe"]
    assert rows["reason"].iloc[-1].endswith("(limit 45%).")
    assert set(rows["references"]) == {3}
    assert 0 < rows["methyl_loss_spread_pct"].iloc[0] < 3


def test_the_pressure_on_the_crystal_changes_no_verdict(assessed):
    (spectrum,) = spectra(0.3)
    firm, light = assessed([spectrum, spectrum / 3])["methyl_loss_pct"][3:]
    assert light == pytest.approx(firm)


def test_a_lone_spectrum_has_its_areas_and_no_verdict(featured):
    row = assess.assess_readings(featured(spectra(1.0)), None, LIMITS).iloc[0]
    assert (row["status"], row["quality"], row["area_si_o_si"] > 30) == ("unknown", "ok", True)
    assert "No unaged reference" in row["reason"]


@pytest.mark.parametrize("column", ["setup", "compound", "campaign"])
def test_a_reference_counts_only_for_its_own_kind(assessed, column):
    assert assessed(spectra(0, 0), **{column: ["a", "b"]})["status"][3:].tolist() == ["normal", "unknown"]


def test_a_named_setup_carries_its_reference_across_campaigns(assessed):
    assert set(assessed(spectra(0, 0), campaign=["a", "b"], setup=["iS50", "IS50"])["status"]) == {"normal"}


def test_scattered_references_leave_a_change_undecided(featured):
    rows = assess.assess_readings(
        featured(spectra(0, 0.15, 0.35, 0.45), is_reference=[True, True, True, False]), None, LIMITS
    )
    assert rows["status"].iloc[-1] == "unknown"


def test_the_model_raises_a_status_and_never_lowers_one(assessed):
    classes = pd.DataFrame({"ageing_class": ["severe", "light"], "confidence": 0.9}, [3, 4])
    assert assessed(spectra(0, 1.2), classes)["status"][3:].tolist() == ["abnormal", "severe"]


def test_the_worst_usable_spot_of_the_newest_inspection_stands(assessed):
    old, sound, worn, spoilt = spectra(1.2, 0, 0.3, 0)
    time = pd.to_datetime(["2020-05-01", "2026-05-01", "2026-05-02", "2026-05-03"], utc=True)
    rows = assessed([old, sound, worn, spoilt / 100], equipment_id=["A"] * 4, time=time, spot=list("abcd"))
    (row,) = assess.current_status(rows, NO_EVENTS, LIMITS).itertuples()
    assert (row.status, row.time) == ("attention", time[-1])
    assert row.reason.endswith("Worst of 2 spots (spot c); 1 more could not be judged.")

    replaced = pd.DataFrame({"equipment_id": ["A"], "time": time[-1] + pd.Timedelta(days=9), "event": "replacement"})
    assert assess.current_status(rows, replaced, LIMITS)["status"].item() == "unknown"


def test_what_an_inspector_found_is_not_hidden_by_a_good_or_spoilt_spectrum(assessed):
    (new,) = spectra(0)
    rows = assess.current_status(assessed([new, new / 100], label=["severe", "medium"]), NO_EVENTS, LIMITS)
    assert rows["status"].tolist() == ["severe", "attention"]
    assert rows["reason"].str.startswith("Inspection found").all()


@pytest.mark.parametrize("setup", [None, "claimed to be one"])
@pytest.mark.parametrize("unaged", ["pureElast", "0cb_0s"])
def test_real_silicone_is_never_judged_by_the_other_setup(real_data, real, featured, unaged, setup):
    paths = sorted(real_data.glob("ftir/pdms/*ance/**/*.CSV"))
    wavenumbers, values, kinds = zip(*(real(path)[0] for path in paths), strict=True)
    is_reference = np.array([unaged in path.name for path in paths])
    setups = pd.Series([setup] * len(paths), dtype="str")
    status = assess.assess_readings(
        featured(values, list(wavenumbers), is_reference=is_reference, setup=setups), None, LIMITS
    )["status"]
    is_own = np.array(kinds) == kinds[is_reference.argmax()]
    assert set(status[~is_own]) == {"unknown"}
    assert (status[is_own] != "normal").sum() <= 1
