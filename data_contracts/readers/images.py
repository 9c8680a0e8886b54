"""Thermal images that a table names, as small grey thumbnails."""

import numpy as np
import pandas as pd

from data_contracts.errors import InputError, Problems
from data_contracts.schema.declaration import Campaign

SIDE = 64
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")


def thumbnails(rows: pd.DataFrame, column: str, campaign: Campaign) -> pd.Series:
    """The bytes of each image that `column` names: 64 by 64 pixels, from its coldest (0) to its hottest (255)."""
    from PIL import Image

    found, problems = {}, Problems()
    named = rows.dropna(subset=column).drop_duplicates(column)
    for name, file, row in named[[column, "source_file", "source_row"]].itertuples(index=False):
        location = f"{campaign.name}/{file}, row {row}"
        try:
            with Image.open(campaign.path(name, location), formats=_FORMATS) as image:
                grey = np.asarray(image.convert("F").resize((SIDE, SIDE), Image.Resampling.BILINEAR))
        except InputError as error:
            problems += error.problems
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            problems.append(f"{location}: {name} cannot be read: {error}. Export it again as PNG, JPEG or TIFF.")
        else:
            grey = np.nan_to_num(grey - np.nanmin(grey))
            found[name] = (255 * grey / (grey.max() or 1)).round().astype(np.uint8).tobytes()
    problems.raise_if_any()
    return rows[column].astype(object).map(found)
