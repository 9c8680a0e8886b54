"""A campaign's spectra, tied to insulator, shed, spot and label by its sample sheets."""

import glob
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from data_contracts.errors import InputError
from data_contracts.ingest import columns, equipment_ids
from data_contracts.parsing.times import UTC_TIME
from data_contracts.readers import tables
from data_contracts.schema.declaration import Campaign, Parsed
from data_contracts.schema.manifest import Manifest
from data_contracts.spectra import formats, inspection
from data_contracts.spectra.scan import Ordinate, Scan, UnusableSpectrum, as_absorbance

_SCAN = ["scan", "scan_name", "scan_time", "scan_ordinate", "scan_wavenumber_per_cm", "scan_values", "scan_problem"]
_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0", ""), False)


class SpectraManifest(Manifest, frozen=True):
    """The further keys of a campaign of spectra.

    Attributes:
        reference: Names or patterns of the spectra of unaged material.
        setup: A name for the spectrometer, crystal and settings, where no sheet gives one.
        measured_as: What the values are in files that do not say; by default it is told from them.
    """

    reference: list[str] | str = []  # noqa: RUF012
    setup: str | None = None
    measured_as: Ordinate | None = None


def read(campaign: Campaign) -> pd.DataFrame:
    """A row for each spectrum as its file holds it, in the columns `scan*`, and the rows of the sample sheets."""
    paths = [path for path in campaign.files(("",)) if formats.is_candidate(path) or _is_named(path, campaign)]
    if not paths:
        raise InputError(f"{campaign.name} holds no spectrum. Add text, JCAMP-DX, OMNIC or OPUS files.")
    records, sheets = [], []
    for path in paths:
        name = path.relative_to(campaign.folder).as_posix()
        try:
            scans = formats.read(path, for_file := campaign.for_file(name))
            cells = None if scans else _sheet(path, name, for_file)
        except (UnusableSpectrum, InputError, OSError) as problem:
            records.append({"source_file": name, "source_row": 1, "scan": name, "scan_problem": str(problem)})
            continue
        if cells is None:
            records += _records(scans, name)
            sheets += _embedded_sheet(scans, name, for_file)
        elif "spectrum" in columns.match(cells.columns, for_file):
            sheets.append(cells.assign(source_file=name))
        else:
            advice = campaign.advice("`columns: {spectrum: HEADER}`")
            raise InputError(f"{campaign.name}/{name} does not say which spectrum each row describes. {advice}")
    spectra = pd.DataFrame(records, columns=[*tables.SOURCE, *_SCAN])
    spectra = spectra.astype(dict.fromkeys(("scan", "scan_name", "scan_ordinate", "scan_problem"), "str"))
    spectra["scan_time"] = pd.to_datetime(spectra["scan_time"], utc=True).astype(UTC_TIME)
    return pd.concat([spectra, *sheets], ignore_index=True).astype({"source_file": "str", "source_row": "int64"})


def parse(raw: pd.DataFrame, campaign: Campaign) -> Parsed:
    """A row for each spectrum, as absorbance against rising wavenumber, with what the sheets say of it."""
    manifest = campaign.manifest
    assert isinstance(manifest, SpectraManifest)
    is_scan = raw["scan"].notna()
    scans = raw.loc[is_scan, [*tables.SOURCE, *_SCAN]].set_index("scan", drop=False)
    if scans.empty:
        raise InputError(f"{campaign.name} has a sample sheet and no spectrum. Give the folder that holds both.")
    default_id = _stated_ids(scans, campaign).fillna(_default_ids(scans))
    described = _match_sheet_rows(raw[~is_scan].drop(columns=_SCAN), scans, campaign)
    bare = scans.loc[~scans.index.isin(described["spectrum"]), tables.SOURCE].reset_index(names="spectrum")
    rows = pd.concat([part for part in (described, bare) if len(part)], ignore_index=True)
    texts = ["equipment_id", "label", "reason", *(text.name for text in campaign.schema.texts)]
    rows = rows.reindex(columns=rows.columns.union([*texts, "time"], sort=False)).astype(dict.fromkeys(texts, "str"))

    listed = scans.reindex(rows["spectrum"]).set_axis(rows.index)
    rows["campaign"] = campaign.name
    rows["equipment_id"] = rows["equipment_id"].fillna(rows["spectrum"].map(default_id))
    rows["time"] = pd.to_datetime(rows["time"], utc=True).astype(UTC_TIME).fillna(listed["scan_time"])
    rows["setup"] = rows["setup"].fillna(manifest.setup) if manifest.setup else rows["setup"]
    marked = rows["is_reference"].fillna("").str.casefold().map(_FLAGS)
    reason = rows.pop("reason").fillna(listed["scan_problem"])
    reason = reason.fillna(('"' + rows["is_reference"] + '" is neither yes nor no').where(marked.isna()))
    rows["is_reference"] = marked.eq(True) | _named_references(rows, manifest, campaign)
    inspected, complaints = inspection.ageing_class(rows)
    for row in (
        rows.assign(complaint=complaints).dropna(subset="complaint").drop_duplicates("complaint").head().itertuples()
    ):
        campaign.notes.append(f"{campaign.name}/{row.source_file}, row {row.source_row}: {row.complaint}.")
    rows["label"] = rows["label"].fillna(inspected)
    rows = rows.drop(columns=[name for name in inspection.COLUMNS if name in rows and rows[name].isna().all()])
    return Parsed(rows.assign(**_absorbances(listed, manifest.measured_as)), reason)


def _is_named(path: Path, campaign: Campaign) -> bool:
    """A file that is asked for by name is tried whatever its ending."""
    return not {path.name, glob.escape(path.name)}.isdisjoint(campaign.manifest.files)


def _spectrum_keys(scans: list[Scan], file: str) -> list[str]:
    """`file`, or `file#name` where it holds several; their numbers stand in for names that repeat."""
    names = [scan.name for scan in scans]
    if len(scans) == 1:
        return [file]
    return [f"{file}#{name}" for name in (names if len({*names} - {""}) == len(names) else range(1, len(names) + 1))]


def _records(scans: list[Scan], file: str) -> list[dict[str, object]]:
    return [
        {
            "source_file": file,
            "source_row": number,
            "scan": key,
            "scan_name": scan.name or None,
            "scan_time": scan.time,
            "scan_ordinate": scan.ordinate,
            "scan_wavenumber_per_cm": scan.wavenumber_per_cm.astype(np.float32),
            "scan_values": scan.values.clip(-1e30, 1e30).astype(np.float32),
        }
        for number, (key, scan) in enumerate(zip(_spectrum_keys(scans, file), scans, strict=True), 1)
    ]


def _embedded_sheet(scans: list[Scan], file: str, campaign: Campaign) -> list[pd.DataFrame]:
    """The sample sheet that a table of many spectra holds in its rows of notes, if it does."""
    headers = columns.match(list(scans[0].notes), campaign) if scans[0].notes else {}
    if not headers.keys() - {"spectrum"}:
        return []
    used = [header for name, header in headers.items() if name != "spectrum"]
    sheet = pd.DataFrame([scan.notes for scan in scans], columns=used, dtype="str").fillna("")
    keys = {headers.get("spectrum", "spectrum"): _spectrum_keys(scans, file)}
    return [sheet.assign(**keys, source_file=file, source_row=range(1, len(scans) + 1))]


def _sheet(path: Path, name: str, campaign: Campaign) -> pd.DataFrame:
    """The cells of a table that speaks of spectra, insulators or labels."""
    if name.lower().endswith(tables.SUFFIXES):
        cells = tables.read_file(path, f"{campaign.name}/{name}", campaign)
        if columns.match(cells.columns, campaign).keys() & {"spectrum", "equipment_id", "label"}:
            return cells
    raise UnusableSpectrum("no column of wavenumbers with values beside it, and no sample sheet either")


def _stated_ids(scans: pd.DataFrame, campaign: Campaign) -> pd.Series:
    """The manifest's `equipment_id` for each spectrum, where it states one."""

    def stated(file: str) -> str | None:
        for_file = campaign.for_file(file)
        return (
            for_file.manifest.equipment_id and equipment_ids.default_ids(file, pd.RangeIndex(1), False, for_file).item()
        )

    return scans["source_file"].map(stated).astype("str")


def _default_ids(scans: pd.DataFrame) -> pd.Series:
    """The equipment of a spectrum that no sheet describes: its name or its file's stem, with the path if need be."""
    paths = [PurePosixPath(file) for file in scans["source_file"]]
    parts = [key.removeprefix(file) for key, file in zip(scans.index, scans["source_file"], strict=True)]
    long = pd.Series([f"{path.with_suffix('')}{part}" for path, part in zip(paths, parts, strict=True)], scans.index)
    is_named = scans["scan"] == scans["source_file"] + "#" + scans["scan_name"]
    short = scans["scan_name"].where(is_named).fillna(long.str.replace(r"^[^#]*/", "", regex=True))
    return short.where(long.groupby(short).transform("nunique") == 1, long)


def _match_sheet_rows(cells: pd.DataFrame, scans: pd.DataFrame, campaign: Campaign) -> pd.DataFrame:
    """A row for each spectrum that a sheet names, and for each sheet row that names none, with a `reason`."""
    if cells.empty:
        return pd.DataFrame(columns=["spectrum"])
    rows, reason = columns.parse(cells, campaign)
    rows = rows.assign(reason=reason).reindex(columns=rows.columns.union(["reason", "spectrum"], sort=False))
    for name, sheet in cells.groupby("source_file"):
        if "equipment_id" not in columns.match(list(sheet.dropna(axis=1, how="all").columns), campaign):
            rows.loc[rows["source_file"] == name, "equipment_id"] = None

    index, files = _index_by_name(scans), scans["source_file"].to_dict()
    found, problems = [], []
    for sheet, given in zip(rows["source_file"], rows["spectrum"].fillna(""), strict=True):
        spelling = given.replace("\\", "/").removeprefix("./").casefold()
        keys = index.get(f"{PurePosixPath(sheet).parent}/".casefold() + spelling) or index.get(spelling, [])
        holders = sorted({files[key] for key in keys})
        found.append(keys if len(holders) == 1 else [None])
        problems.append(
            None
            if len(holders) == 1
            else f'"{given}" could be {" or ".join(holders[:2])}'
            if keys
            else f'the campaign has no spectrum "{given}"'
        )
    rows["reason"] = rows["reason"].fillna(pd.Series(problems, rows.index, "str"))
    rows = rows.assign(spectrum=found).explode("spectrum", ignore_index=True)
    is_again = rows["spectrum"].notna() & rows.duplicated("spectrum", keep="last")
    return rows.assign(reason=rows["reason"].mask(is_again, "a later row describes the same spectrum"))


def _index_by_name(scans: pd.DataFrame) -> dict[str, list[str]]:
    """The keys of the spectra that each way of writing a spectrum's or a file's name can mean."""
    index = defaultdict(list)
    for key, file, name in zip(scans.index, scans["source_file"], scans["scan_name"].fillna(""), strict=True):
        path, part = PurePosixPath(file), key.removeprefix(file)
        forms = {file, path.name, path.stem, str(path.with_suffix(""))}
        forms |= {form + ending for form in forms for ending in (part, f"#{name}")} | {name if part else file}
        for spelling in {form.casefold() for form in forms if form}:
            index[spelling].append(key)
    return index


def _named_references(rows: pd.DataFrame, manifest: SpectraManifest, campaign: Campaign) -> np.ndarray:
    patterns = [manifest.reference] if isinstance(manifest.reference, str) else manifest.reference
    is_named = np.zeros(len(rows), dtype=bool)
    for pattern in patterns:
        form = pattern.replace("\\", "/").strip("/").casefold()
        forms = [f"{before}{form}{after}" for before in ("", "*/", "*#") for after in ("", "/*", "#*")]
        matches = [
            unit == form or key == form or any(fnmatchcase(key, form) for form in forms)
            for key, unit in zip(
                *(rows[name].fillna("").str.casefold() for name in ("spectrum", "equipment_id")), strict=True
            )
        ]
        if not any(matches) and not manifest.files:
            raise InputError(f"{campaign.manifest_name}: `reference: {pattern}` names no spectrum here. Mend the name.")
        is_named |= matches
    return is_named


def _absorbances(scans: pd.DataFrame, measured_as: Ordinate | None) -> dict[str, pd.Series]:
    valid = scans[scans["scan_values"].notna()]
    stated = valid["scan_ordinate"].fillna("")
    converted = map(
        as_absorbance, valid["scan_wavenumber_per_cm"], valid["scan_values"], [kind or measured_as for kind in stated]
    )
    table = pd.DataFrame(converted, valid.index, ["wavenumber_per_cm", "absorbance", "measured_as"])
    return {
        "points": table["absorbance"].map(len).astype(float),
        "measured_as": table["measured_as"].astype("str"),
        "lowest_per_cm": table["wavenumber_per_cm"].map(lambda axis: axis[0]).astype(float).round(2),
        "highest_per_cm": table["wavenumber_per_cm"].map(lambda axis: axis[-1]).astype(float).round(2),
        "wavenumber_per_cm": table["wavenumber_per_cm"],
        "absorbance": table["absorbance"],
    }
