"""A campaign's sheets, temperature tables and waveform files, joined into one row for each acquisition."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any, cast

import pandas as pd

from data_contracts import waveforms
from data_contracts.arrester import plain_tables, temperatures
from data_contracts.arrester.channels import Acquisition
from data_contracts.arrester.manifest import ArresterManifest, Channel, ChannelRole
from data_contracts.errors import InputError, Problems
from data_contracts.ingest import columns
from data_contracts.ingest.admission import ALL_FILES
from data_contracts.parsing.headers import Vocabulary
from data_contracts.readers import tables
from data_contracts.schema.declaration import Campaign, Parsed, Quantity, TextColumn
from data_contracts.schema.manifest import MANIFEST
from data_contracts.waveforms import DamagedRecord, Trace

# A sheet's columns of file names, and the roles that each file may fill. Later ones overrule.
_FILES: dict[str, list[ChannelRole]] = {
    "waveform_file": ["current", "voltage", "uhf_1", "uhf_2"],
    "current_file": ["current", "voltage"],
    "voltage_file": ["voltage"],
    "uhf_file": ["uhf_1", "uhf_2"],
    "uhf_2_file": ["uhf_2"],
}
SHEET_TEXTS = (
    TextColumn(
        "waveform_file", "A record of any of the channels", ("file", "filename", "file name", "record", "waveform")
    ),
    TextColumn("current_file", "A record of the current, and perhaps the voltage", ("leakage current file",)),
    TextColumn("voltage_file", "A record of the voltage"),
    TextColumn("uhf_file", "A record of the first UHF sensor, or of both", ("uhf 1 file", "pd file")),
    TextColumn("uhf_2_file", "A record of the second UHF sensor"),
    TextColumn("current_channel", "The current's channel, where a record holds several arresters"),
    TextColumn("voltage_channel", "The voltage's channel"),
    TextColumn("phase", "The phase, where one name covers a set of three", ("pole",)),
)
RECORD_QUANTITIES = (
    Quantity("current_rate_hz", "Hz", "Sampling rate of `current_wave_ma` and `voltage_wave_kv`", (), (0, 1e13)),
    Quantity("uhf_rate_hz", "Hz", "Sampling rate of `uhf_1_wave_v` and `uhf_2_wave_v`", (), (0, 1e13)),
    Quantity("defects", "dimensionless", "How many faults `defect` names; with any, the row is kept", (), (0, 100)),
)
_PHASE = r"(?i)(?:phase )?(?:[ABCRSTUVWY]|L?[123]|red|yellow|blue)"
_RECORD = "is_record"
_UNNAMED = "no sheet names this record"
_MAX_PROBLEMS = 10

Reader = Callable[[Path], list[Trace]]


def sources(campaign: Campaign) -> dict[str, Path]:
    """Each plain table, which is read only once; and as one source all other files, which refer to one another."""
    plain, others = plain_tables.tell_apart(campaign)
    if not plain and not others and not _manifest(campaign).acquisitions:
        raise _no_data_error(campaign)
    is_data = (
        waveforms.is_waveform(path, _encoding(path, campaign)) or not tables.is_prose(path, campaign) for path in others
    )
    has_others = not plain or _manifest(campaign).acquisitions or any(is_data)
    return ({ALL_FILES: campaign.folder} if has_others else {}) | plain


def read(campaign: Campaign) -> pd.DataFrame:
    """The cells of the campaign's tables other than the plain ones, and a row that lists each of its waveform files."""
    files = plain_tables.tell_apart(campaign)[1]
    named = {
        _as_path(row[name], campaign) for row in _manifest(campaign).acquisitions for name in _FILES if name in row
    }
    records = [
        path
        for path in files
        if path.name.lower().endswith(waveforms.SUFFIXES)
        and (path in named or waveforms.is_waveform(path, _encoding(path, campaign)))
    ]
    others = sorted(set(files).difference(records))
    sheets = [_relative_name(path, campaign) for path in others if not tables.is_prose(path, campaign)]
    if not sheets and not records and not _manifest(campaign).acquisitions:
        raise _no_data_error(campaign)
    listed = pd.DataFrame({"source_file": pd.array([_relative_name(path, campaign) for path in records], dtype="str")})
    parts = [listed.assign(source_row=1, **{_RECORD: True})]
    if sheets:
        parts.append(_read_sheets(sheets, campaign))
    return pd.concat(parts[::-1], ignore_index=True)


def _no_data_error(campaign: Campaign) -> InputError:
    kinds = ", ".join(plain_tables.SUFFIXES)
    return InputError(f"{campaign.name} holds no data file. Add one that ends in {kinds}; a .dat needs its .cfg.")


def _read_sheets(names: list[str], campaign: Campaign) -> pd.DataFrame:
    """The cells of these files, without any that a sheet names as a record, whether or not it looks like one."""
    cells = tables.read(replace(campaign, manifest=campaign.manifest.model_copy(update={"files": names})))
    vocabulary = Vocabulary.of(campaign)
    headers = [header for header in cells if (match := vocabulary.match_header(header)) and match.name in _FILES]
    named = {_as_path(cell, campaign) for header in headers for cell in cells[header].dropna().unique()}
    sheets = [name for name in names if campaign.folder / name not in named]
    return _read_sheets(sheets, campaign) if 0 < len(sheets) < len(names) else cells


def _as_path(cell: object, campaign: Campaign) -> Path:
    return campaign.folder / str(cell).strip().replace("\\", "/")


def _encoding(path: Path, campaign: Campaign) -> str | None:
    return campaign.for_file(_relative_name(path, campaign)).manifest.encoding


def parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    """One row for each acquisition, and a rejected row for each waveform file that is damaged or in no sheet."""
    if _RECORD not in raw:  # A plain table.
        return temperatures.merge_probes(columns.parse(raw, campaign), campaign)
    reader: Reader = lru_cache(maxsize=4)(lambda path: waveforms.read(path, _encoding(path, campaign)))
    is_record = raw[_RECORD].notna()
    records = raw.loc[is_record, "source_file"].tolist()
    cells = [part for part in (raw[~is_record].drop(columns=_RECORD), _listed_in_manifest(campaign)) if len(part)]
    sheets = [columns.parse(pd.concat(cells, ignore_index=True), campaign)] if cells else []
    if records and not any(name in sheet.rows for sheet in sheets for name in _FILES):
        sheets.append(_records_as_acquisitions(records, campaign, reader))
    rows, reason = (pd.concat(parts, ignore_index=True) for parts in zip(*sheets, strict=True))
    rows = rows.drop(columns=[quantity.name for quantity in RECORD_QUANTITIES], errors="ignore")
    rows, reason = temperatures.merge_probes(Parsed(_name_by_phase(rows), reason), campaign)
    if not rows.columns.intersection([*_FILES, *(q.name for q in campaign.schema.quantities)]).size:
        raise InputError(
            f"{campaign.name} has no column for total_current_ma, resistive_current_ma, a section's temperature or "
            f"waveform_file. Name yours under `columns:` in {campaign.manifest_name}, as `total_current_ma: HEADER`."
        )
    return _with_waveforms(Parsed(rows, reason), records, campaign, reader)


def _listed_in_manifest(campaign: Campaign) -> pd.DataFrame:
    cells = pd.DataFrame([{key: str(cell) for key, cell in row.items()} for row in _manifest(campaign).acquisitions])
    return cells.fillna("").assign(source_file=MANIFEST, source_row=cells.index + 1)


def _records_as_acquisitions(records: list[str], campaign: Campaign, reader: Reader) -> Parsed:
    """A row for each record, where there is no sheet. It is dated only if the manifest has a zone."""
    manifest = campaign.manifest
    clocks = [_clock(campaign.folder / name, reader) if manifest.timezone else None for name in records]
    clock = pd.Series(pd.to_datetime(clocks)).dt.tz_localize(manifest.timezone or "UTC", True, "shift_forward")
    rows = pd.DataFrame({"source_file": records, "source_row": 1, "campaign": campaign.name, "waveform_file": records})
    rows["equipment_id"] = manifest.equipment_id or [Path(name).stem for name in records]
    rows["time"] = clock.dt.tz_convert("UTC").dt.as_unit("us")
    return Parsed(rows, pd.Series(None, index=rows.index, dtype="str"))


def _clock(path: Path, reader: Reader) -> datetime | None:
    try:
        return reader(path)[0].clock
    except DamagedRecord:
        return None


def _name_by_phase(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with an id that covers several phases split into `NAME-PHASE`, which form one `group`."""
    if "phase" not in rows:
        return rows
    name, phase = rows["equipment_id"], rows["phase"].where(rows["phase"].str.fullmatch(_PHASE)).str.upper()
    is_set = phase.notna() & (phase.groupby(name).transform("nunique") > 1)
    group = rows["group"].fillna(name.where(is_set)) if "group" in rows else name.where(is_set)
    return rows.assign(equipment_id=name.mask(is_set, name + "-" + phase), group=group)


def _with_waveforms(parsed: Parsed, records: list[str], campaign: Campaign, reader: Reader) -> Parsed:
    """The rows with their waveforms, then a rejected row for each record that is damaged or that no sheet names."""
    rows, reason = parsed
    named = rows.reindex(columns=[*tables.SOURCE, *(text.name for text in SHEET_TEXTS)])
    named = named[named[list(_FILES)].notna().any(axis=1) & reason.isna()]
    found, faults, used = {}, [], set()
    for index, acquisition, paths in _read_acquisitions(named, campaign, reader):
        found[index], source = acquisition.columns(), named.at[index, "source_file"]
        used |= paths
        faults += [(file, f"the record {defect}") for file, defect in acquisition.defects if file != source]
        if acquisition.defects and not acquisition.traces and source in records:
            reason = reason.mask(reason.index == index, f"the record {acquisition.defects[0][1]}")
    unnamed = [name for name in records if (campaign.folder / name).resolve() not in used]
    rows = rows.drop(columns=[text.name for text in SHEET_TEXTS], errors="ignore")
    rows = rows.join(pd.DataFrame.from_dict(found, orient="index")) if found else rows
    return _append_rejected(Parsed(rows, reason), [*faults, *zip(unnamed, repeat(_UNNAMED))], campaign)


def _read_acquisitions(
    named: pd.DataFrame, campaign: Campaign, reader: Reader
) -> Iterator[tuple[int, Acquisition, set[Path]]]:
    """Each row's index, acquisition and files. The first ten errors are raised together at the end."""
    problems = Problems()
    for index, cells in named.to_dict("index").items():
        if len(problems) >= _MAX_PROBLEMS:
            break
        with problems.collect():
            yield index, *_acquisition({key: cell for key, cell in cells.items() if pd.notna(cell)}, campaign, reader)
    problems.raise_if_any()


def _append_rejected(parsed: Parsed, faults: list[tuple[str, str]], campaign: Campaign) -> Parsed:
    """The rows, and one more for each distinct pair of a record and the reason to reject it."""
    rejected = pd.DataFrame([*dict.fromkeys(faults)], columns=["source_file", "reason"], dtype="str")
    sources = rejected[["source_file"]].assign(source_row=1, campaign=campaign.name)
    return Parsed(
        pd.concat([parsed.rows, sources], ignore_index=True),
        pd.concat([parsed.reason, rejected["reason"]], ignore_index=True),
    )


def _acquisition(row: dict[str, Any], campaign: Campaign, reader: Reader) -> tuple[Acquisition, set[Path]]:
    stated = dict(_manifest(campaign).channels)
    for role in cast(list[ChannelRole], ["current", "voltage"]):
        if source := row.get(f"{role}_channel"):
            stated[role] = stated.get(role, Channel()).model_copy(update={"source": source})
    acquisition, paths = Acquisition(stated, campaign.manifest_name), set()
    for column in [name for name in _FILES if name in row]:
        path = campaign.path(row[column], f"{campaign.name}/{row['source_file']}, row {row['source_row']}")
        if path.suffix.lower() == ".dat":
            path = campaign.path(row[column][:-3] + ("CFG" if path.suffix.isupper() else "cfg"), campaign.name)
        paths.add(path.resolve())
        # A role that has a file of its own is not sought in another.
        roles = [role for role in _FILES[column] if column == f"{role}_file" or f"{role}_file" not in row]
        try:
            acquisition.take(
                _relative_name(path, campaign), reader(path), roles, f"{campaign.name}/{_relative_name(path, campaign)}"
            )
        except DamagedRecord as defect:
            acquisition.defects.append((_relative_name(path, campaign), str(defect)))
    return acquisition, paths


def _manifest(campaign: Campaign) -> ArresterManifest:
    return cast(ArresterManifest, campaign.manifest)


def _relative_name(path: Path, campaign: Campaign) -> str:
    return path.relative_to(campaign.folder).as_posix()
