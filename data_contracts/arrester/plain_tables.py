"""Plain tables: those in which each row is a whole acquisition, as a monitor writes them. They need no other file."""

import re
from functools import cache
from pathlib import Path

from data_contracts import waveforms
from data_contracts.parsing.headers import Vocabulary
from data_contracts.readers import tables
from data_contracts.schema.declaration import Campaign

SUFFIXES = tuple(dict.fromkeys([*tables.SUFFIXES, *waveforms.SUFFIXES]))
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_MAX_HEADER_BYTES = 4096
_MEASURED = re.compile(r".*_ma|section_\d_c")
# Records are other files, an acquisition's probes may lie in several, and all the files settle what a phase is called.
_NEEDS_OTHER_FILES = re.compile(r".*_(file|channel|rate_hz)|defects|section|phase")


def tell_apart(campaign: Campaign) -> tuple[dict[str, Path], list[Path]]:
    """A campaign's plain tables by name, and its other files.

    Each night looks at every file, so only the first line counts. It must name the arrester, the time and a current or
    a section's temperature. An empty file counts too, so that the rows that it had still stand.
    """
    vocabulary = Vocabulary.of(campaign)

    @cache
    def is_plain(line: bytes) -> bool:
        cells = re.split("[,;\t]", line.decode(campaign.manifest.encoding or "utf-8-sig", "replace"))
        names = {match.name for cell in cells if (match := vocabulary.match_header(cell.strip().strip('"')))}
        is_whole = {"equipment_id", "time"} <= names and any(map(_MEASURED.fullmatch, names))
        return not line or (is_whole and not any(map(_NEEDS_OTHER_FILES.fullmatch, names)))

    plain, others = {}, []
    for path in campaign.files(SUFFIXES):
        name = path.relative_to(campaign.folder).as_posix().encode(errors="replace").decode()
        # An override may give the headers another meaning.
        has_own_columns = campaign.for_file(name).manifest.columns != campaign.manifest.columns
        if path.suffix.lower() in _TEXT_SUFFIXES and not has_own_columns and is_plain(_first_line(path)):
            plain[name] = path
        else:
            others.append(path)
    return plain, others


def _first_line(path: Path) -> bytes:
    with tables.parser_errors_as_input_errors(path.name), path.open("rb") as file:
        return file.readline(_MAX_HEADER_BYTES)
