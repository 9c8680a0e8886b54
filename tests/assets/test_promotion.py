"""Steps and serving, on a family whose model is one number: degrees of oil for each unit of load."""

import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from assets.factory.decorators import Family
from assets.factory.inputs import Inputs
from data_contracts.families.top_oil import SCHEMA
from models.assessment.status import Limits
from models.ml import devices
from models.ml.artifact import Candidate, ModelArtifact
from resources.home import Home
from resources.lake.readings import ReadingsView
from resources.lake.store import PartMetadata, content_digest
from resources.run_settings import RunSettings

TIME = pd.date_range("2026-01-01", periods=400, freq="h", tz="UTC")


class Threshold(Limits):
    oil_c: float = 90


class Toy:
    def __init__(self, folder):
        self.home, self.calls, self.weight, self.during_training = Home(folder), Counter(), "slope", lambda: None
        self.alarm, self.learned = lambda main: "No alarm was ever raised.", lambda windows: windows
        self.family = family = Family(SCHEMA, Threshold, None)

        def errors(model, rows):
            return (rows["top_oil_c"] - model.settings[self.weight] * rows["load_pu"]) ** 2

        @family.asset
        def windows(readings):
            self.calls["windows"] += 1
            return readings

        @family.candidate(alarm_candidate="A further output of the same fit.")
        def candidate(windows, seed):
            self.calls["candidate"] += 1
            self.during_training()
            self.learned_from = set(windows["campaign"])
            held = windows[len(windows) * 4 // 5 :]
            recent = windows.drop(held.index)[-80:]
            model = ModelArtifact({self.weight: recent["top_oil_c"].sum() / recent["load_pu"].sum()})
            holdout = held.assign(loss=errors(model, held), baseline_loss=(held["top_oil_c"] - 45) ** 2)
            main = Candidate(model, "a slope", "K²", "a constant", holdout, self.learned(windows))
            return replace(main, others={"alarm": self.alarm(main)})

        family.promotion(lambda model, rows: errors(model, rows).to_numpy())

        @family.promotion
        def alarm_loss(model, rows):
            return errors(model, rows).to_numpy()

        @family.asset
        def assessments(readings, model, alarm_model, limits):
            self.calls["assessments"] += 1
            slope, alarm = (each.settings[self.weight] if each else np.nan for each in (model, alarm_model))
            return readings.assign(slope=slope, alarm=alarm)

    def publish(self, name, hours, slope=60, unit="T1", use="train", origin="measured", shuffled=False):
        random = np.random.default_rng(0)
        load = random.uniform(0.3, 1.2, len(TIME))
        oil = slope * (random.permutation(load) if shuffled else load) + random.normal(size=len(TIME))
        rows = pd.DataFrame({"campaign": name, "equipment_id": unit, "time": TIME, "load_pu": load, "top_oil_c": oil})
        rows = rows[hours].assign(source_file="a.csv", source_row=2)
        span = {"first_time": rows["time"].min(), "last_time": rows["time"].max()}
        self.home.lake.write(
            "top_oil/readings",
            rows,
            PartMetadata(content_digest(rows) + use + origin, origin=origin, use=use, **span),
            name,
        )

    def night(self, train=True, **choices):
        """Bring every step up to date; give the row of `model`."""
        self.calls.clear()
        run_settings = RunSettings(folder=str(self.home.root), reuse=True, **choices)
        for asset_def in self.family.asset_defs:
            if train or not asset_def.trains:
                asset_def.refresh(run_settings)
        return self.home.lake.read("top_oil/model").iloc[0]

    def stale(self):
        run_settings = RunSettings(folder=str(self.home.root))
        readings = run_settings.readings("top_oil")
        return [
            asset_def.name for asset_def in self.family.asset_defs if not asset_def.is_current(run_settings, readings)
        ]

    @property
    def slope(self):
        return self.home.lake.read("top_oil/assessments")["slope"].iloc[0].round(-1)


@pytest.fixture
def toy(user):
    toy = Toy(user.home)
    toy.publish("first", slice(200))
    assert toy.night().served_version == 1
    return toy


@pytest.fixture
def promoted(toy):
    toy.publish("second", slice(200, 400), slope=70)
    assert toy.night().served_version == 2
    return toy


def test_nothing_new_redoes_nothing(promoted):
    assert promoted.stale() == []
    promoted.night()
    assert not promoted.calls


def test_a_changed_limit_reassesses_and_is_kept_with_the_result(toy):
    (toy.home.root / "settings.yaml").write_text("limits: {top_oil: {oil_c: 80}}")
    toy.night()
    assert toy.calls == {"assessments": 1}
    stored = toy.home.lake.metadata("top_oil/assessments")
    assert (stored.limits, stored.model_version) == ('{"units":{},"oil_c":80.0}', 1)


@pytest.mark.parametrize("unit", ["T1", "T2"])
def test_a_campaign_to_assess_retrains_nothing_and_is_never_learned_from(toy, unit):
    toy.publish("another", slice(200, 400), slope=20, unit=unit, use="assess")
    toy.night()
    assert toy.calls == {"windows": 1, "assessments": 1}
    toy.night(seed=1)
    assert toy.learned_from == {"first"}


def test_a_campaign_turned_over_to_training_is_learned_from(toy):
    toy.publish("second", slice(200, 400), use="assess")
    toy.night()
    toy.publish("second", slice(200, 400))
    toy.night()
    assert toy.learned_from == {"first", "second"}


def test_an_equal_candidate_leaves_the_served_model_and_its_verdicts(toy):
    row = toy.night(seed=1)
    assert (row.served_version, row.candidate_version, row.is_promoted) == (1, 2, False)
    assert "does not beat the served model" in row.reason
    assert toy.calls == {"candidate": 1}


def test_a_candidate_trained_on_corrupted_values_is_not_promoted(toy):
    toy.publish("first", slice(200), shuffled=True)
    assert toy.night().served_version == 1


def test_a_look_back_uses_no_model_that_knows_later_and_displaces_none(promoted):
    assert promoted.night(train=False, as_of=str(TIME[250])).served_version == 1
    row = promoted.night(train=False, as_of=str(TIME[100]))
    assert "hidden" in row.reason
    assert np.isnan(promoted.slope)
    assert promoted.night(as_of=str(TIME[100])).served_version == 3
    assert promoted.night(train=False).served_version == 2
    assert promoted.night().served_version == 2


def test_a_look_back_does_not_displace_an_older_model_either(toy):
    toy.publish("second", slice(200, 400), slope=70)
    assert toy.night(as_of=str(TIME[390])).served_version == 1


def test_a_model_of_a_withdrawn_campaign_is_retired(promoted):
    promoted.home.lake.keep_only("top_oil/readings", ["first"])
    row = promoted.night(train=False)
    assert (row.served_version, promoted.slope) == (1, 60)
    assert "Version 2 is retired: it learned from second" in row.reason


def test_a_model_of_the_other_origin_is_retired(toy):
    toy.publish("first", slice(200), origin="simulated")
    assert "learned from measured data" in toy.night(train=False).reason
    assert np.isnan(toy.slope)
    assert toy.night().served_version == 2


def test_a_model_that_no_longer_fits_loses_the_contest(toy):
    toy.weight = "gain"
    row = toy.night(seed=1)
    assert row.served_version == 2
    assert "no longer fits" in row.reason


def test_a_model_that_breaks_while_assessing_gives_way_to_the_rules_and_is_trained_again(toy):
    toy.weight = "gain"
    toy.publish("another", slice(50), unit="T2", use="assess")
    toy.night(train=False)
    assert np.isnan(toy.slope)
    assert "KeyError" in toy.night(train=False).reason
    assert (toy.night().served_version, toy.slope) == (2, 60)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda main: "No alarm was ever raised.", "No alarm was ever raised."),
        (lambda main: replace(main, holdout=main.holdout.assign(baseline_loss=0.0)), "does not beat a constant"),
        (lambda main: replace(main, objection="It raises too many false alarms."), "too many false alarms"),
    ],
)
def test_a_further_output_is_not_served_on_the_merit_of_the_main_one(toy, change, reason):
    toy.alarm = change
    toy.publish("second", slice(200, 400), slope=70)
    assert toy.night().served_version == 2
    assert reason in toy.home.lake.read("top_oil/alarm_model")["reason"].item()
    assert toy.home.lake.read("top_oil/assessments")["alarm"].isna().all()


def test_a_further_output_is_promoted_and_rolled_back_on_its_own(toy, user):
    toy.alarm = lambda main: main
    assert not toy.night(seed=1).is_promoted
    assert toy.home.lake.read("top_oil/assessments")["alarm"].round(-1).eq(60).all()
    assert "no model of 'siren'" in user.call("models", "rollback", "top_oil", "--output", "siren").err
    user.succeed("models", "rollback", "top_oil", "--output", "alarm")
    assert toy.night(seed=1).served_version == 1
    assert toy.home.lake.read("top_oil/assessments")["alarm"].isna().all()


def test_of_two_served_models_only_the_broken_one_is_retired(toy):
    toy.alarm = lambda main: replace(main, model=ModelArtifact({}))
    toy.night(seed=1)
    registry = toy.home.registry("top_oil")
    assert (list(registry.deployment().broken), list(registry.of("alarm").deployment().broken)) == ([], [1])
    assert toy.slope == 60


def test_only_a_campaign_that_was_learned_from_retires_a_model(user):
    toy = Toy(user.home)
    toy.learned = lambda windows: windows[windows["campaign"] == "a"]
    for name, unit in (("a", "T1"), ("b", "T2"), ("c", "T3")):
        toy.publish(name, slice(200), unit=unit)
    toy.night()
    card = toy.home.registry("top_oil").card(1)
    assert (card.campaigns, card.unused, card.held_out) == (["a"], ["b"], ["c"])
    toy.home.lake.keep_only("top_oil/readings", ["a"])
    assert toy.night(train=False).served_version == 1


def test_a_deleted_version_leaves_the_line(promoted):
    shutil.rmtree(promoted.home.registry("top_oil").root / "v0002")
    assert promoted.night().served_version == 1


def test_a_rollback_holds_until_it_is_released(promoted, user):
    assert "version 1" in user.succeed("models", "rollback", "top_oil").out
    promoted.publish("second", slice(200, 400), slope=80)
    row = promoted.night()
    assert (row.served_version, row.candidate_version, row.is_held, promoted.slope) == (1, 3, True, 60)
    assert [line.split(",")[2] for line in user.succeed("models").out.splitlines()[1:]] == [
        "held",
        "passed over",
        "waiting",
    ]
    user.succeed("models", "release", "top_oil")
    assert (promoted.night().served_version, promoted.slope) == (3, 80)


def test_a_rollback_can_reach_the_rules_or_any_version_that_exists(promoted, user):
    for _ in range(2):
        user.succeed("models", "rollback", "top_oil")
    assert pd.isna(promoted.night().served_version)
    assert "nothing to roll back" in user.call("models", "rollback", "top_oil").err
    assert "no version 9" in user.call("models", "rollback", "top_oil", "--to", 9).err
    user.succeed("models", "rollback", "top_oil", "--to", 2)
    assert promoted.night().served_version == 2


def test_inputs_that_change_under_a_step_leave_no_stamp_on_its_result(toy):
    windows, metadata = toy.home.lake.read("top_oil/windows"), toy.home.lake.metadata("top_oil/windows")
    changes = iter(range(9))
    toy.during_training = lambda: toy.home.lake.write(
        "top_oil/windows", windows, replace(metadata, learnable_digest=str(next(changes)))
    )
    toy.night(seed=1)
    assert toy.home.lake.metadata("top_oil/candidate").cache_key == ""


def test_version_ten_is_newer_than_version_nine(toy):
    for name, version in (("a", 9), ("b", 10)):
        toy.home.lake.write(f"top_oil/{name}", pd.DataFrame({"x": [1]}), PartMetadata(model_version=version))
    run_settings = RunSettings(folder=str(toy.home.root))
    inputs = Inputs(run_settings, ReadingsView(toy.home.lake, "top_oil", run_settings.now), Threshold)
    assert inputs.provenance(["a", "b"]).model_version == 10


def test_a_missing_upstream_says_what_to_materialize(toy):
    shutil.rmtree(toy.home.lake.root / "top_oil" / "windows")
    with pytest.raises(Exception, match="Materialize top_oil/windows first"):
        toy.family.asset_defs[1].refresh(RunSettings(folder=str(toy.home.root)))


def test_a_card_names_the_device_that_trained_it(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "find_gpu", lambda: (None, "A card"))
    toy = Toy(tmp_path)
    toy.during_training = lambda: devices.train_on_best(lambda device: None)
    toy.publish("plant", slice(300))
    toy.night()
    with devices.gpu_allowed():
        toy.night(seed=1)
    assert [toy.home.registry("top_oil").card(version).device for version in (1, 2)] == ["CPU", "A card"]
