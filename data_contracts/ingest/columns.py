"""From the user's headers and cells to our names, numbers, units and UTC."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from data_contracts.errors import Problems, listed
from data_contracts.ingest.normalize import Translation, covariate_name, no_column
from data_contracts.parsing import headers, strings
from data_contracts.schema.declaration import Campaign, Parsed


def parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    """Every row in our names, units and UTC.

    Where a quantity's cell is no plain number, `NAME_text` keeps it. For `<1` and `ND`, `NAME_is_bound` is
    true and the value is the bound, missing if unstated.
    """
    problems = Problems()
    files = _translated(raw, campaign, problems)
    if all(file.is_read for file in files):
        problems += _absent(files, campaign)
    problems.refuse()
    _note_unread(files, campaign)
    frames = [pd.DataFrame(file.rows, copy=False) for file in files]
    rows = (pd.concat(frames) if len(frames) > 1 else frames[0]).set_axis(raw.index)
    reason = pd.concat(file.reason for file in files).set_axis(raw.index)
    for name in rows.columns:
        if name.endswith("_is_bound"):
            rows[name] = rows[name].eq(True)
        elif name in ("equipment_id", *campaign.schema.identity) and rows[name].dtype == "str":
            rows[name] = strings.in_one_case(rows[name])
    return Parsed(rows, reason)


def match(present: Iterable[str], campaign: Campaign) -> dict[str, str]:
    """The user's header for each of our columns that is present."""
    return {name: claims[0].header for name, claims in headers.match(present, campaign, campaign.name).items()}


def implied(raw: pd.DataFrame, campaign: Campaign) -> dict[str, str]:
    """The user's header for each of our columns, where all files agree and it is not our own name."""
    found = defaultdict(set)
    for file in _translated(raw.groupby("source_file").head(200), campaign, Problems()):
        for ours, claims in file.claims.items():
            if ours in file.taken and not claims[0].prefix:
                found[ours].add(file.taken[ours])
    return {ours: min(theirs) for ours, theirs in found.items() if len(theirs) == 1 and ours not in theirs}


def measures(campaign: Campaign) -> list[str]:
    """The names that the campaign's quantities and covariates have in `readings`."""
    covariates = (covariate_name(header, campaign) for header in campaign.manifest.covariates)
    return [*(quantity.name for quantity in campaign.schema.quantities), *covariates]


def _translated(raw: pd.DataFrame, campaign: Campaign, problems: Problems) -> list[Translation]:
    """Each file on its own, with the columns that it has, indexed by the row that a user sees."""
    names, files = raw["source_file"], []
    starts = [0, *np.flatnonzero(names.array[1:] != names.array[:-1]) + 1]
    for start, end in zip(starts, [*starts[1:], len(raw)], strict=True):
        part, name = raw.iloc[start:end], names.iloc[start]
        part = part.set_axis(pd.Index(part["source_row"].to_numpy(), copy=False))
        cells = {header: column for header, column in part.items() if column.notna().any()}
        files.append(Translation(cells, name, campaign.for_file(name), problems))
        with problems.gathered():
            files[-1].read()
    return files


def _absent(files: list[Translation], campaign: Campaign) -> Iterator[str]:
    """What the campaign needs and no file has. Its files may each hold some of the columns."""
    schema, manifest, first = campaign.schema, campaign.manifest, files[0]
    measured = set(measures(campaign))
    found = {name for file in files for name in (*file.taken, *measured.intersection(file.rows))}
    required = [quantity.name for quantity in schema.quantities if quantity.is_required]
    stated = [name for name, column in manifest.columns.items() if column]
    for name in dict.fromkeys([*required, *stated]):
        if name not in found:
            yield no_column(first.place, name, first.headers, campaign)
    taken = {headers.key(header) for file in files for header in file.taken.values()}
    for name in manifest.covariates:
        if headers.key(name) not in taken and covariate_name(name, campaign) not in found:
            yield f'{first.place} has no column "{name}". Mend `covariates:` in {campaign.manifest_name}.'
    if schema.read:
        return
    if not measured & found and not required:
        yield no_column(first.place, schema.quantities[0].name, first.headers, campaign)
    for file in files if measured & found else ():
        if measured.isdisjoint(file.rows) and measured.isdisjoint(file.taken) and "tag" not in file.taken:
            yield (
                f"{file.place} has no column that {schema.family} measures, only {listed(file.headers)}. "
                f"Name yours under `columns:` in {campaign.manifest_name}, or list the other files under `files:`."
            )


def _note_unread(files: list[Translation], campaign: Campaign) -> None:
    if unread := dict.fromkeys(header for file in files for header in file.unread):
        campaign.notes.append(
            f"{campaign.name}: columns that were not read: {listed(unread, 20)}. "
            f"To use one, name it under `columns:` or `covariates:` in {campaign.manifest_name}."
        )
