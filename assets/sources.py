"""The source assets: what users write, and the arrester paper's measurements. Observing one records its version."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import dagster as dg

from assets.factory.asset_def import AssetDef
from assets.factory.versioning import digest
from data_contracts.arrester import paper_tables
from data_contracts.errors import InputError
from data_contracts.families import FAMILIES
from data_contracts.registers import events
from resources.fs.file_signature import file_digest
from resources.home import Home
from resources.run_settings import RunSettings
from resources.settings import SETTINGS

GROUP = "sources"
EQUIPMENT, EVENTS, OUTLOOK = (dg.AssetKey([GROUP, name]) for name in ("equipment", "events", "outlook"))
PAPER_MEASUREMENTS = dg.AssetKey([GROUP, "paper_measurements"])
PULLS = dg.AssetKey([GROUP, "pulls"])
_REGISTERS = {
    EQUIPMENT: "`equipment.csv`: each unit's site, nameplate and criticality.",
    EVENTS: "`events.csv`: repairs, replacements, oil processing, inspections and acknowledgements.",
    OUTLOOK: "`outlook.csv`: the expected weather and load.",
}


def limits_key(family: str) -> dg.AssetKey:
    """The key of a family's limits."""
    return dg.AssetKey([GROUP, f"{family}_limits"])


def files_key(family: str) -> dg.AssetKey:
    """The key of a family's campaign files."""
    return dg.AssetKey([GROUP, f"{family}_files"])


def read_by(asset_def: AssetDef) -> list[dg.AssetKey]:
    """The sources that an asset's parameters name, and the paper's measurements if its module reads them."""
    named = {key.path[-1]: key for key in _REGISTERS} | {"limits": limits_key(asset_def.family)}
    reads_paper = any(function.__globals__.get("paper_tables") is paper_tables for function in asset_def.functions)
    return [*(named[name] for name in asset_def.input_names if name in named), *[PAPER_MEASUREMENTS] * reads_paper]


def watched_files(home: Home) -> list[Path]:
    """The files beside the campaigns on which results depend."""
    return [home.root / SETTINGS, *(_register_path(home, key) for key in _REGISTERS)]


def versions(home: Home) -> dict[dg.AssetKey, str]:
    """A digest of the content of each source that a user edits."""
    limits = home.settings().limits
    of_files = {key: file_digest(_register_path(home, key)) or "absent" for key in _REGISTERS}
    with suppress(InputError):
        of_files[EVENTS] = _digest_of_work(_register_path(home, EVENTS), of_files[EVENTS])
    return of_files | {limits_key(family): digest(limits.get(family, {})) for family in FAMILIES}


@lru_cache(maxsize=2)
def _digest_of_work(path: Path, _content: str) -> str:
    """A digest of the work that was done. Other notes would send every family through its jobs, for nothing."""
    table = events.read_events(path)
    is_work = table["event"].isin(events.WORK)
    return digest(table.loc[is_work, ["equipment_id", "event", "time", "family", "finding"]].to_numpy().tolist())


def _register_path(home: Home, key: dg.AssetKey) -> Path:
    return home.root / f"{key.path[-1]}.csv"


_EDITED = _REGISTERS | {
    limits_key(family): f"The standards' limits, with the changes under `limits.{family}` in `{SETTINGS}`."
    for family in FAMILIES
}


with warnings.catch_warnings(category=dg.BetaWarning, action="ignore"):
    _observable = dg.multi_observable_source_asset(
        specs=[dg.AssetSpec(key, description=text, group_name=GROUP) for key, text in _EDITED.items()], can_subset=True
    )


@_observable
def observe(context: dg.AssetExecutionContext, workspace: RunSettings) -> Iterator[dg.ObserveResult]:
    """Records the version of each register and of each family's limits."""
    try:
        found = versions(workspace.home)
    except InputError as error:
        raise dg.Failure(str(error)) from None
    for key in sorted(context.selected_asset_keys):
        yield dg.ObserveResult(asset_key=key, data_version=dg.DataVersion(found[key]))


ASSETS: list[dg.AssetsDefinition | dg.AssetSpec] = [
    observe,
    *(
        dg.AssetSpec(
            files_key(family),
            deps=[PULLS],
            description="The files in `campaigns/`, which are never changed. Each partition of `raw` lists its own.",
            group_name=GROUP,
        )
        for family in FAMILIES
    ),
    dg.AssetSpec(
        PAPER_MEASUREMENTS,
        description="The six measured specimens of the arrester paper's Tables 1-9, which come with gridhealth.",
        group_name=GROUP,
    ),
]
