import numpy as np
import pandas as pd
import pytest
from transformer_thermal_model.cooler import CoolerType
from transformer_thermal_model.model import Model
from transformer_thermal_model.schemas import InputProfile, UserTransformerSpecifications
from transformer_thermal_model.transformer import DistributionTransformer, PowerTransformer

from models.top_oil.limits import OilLimits
from models.top_oil.rules import loading

# The package knows no pumped oil, so it is given the standard's constants for that.
PUMPED = {"time_const_oil": 90, "oil_const_k11": 1, "winding_const_k22": 1, "oil_exp_x": 1}
PEER_CONSTANTS = {
    "OFAF": PUMPED | {"winding_const_k21": 1.3},
    "ODAF": PUMPED | {"winding_const_k21": 1, "winding_exp_y": 2},
}


def state_of(unit):
    return unit.thermal_state.iloc[0].to_dict()


def peer_course(cooling, time, load, ambient):
    rated = {"load_loss": 8000, "no_load_loss": 1000, "nom_load_sec_side": 1, "top_oil_temp_rise": 47}
    winding = {"winding_oil_gradient": 20, "hot_spot_fac": 1.2, "amb_temp_surcharge": 0}
    specs = UserTransformerSpecifications(**rated, **winding, **PEER_CONSTANTS.get(cooling, {}))
    if cooling == "distribution":
        transformer = DistributionTransformer(specs)
    else:
        transformer = PowerTransformer(specs, CoolerType.ONAN if cooling == "ONAN" else CoolerType.ONAF)
    course = Model(InputProfile.create(time.dt.tz_convert(None), load, ambient), transformer).run()
    return course.top_oil_temp_profile.to_numpy(), course.hot_spot_temp_profile.to_numpy()


@pytest.mark.parametrize(
    ("start", "load_pu", "minutes", "expected"),
    [(190, 0.6, 175, (44.4, 54.0)), (365, 1.5, 135, (89.2, 127.0)), (705, 2.1, 25, (67.9, 138.6))],
)
def test_each_step_of_the_standards_example_follows_from_the_readings_before_it(
    tables, step_example, start, load_pu, minutes, expected
):
    state = state_of(tables(step_example[: 1440 + start // 5], hot_spot_gradient_k=20.3))
    end = loading.hold(state, load_pu, minutes / 60, 25.6).iloc[-1]
    assert (end["top_oil_c"], end["hot_spot_c"]) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("cooling", ["distribution", "ONAN", "ONAF", "OFAF", "ODAF"])
def test_a_held_load_agrees_with_the_package_transformer_thermal_model(tables, typed, cooling):
    day = 2 * np.pi * np.arange(6 * 96) / 96
    load, ambient = np.r_[0.7 + 0.2 * np.sin(day), [1.5] * 16], np.r_[15 + 5 * np.cos(day), [30] * 16]
    readings = typed(15, load_pu=load, ambient_c=ambient)
    oil, hot_spot = peer_course(cooling, readings["time"], load, ambient)
    state = state_of(tables(readings.assign(top_oil_c=oil)[:-16], cooling=cooling, hot_spot_gradient_k=24))
    course = loading.hold(state, 1.5, 4, 30)[::15]
    assert course["top_oil_c"].to_numpy() == pytest.approx(oil[-17:], abs=0.1)
    assert course["hot_spot_c"].to_numpy() == pytest.approx(hot_spot[-17:], abs=0.1)


def test_a_steady_load_leaves_what_it_cannot_tell_as_on_the_nameplate(tables, typed):
    oil = 72 + np.random.default_rng(0).normal(0, 0.2, 200)
    state = state_of(tables(typed(top_oil_c=oil, load_pu=1, ambient_c=20), loss_ratio=4))
    assert [state[name] for name in ("rated_oil_rise_k", "loss_ratio", "oil_minutes")] == pytest.approx(
        [52, 4, 150], 0.01
    )
    assert loading.hold(state, 1, 10, 20)["life_used_h"].iloc[-1] == pytest.approx(10, abs=0.1)


def test_the_load_that_a_unit_can_carry_just_stays_within_the_limit_that_is_named(tables, simulated):
    unit = tables(simulated(500))
    table = loading.loadability(unit.thermal_state, OilLimits())
    assert table["normal_pu"].is_monotonic_decreasing and (table["emergency_pu"] > table["normal_pu"]).all()
    for row in table.itertuples():
        passed = []
        for load_pu in (row.normal_pu, row.normal_pu + 0.011):
            course = loading.hold(state_of(unit), load_pu, row.hours, row.ambient_c)
            found = loading.crossings(state_of(unit), course, load_pu, OilLimits())
            passed.append({each.quantity.lower() for each in found if each.minute is not None})
        assert not passed[0] and row.normal_limit in passed[1]


def test_a_unit_that_is_too_hot_is_told_the_load_that_brings_it_back(tables, simulated):
    unit = tables(simulated(500, overload_h=12))
    row = loading.loadability(unit.thermal_state, OilLimits()).set_index("hours").loc[4]
    hot_spot = loading.hold(state_of(unit), row["normal_pu"], 4, row["ambient_c"])["hot_spot_c"]
    assert hot_spot.iloc[0] > 140
    assert hot_spot.iloc[-1] == pytest.approx(119.5, abs=0.5)


def test_lost_cooling_lowers_the_load_and_is_said(tables, simulated):
    sound, broken = (tables(simulated(720, lost_cooling_h=hours)) for hours in (0, 60))
    ratio = state_of(broken)["rated_oil_rise_k"] / state_of(sound)["rated_oil_rise_k"]
    assert ratio == pytest.approx(1.4, abs=0.07)
    assert any("cooling warning" in sentence for sentence in loading.cautions(state_of(broken), 0.6))


def test_cautions_name_a_load_beyond_the_fit_and_a_missing_fit(tables, simulated):
    fitted, short = (state_of(tables(simulated(hours), cooling="ONAF")) for hours in (500, 30))
    assert loading.cautions(fitted, 0.7) == []
    assert ["far beyond" in sentence for sentence in loading.cautions(fitted, 1.4)] == [True]
    assert ["No constants" in sentence for sentence in loading.cautions(short, 0.7)] == [True]


def test_only_the_units_own_water_and_gas_are_warned_of():
    rows = [("T1", "oil_water"), ("T1", "c2h2_level"), ("T1", "acidity"), ("T2", "h2_level")]
    found = pd.DataFrame(rows, columns=["equipment_id", "finding"]).assign(
        family="transformer", status="attention", sentence=""
    )
    wet, gassing = loading.insulation_cautions(found, "T1")
    assert "is wet" in wet and "is gassing" in gassing
    assert loading.insulation_cautions(found, "T3") == []
