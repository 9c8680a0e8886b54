"""Tables as they stand in CSV, Excel and Parquet files: the user's headers, and every cell as text."""

from pathlib import Path

import pandas as pd

from data_contracts.refusal import Refusal
from data_contracts.schema import Campaign

SUFFIXES = (".csv", ".csv.gz", ".xlsx", ".xls", ".parquet")
SOURCE = ["source_file", "source_row"]


def read(campaign: Campaign) -> pd.DataFrame:
    """All of a campaign's tables, one under another. A blank cell is empty text; an absent column is missing."""
    paths = campaign.files(SUFFIXES)
    if not paths:
        raise Refusal(f"{campaign.name} holds no data file. Add one that ends in {', '.join(SUFFIXES)}.")
    names = [path.relative_to(campaign.folder).as_posix() for path in paths]
    tables = [
        read_file(path, f"{campaign.name}/{name}").assign(source_file=name)
        for path, name in zip(paths, names, strict=True)
    ]
    return pd.concat(tables, ignore_index=True)


def read_file(path: Path, shown_as: str) -> pd.DataFrame:
    """One file's rows, each with the `source_row` at which a user sees it."""
    try:
        if path.suffix.lower() == ".parquet":
            table, first_row = pd.read_parquet(path).reset_index(drop=True).astype("str"), 1
        elif path.suffix.lower() in (".xlsx", ".xls"):
            table, first_row = pd.read_excel(path, engine="calamine", dtype="str", na_filter=False), 2
        else:
            table, first_row = pd.read_csv(path, dtype="str", na_filter=False, skip_blank_lines=False), 2
    except Exception as error:  # Each parser has errors of its own for a damaged file.
        raise Refusal(f"{shown_as} cannot be read: {error}. Export it again.") from error
    table = table.rename(columns=str).fillna("")
    table = table[table.ne("").any(axis=1)]
    if table.empty:
        raise Refusal(f"{shown_as} has no rows. Export it again, or take it out of the campaign.")
    return table.assign(source_row=table.index + first_row)
