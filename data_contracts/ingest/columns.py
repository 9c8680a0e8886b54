"""From the user's headers and cells to our names, numbers, units and UTC."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from data_contracts.errors import Problems, quote_list
from data_contracts.ingest.normalize import FileNormalizer, covariate_name, missing_column_message
from data_contracts.parsing import headers, strings
from data_contracts.schema.declaration import Campaign, Parsed


def parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    """The rows of all files in our names, units and UTC.

    Where a quantity's cell is no plain number, `NAME_text` keeps it. For `<1` and `ND`, `NAME_is_bound` is
    true and the value is the bound, missing if unstated.
    """
    problems = Problems()
    files = _normalize_files(raw, campaign, problems)
    if all(file.is_read for file in files):
        problems += _missing_columns(files, campaign)
    problems.raise_if_any()
    _note_unread(files, campaign)
    campaign.headers_read.update(
        {(file.name, ours): theirs for file in files for ours, theirs in file.header_of.items()}
    )
    frames = [pd.DataFrame(file.rows, copy=False) for file in files]
    rows = (pd.concat(frames) if len(frames) > 1 else frames[0]).set_axis(raw.index)
    reason = pd.concat(file.reason for file in files).set_axis(raw.index)
    for name in rows.columns:
        if name.endswith("_is_bound"):
            rows[name] = rows[name].eq(True)
        elif name in ("equipment_id", *campaign.schema.identity) and rows[name].dtype == "str":
            rows[name] = strings.unify_case(rows[name])
    return Parsed(rows, reason)


def match(present: Iterable[str], campaign: Campaign) -> dict[str, str]:
    """The user's header for each of our columns that is present."""
    return {name: matches[0].header for name, matches in headers.match(present, campaign, campaign.name).items()}


def implied_headers(raw: pd.DataFrame, campaign: Campaign) -> dict[str, str]:
    """The user's header for each of our columns, where all files agree and it is not our own name."""
    found = defaultdict(set)
    for file in _normalize_files(raw.groupby("source_file").head(200), campaign, Problems()):
        for ours, matches in file.matches.items():
            if ours in file.header_of and not matches[0].prefix:
                found[ours].add(file.header_of[ours])
    return {ours: min(theirs) for ours, theirs in found.items() if len(theirs) == 1 and ours not in theirs}


def measured_columns(campaign: Campaign) -> list[str]:
    """The names that the campaign's quantities and covariates have in `readings`."""
    covariates = (covariate_name(header, campaign) for header in campaign.manifest.covariates)
    return [*(quantity.name for quantity in campaign.schema.quantities), *covariates]


def _normalize_files(raw: pd.DataFrame, campaign: Campaign, problems: Problems) -> list[FileNormalizer]:
    """Normalize each file on its own, indexed by the row number that a user sees."""
    names, files = raw["source_file"], []
    starts = [0, *np.flatnonzero(names.array[1:] != names.array[:-1]) + 1]
    for start, end in zip(starts, [*starts[1:], len(raw)], strict=True):
        part, name = raw.iloc[start:end], names.iloc[start]
        part = part.set_axis(pd.Index(part["source_row"].to_numpy(), copy=False))
        cells = {header: column for header, column in part.items() if column.notna().any()}
        files.append(FileNormalizer(cells, name, campaign.for_file(name), problems))
        with problems.collect():
            files[-1].read()
    return files


def _missing_columns(files: list[FileNormalizer], campaign: Campaign) -> Iterator[str]:
    """A message for each column that the campaign needs and no file has. Its files may each hold some of them."""
    schema, first, measured = campaign.schema, files[0], set(measured_columns(campaign))
    found = {name for file in files for name in (*file.header_of, *measured.intersection(file.rows))}
    required = [quantity.name for quantity in schema.quantities if quantity.is_required]
    stated = [name for name, column in campaign.manifest.columns.items() if column]
    missing = [name for name in (*required, *stated) if name not in found]
    lacks = {name: missing_column_message(first.location, name, first.headers, campaign) for name in missing}
    lacks |= _missing_covariates(files, found, campaign)
    if campaign.lacks is not None and (measured & found or schema.read):
        campaign.lacks.update(lacks)
    else:
        yield from lacks.values()
    if schema.read:  # A family with instrument files may have sheets that measure nothing.
        return
    if measured & found:
        yield from _files_without_measurements(files, measured, campaign)
    elif not required:
        yield missing_column_message(first.location, schema.quantities[0].name, first.headers, campaign)


def _missing_covariates(files: list[FileNormalizer], found: set[str], campaign: Campaign) -> dict[str, str]:
    used = {headers.match_key(header) for file in files for header in file.header_of.values()}
    return {
        name: f'{files[0].location} has no column "{name}". Mend `covariates:` in {campaign.manifest_name}.'
        for name in campaign.manifest.covariates
        if headers.match_key(name) not in used and covariate_name(name, campaign) not in found
    }


def _files_without_measurements(files: list[FileNormalizer], measured: set[str], campaign: Campaign) -> Iterator[str]:
    for file in files:
        if measured.isdisjoint(file.rows) and measured.isdisjoint(file.header_of) and "tag" not in file.header_of:
            yield (
                f"{file.location} has no column that {campaign.schema.family} measures, "
                f"only {quote_list(file.headers)}. "
                f"Name yours under `columns:` in {campaign.manifest_name}, or list the other files under `files:`."
            )


def _note_unread(files: list[FileNormalizer], campaign: Campaign) -> None:
    if unread := dict.fromkeys(header for file in files for header in file.unread):
        campaign.notes.append(
            f"{campaign.name}: columns that were not read: {quote_list(unread, 20)}. "
            f"To use one, name it under `columns:` or `covariates:` in {campaign.manifest_name}."
        )
