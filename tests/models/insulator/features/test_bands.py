import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.spectra.inspection import ageing_class
from models.insulator import simulator
from models.insulator.features import bands

X = simulator.WAVENUMBER_PER_CM
NEW, SPENT = (
    simulator.spectrum(simulator.Insulator("HTV-A", *[damage] * 3), np.random.default_rng(0)) for damage in (0, 1.6)
)


def test_a_triangle_on_a_slope_has_its_own_area():
    x = np.arange(550.5, 4000)
    areas = bands.areas(x, 0.3 + 1e-4 * x + np.interp(x, [950.5, 1000.5, 1050.5], [0, 0.8, 0]))
    assert areas == pytest.approx([0, 0, 0, 40, 0], abs=1e-9)


@given(st.floats(0, 1))
def test_the_area_of_a_blend_is_the_blend_of_the_areas(share):
    expected = share * bands.areas(X, NEW) + (1 - share) * bands.areas(X, SPENT)
    assert bands.areas(X, share * NEW + (1 - share) * SPENT) == pytest.approx(expected, abs=1e-9)


def test_baseline_correction_removes_drift_and_changes_no_area():
    drifted = np.interp(bands.GRID_PER_CM, X, NEW) + 0.2 + 5e-5 * bands.GRID_PER_CM
    corrected = bands.subtract_baseline(bands.GRID_PER_CM, drifted)
    assert np.abs(corrected[(bands.GRID_PER_CM > 1900) & (bands.GRID_PER_CM < 2250)]).max() < 0.005
    assert bands.areas(bands.GRID_PER_CM, corrected) == pytest.approx(bands.areas(bands.GRID_PER_CM, drifted), abs=1e-4)


@pytest.mark.parametrize(
    ("spectrum", "kept", "expected"),
    [
        (NEW, X > 0, "ok"),
        (SPENT, X > 0, "ok"),
        (NEW + 3.5 * (X < 600), X > 0, "ok"),
        (NEW, np.arange(len(X)) % 4 == 0, "ok"),
        (0.03 * NEW, X > 0, "poor contact"),
        (NEW + np.random.default_rng(1).normal(0, 0.003, len(X)), X > 0, "ok"),
        (NEW + np.random.default_rng(1).normal(0, 0.012, len(X)), X > 0, "noisy"),
        (4 * NEW, X > 0, "saturated"),
        (np.minimum(NEW, 0.5), X > 0, "saturated"),
        (NEW, X < 3500, "range misses a band"),
        (NEW, (X < 1000) | (X > 1040), "range misses a band"),
        (0.05 * np.exp(-(((X - 1730) / 20) ** 2)), X > 0, "not silicone"),
        (np.roll(NEW, 40), X > 0, "not silicone"),
        (0.6 * np.exp(-(((X - 2915) / 20) ** 2)), X > 0, "not silicone"),
    ],
)
def test_quality_names_the_defect(featured, spectrum, kept, expected):
    assert featured([spectrum[kept]], X[kept])["quality"].item() == expected


def test_the_simulator_gives_the_papers_classes_from_four_to_six_spots():
    sheet, spectra = simulator.survey(simulator.SPECTRA["quick"], "A", np.random.default_rng(0), new=5)
    assert ageing_class(sheet)[0].value_counts().to_dict() == {"light": 225, "medium": 290, "severe": 225}
    assert set(sheet[sheet["unaged"] == "no"].groupby("equipment_id").size()) == {4, 5, 6}
    assert len(spectra) == 740


def test_real_silicone_is_ok_but_for_the_three_scans_without_contact(real_data, real, featured):
    paths = sorted(real_data.glob("ftir/pdms/**/*.CSV"))
    wavenumbers, spectra, _ = zip(*(real(path)[0] for path in paths), strict=True)
    expected = ["poor contact" if "poor_contact" in path.parts else "ok" for path in paths]
    assert (len(paths), expected.count("ok")) == (68, 65)
    assert featured(spectra, list(wavenumbers))["quality"].tolist() == expected


def test_no_other_real_material_passes_for_silicone(real_data, real, featured):
    paths = [
        path
        for path in real_data.glob("ftir/instruments/*/*")
        if path.stem not in ("spectre", "interfero", "background")
    ]
    wavenumbers, spectra, _ = zip(*(spectrum for path in paths for spectrum in real(path)), strict=True)
    assert "ok" not in set(featured(spectra, list(wavenumbers))["quality"])


def test_real_spectra_have_the_same_areas_as_absorbance_and_as_transmittance(real_data, real, tmp_path):
    for path in real_data.glob("ftir/pdms/*ance/*.CSV"):
        ((x, absorbance, _),) = real(path)
        for values in (absorbance, 100 * 10**-absorbance, 10**-absorbance):
            np.savetxt(tmp_path / "other.csv", np.column_stack([x, values])[::-1], "%.6e", ",")
            assert bands.areas(*real(tmp_path / "other.csv")[0][:2]) == pytest.approx(
                bands.areas(x, absorbance), rel=1e-3
            )
