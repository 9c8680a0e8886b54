import sys

import pytest

from assets.factory import versioning
from assets.factory.discovery import FAMILIES


def redone_by(monkeypatch, name, changed):
    """The assets whose code version changes with a module's text or a library's version."""

    def versions():
        versioning.code_version.cache_clear()
        versioning.modules_version.cache_clear()
        return {key: each.code_version for f in FAMILIES.values() for each in f.asset_defs for key in each.table_keys}

    before, original = versions(), getattr(versioning, name)
    with monkeypatch.context() as patch:
        patch.setattr(versioning, name, lambda given: original(given) + "\n# A change." * (given == changed))
        after = versions()
    assert versions() == before
    return {key for key in before if before[key] != after[key]}


@pytest.mark.parametrize("module", ["resources.notifications", "resources.report.site"])
def test_code_that_shapes_no_table_redoes_none(monkeypatch, module):
    assert not redone_by(monkeypatch, "_source_digest", module)


def test_a_module_that_a_room_loads_on_first_use_counts_for_the_assets_that_use_it(monkeypatch):
    redone = redone_by(monkeypatch, "_source_digest", "models.top_oil.features.vmd")
    assert "top_oil/windows" in redone
    assert {key.partition("/")[0] for key in redone} == {"top_oil"}
    assert "top_oil/verdicts" not in redone


def test_a_new_library_redoes_what_uses_it(monkeypatch):
    redone = redone_by(monkeypatch, "library_version", "xgboost")
    assert redone
    assert not any(key.endswith("/cleaned") for key in redone)


def test_every_library_that_the_science_uses_has_a_version():
    modules = [name for name in sys.modules if name.startswith(("assets.", "data_contracts.families."))]
    science = [name for name in versioning.modules_used(modules) if name.startswith(("models", "data_contracts"))]
    libraries = {name for name in versioning.modules_used(science) if not name.startswith(("models", "data_contracts"))}
    assert {"torch", "sklearn", "great_expectations"} <= libraries
    assert [name for name in libraries if not versioning.library_version(name)] == []
