"""Oil tests, nameplates and ids, as the laboratories of several countries write them."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from data_contracts.families import FAMILIES, schema_of
from data_contracts.ingest import intake
from data_contracts.parsing import headers
from data_contracts.schema.declaration import Campaign
from data_contracts.transformer import oil_tests


def matched(names, family="transformer"):
    schema = schema_of(family, "")
    found = headers.match(names, Campaign("lab", None, schema.manifest(family=family), schema), "lab")
    return {name: matches[0].unit for name, matches in found.items()}


def table(**columns):
    return pd.DataFrame({"Serial": [f"T{n}" for n in range(len(next(iter(columns.values()))))], **columns}).to_csv(
        index=False
    )


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("Rigidez dieléctrica (ASTM D1816, kV/2 mm)", "breakdown_astm_d1816_2mm_kv", "kV"),
        ("Dielectric D1816-1mm", "breakdown_astm_d1816_1mm_kv", None),
        ("Dielectric breakdown D-877 [kV]", "breakdown_astm_d877_kv", "kV"),
        ("Durchschlagspannung DIN EN 60156 in kV", "breakdown_iec_60156_kv", "kV"),
        ("Rigidez dielétrica (NBR IEC 60156) kV/2,5mm", "breakdown_iec_60156_kv", "kV"),
        ("Dielectric strength (ASTM D 1816-12a, 0.08 in)", "breakdown_astm_d1816_2mm_kv", None),
        ("Tan delta 90°C 50 Hz (IEC 60247:2004)", "oil_tan_delta", None),
        ("Breakdown voltage (BDV)", "breakdown_kv", None),
        ("Contenido de humedad (ASTM D1533, ppm)", "moisture_ppm", "ppm"),
        ("Moisture ppm (Karl Fischer)", "moisture_ppm", "ppm"),
        ("Teneur en eau (CEI 60814, mg/kg)", "moisture_ppm", "ppm"),
        ("Teor de água [ppm]", "moisture_ppm", "ppm"),
        ("Índice de neutralización (ASTM D974, mg KOH/g)", "acidity_mg_g", "mg/g"),
        ("Indice d'acidité (mgKOH/g)", "acidity_mg_g", "mg/g"),
        ("Factor de potencia a 25 °C (ASTM D924, %)", "oil_tan_delta_25c", "percent"),
        ("Factor de potencia 25°C (%) (%)", "oil_tan_delta_25c", "percent"),
        ("FP100 %", "oil_tan_delta_100c", "percent"),
        ("Oil tan delta (25°C)", "oil_tan_delta_25c", None),
        ("Verlustfaktor tan δ bei 90°C", "oil_tan_delta", None),
        ("TAN_DELTA", "oil_tan_delta", None),
        ("Résistivité à 90 °C (GΩ·m)", "resistivity_gohm_m", "Gohm m"),
        ("Specific resistance @ 90 deg C (x10^12 ohm-cm)", "resistivity_gohm_m", "Tohm cm"),
        ("Tensión interfacial (ASTM D971, dinas/cm)", "interfacial_tension_mn_m", "mN/m"),
        ("Grenzflächenspannung mN/m", "interfacial_tension_mn_m", "mN/m"),
        ("2-FAL (ASTM D5837, µg/L)", "furfural_ppm", "ppb"),
        ("2-Furaldehído [mg/kg]", "furfural_ppm", "ppm"),
        ("Grau de polimerização", "paper_dp", None),
        ("Hidrogênio H2 (NBR 7070, ppm)", "h2_ppm", "ppm"),
    ],
)
def test_a_header_gives_its_test_method_and_unit(header, name, unit):
    assert matched([header]) == {name: unit}


@pytest.mark.parametrize(
    "header",
    ["Humedad relativa (%)", "Humedad (%)", "Resistivity at 27 °C", "Tan delta 70°C", "FURAN_TOTAL", "5-HMF (ppb)"],
)
def test_another_measurement_is_not_taken_for_ours(header):
    assert matched([header]) == {}


@given(
    st.sampled_from([(name, alias) for name, (_, names) in oil_tests.NAMES.items() for alias in names.split(", ")]),
    st.sampled_from(["{name}", "{name} ({method}, {unit})", "{name} [{unit}] {method}", "{method}: {name}, {unit}"]),
    st.sampled_from([str, str.upper, str.title]),
)
def test_any_name_is_found_beside_a_method_and_a_unit(test, form, case):
    name, alias = test
    unit = next(iter(oil_tests.NAMES[name][0]), "")
    assert list(matched([form.format(name=case(alias), method="ISO 1234", unit=unit)])) == [name]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("names", [["C2 H2 %"], ["C2 H2"], ["H1", "H2", "H3"], ["HV: H2 (%)", "HV: X1 (%)"]])
def test_a_position_is_no_gas(family, names):
    assert {"h2_ppm", "c2h2_ppm"}.isdisjoint(matched(names, family))


def test_a_formula_with_spaces_is_a_gas_among_its_like():
    assert set(matched(["H2", "C2 H2", "C2 H4"])) == {"h2_ppm", "c2h2_ppm", "c2h4_ppm"}


def test_a_file_of_oil_tests_alone(admit):
    sheet = """\
SERIE;FECHA DE MUESTRA;Rigidez dieléctrica (ASTM D1816, kV/2 mm);Rigidez (ASTM D877, kV);FP 25°C (%);Tensión interfacial
A1;23/10/2025;52,5;38;0,04;0
A2;24/10/2025;;31;0;22,5
A3;24/10/2025;0;0;0,6;0
"""
    rows = admit(sheet.encode("cp1252")).readings.astype(object).replace(np.nan, None)
    assert rows[
        ["breakdown_kv", "breakdown_method", "oil_tan_delta_25c", "interfacial_tension_mn_m"]
    ].values.tolist() == [
        [52.5, "astm_d1816_2mm", 0.0004, None],
        [31, "astm_d877", None, 22.5],
        [None, None, 0.006, None],
    ]
    assert not any(name.startswith("breakdown_astm") for name in rows)


@pytest.mark.parametrize(
    ("header", "manifest"),
    [("BDV", {"breakdown_method": "astm_d877"}), ("RD D877", {"columns": {"breakdown_kv": "RD D877"}})],
)
def test_the_manifest_can_give_the_method(admit, header, manifest):
    assert admit(table(**{header: [30]}), **manifest).readings["breakdown_method"].item() == "astm_d877"


@pytest.mark.parametrize(
    ("header", "cells", "name", "values"),
    [
        ("2FAL", [0, 400, 2500], "furfural_ppm", [0, 0.4, 2.5]),
        ("2FAL", [0.02, 0.3, 4], "furfural_ppm", [0.02, 0.3, 4]),
        ("2FAL", ["3 ppm", "900 ppb"], "furfural_ppm", [3, 0.9]),
        ("furfural_ppm", [5], "furfural_ppm", [5]),
        ("Tan delta", [0.002, 0.3], "oil_tan_delta", [0.002, 0.3]),
        ("Oil Tan Delta", [0.4, 12], "oil_tan_delta", [0.004, 0.12]),
        ("Tan delta", [0.01, 0.02], "oil_tan_delta", [0.01, 0.02]),
    ],
)
def test_a_unit_that_is_settled_or_changes_nothing_is_not_asked_for(admit, header, cells, name, values):
    taken = admit(table(**{header: cells}))
    assert taken.readings[name].tolist() == pytest.approx(values)
    assert not taken.notes


@pytest.mark.parametrize(
    ("header", "cell", "choice", "name"),
    [("2FAL", 5, "ppm or ppb", "furfural_ppm"), ("Tan delta", 0.3, "fraction or percent", "oil_tan_delta")],
)
def test_an_open_unit_is_asked_for_and_the_answer_works(admit, refusal, header, cell, choice, name):
    message = refusal(table(**{header: [cell]}))
    assert choice in message
    assert admit(table(**{header: [cell]}), **yaml.safe_load(message.split("`")[1])).readings[name].item() == cell


def test_gases_do_not_wait_for_an_open_unit(admit):
    taken = admit(table(C2H2=[80, 0], Resistivity=[5, 0.02]))
    assert "Gohm m or Tohm cm" in taken.notes[0]
    assert taken.readings["c2h2_ppm"].tolist() == [80, 0]
    assert taken.readings["resistivity_gohm_m"].tolist() == pytest.approx([np.nan, 0.2], nan_ok=True)


def test_a_manifest_that_has_its_columns_is_told_which_line_to_change(refusal):
    message = refusal(table(Furan=[5]), columns={"furfural_ppm": "Furan"})
    assert 'make it `furfural_ppm: {source: "Furan", unit: ppm}`' in message


def test_a_long_table_asks_for_the_unit_of_its_tag(refusal):
    assert '`tags: {"2FAL"' in refusal("Serial,Date,Analyte,Result\nT1,2026-01-20,2FAL,5\n")


def test_the_nameplate_in_a_laboratory_file(admit):
    export = """\
Equipment No,Sample dt,H2,Object Type,YOM,DOC,Voltage,CAP,Substation,State
1,2026-01-20,5,PTR,1994,03/04/1996,220/132,19/31.5,North,
2,2026-01-20,5,REACTOR,2001,,132000,100KVA,South,REMOVED
3,2026-01-20,5,,,2015-06-30,0,"31,500",,
"""
    rows = admit(export, kind="transformer").readings
    rows = rows.assign(commissioned=rows["commissioned"].dt.strftime("%Y-%m-%d")).astype(object).replace(np.nan, None)
    assert rows[["kind", "commissioned", "voltage_kv", "rated_mva", "site", "state"]].values.tolist() == [
        ["PTR", "1996-01-01", 220, 31.5, "North", None],
        ["REACTOR", "2001-01-01", 132, 0.1, "South", "REMOVED"],
        ["transformer", "2015-06-30", None, 31.5, None, None],
    ]


@pytest.mark.parametrize("cell", ["14/05/1996", "5/14/96", "14.05.1996", "14 May 1996", "35199", "1996-05-14 00:00"])
def test_a_date_of_commissioning_in_any_form(admit, cell):
    rows = admit(table(H2=[5], DOC=[cell], YOM=["1,994"], Voltage=["2.2E+02"])).readings
    assert rows.loc[0, ["commissioned", "manufactured", "voltage_kv"]].tolist() == [
        *(pd.Timestamp(day, tz="UTC") for day in ("1996-05-14", "1994-01-01")),
        220,
    ]


def test_a_blank_gas_is_told_from_one_that_the_file_lacks(admit):
    files = {"a.csv": "Serial,H2,C2H2,CO\nA,5,,\n", "b.csv": "Serial,H2\nB,5\n", "c.csv": "Serial,BDV\nC,50\n"}
    rows = admit(files, blank_gases="not_detected").readings
    assert rows["gases_in_file"].tolist() == [0b110001, 0b1, pd.NA]
    assert set(rows["blank_gases"]) == {"not_detected"}


@pytest.mark.parametrize(
    ("cell", "zone", "minutes"),
    [
        ("2026-03-02", "Asia/Kolkata", 330),
        ("2026-07-02 00:30", "Europe/Berlin", 120),
        ("2026-03-02T01:00+09:00", None, 540),
        ("02/13/2026 11:00 PM EST", None, -300),
        ("2026-03-01T23:00Z", "Asia/Bangkok", 420),
        ("2026-03-02", None, 0),
    ],
)
def test_the_offset_gives_back_the_local_date(admit, cell, zone, minutes):
    assert admit(table(Date=[cell], H2=[5]), timezone=zone).readings["utc_offset_min"].item() == minutes


@pytest.mark.parametrize("header", ["Kode,Date,H2", "Date,H2,Kode"])
def test_numbers_under_an_unknown_header_may_be_ids(admit, refusal, header):
    rows = pd.DataFrame({"Kode": [5120, 5377], "Date": ["2025-03-17", "2025-04-21"], "H2": [10, 600]})
    export = rows[header.split(",")].to_csv(index=False)
    assert 'equipment_id: "Kode"' in refusal(export)
    assert admit(export, columns={"equipment_id": "Kode"}).readings["equipment_id"].tolist() == ["5120", "5377"]


def test_a_count_of_rows_and_a_sum_of_gases_are_no_ids(admit):
    rows = admit("No.,Date,H2,TDCG\n1,2025-03-17,10,1200\n2,2025-04-21,12,1310\n").readings
    assert rows["equipment_id"].nunique() == 1


@pytest.mark.parametrize(("name", "units", "counts"), [("india", 657, [6310, 0, 2]), ("thailand", 628, [4547, 16, 0])])
def test_real_fleets_load_with_no_column_mapped(real_data, tmp_path, name, units, counts):
    shutil.copy(real_data / f"dga/fleets/{name}.csv", tmp_path)
    taken = intake.read_and_admit(intake.campaign_from_keys(name, tmp_path, {"family": "transformer"}))
    assert (taken.readings["equipment_id"].nunique(), list(taken.counts.values())) == (units, counts)
    if name == "india":
        assert taken.readings["furfural_ppm"].max() == pytest.approx(9.1907)
        assert taken.readings["oil_tan_delta"].median() == pytest.approx(0.0021, rel=0.05)
