"""Brings one file or sheet, wide or long, into our column names, units and UTC."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import pandas as pd

from data_contracts.errors import InputError, Problems, quote_list
from data_contracts.ingest import equipment_ids, time_columns
from data_contracts.parsing import headers, numbers, open_units, strings, times
from data_contracts.parsing.headers import HeaderMatch, Vocabulary, match_key
from data_contracts.readers import header_detection, historian
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity

_RESERVED = re.compile(
    r"campaign|equipment_id|time|utc_offset_min|label|status|reason|(is|source)_.*|.*_(text|is_bound|h)"
)


@dataclass
class FileNormalizer:
    """Turns one file's `cells`, by the user's header, into `rows`, by our column name.

    Attributes:
        header_of: The header that each of our columns came from.
        is_read: Whether the headers were understood.
        questions: For each column whose unit is open, the message that asks for it.
    """

    cells: dict[str, pd.Series]
    name: str
    campaign: Campaign
    problems: Problems
    rows: dict[str, pd.Series] = field(default_factory=dict)
    header_of: dict[str, str] = field(default_factory=dict)
    matches: dict[str, list[HeaderMatch]] = field(default_factory=dict)
    is_read: bool = False
    questions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.location = f"{self.campaign.name}/{self.name}"
        self.index = self.cells["source_row"].index
        self.headers = [header for header in self.cells if header not in header_detection.SOURCE_COLUMNS]
        self.reason = self.cells.get("source_problem", strings.constant(None, self.index))

    @property
    def unread(self) -> dict[str, pd.Series]:
        """The columns that are not yet used for any of ours."""
        return {header: self.cells[header] for header in self.headers if header not in self.header_of.values()}

    @property
    def _beside_readings(self) -> dict[str, pd.Series]:
        """The columns that may tell equipment apart: those unread, and those that describe it."""
        describing = [text.name for text in self.campaign.schema.texts if text.describes_equipment]
        taken = [self.header_of[name] for name in describing if name in self.header_of]
        return self.unread | {header: self.cells[header] for header in taken}

    def read(self) -> None:
        """Fill `rows` and `reason`, and add every error to `problems`."""
        self.matches = headers.match(self.headers, self.campaign, self.location)
        self.rows = {name: self.cells[name] for name in ("source_file", "source_row")}
        self.rows["campaign"] = strings.constant(self.campaign.name, self.index)
        if "unit" in self.matches and self.matches.keys().isdisjoint(("equipment_id", "value")):
            self._match_unit_as_equipment()
        if "value" in self.matches and "tag" not in self.matches and "Name" in self.cells:
            self.matches["tag"] = [HeaderMatch("tag", "Name", "name", 0)]
        self._read_text_columns()
        self._read_label()
        is_wide = any(quantity.name in self.matches for quantity in self.campaign.schema.quantities)
        if {"tag", "value"} <= self.matches.keys() and (self.campaign.manifest.tags or not is_wide):
            self._read_long()
        else:
            self._read_wide()
        self._ask_questions()
        self.header_of |= time_columns.find(self.unread, self.matches, self.campaign, self.location)
        self.is_read = True
        for step in (self._read_equipment, self._read_time):
            with self.problems.collect():
                step()

    def _take(self, name: str, header: str | None = None) -> pd.Series:
        self.header_of[name] = header or self.matches[name][0].header
        return self.cells[self.header_of[name]]

    def _reject(self, where: pd.Series, why: str, cells: pd.Series | None = None) -> None:
        """Give a reason to rows that have none; `{}` in it stands for their cell."""
        where = (where & self.reason.isna()).to_numpy()
        if where.any():
            start, _, end = why.partition("{}")
            message = why if cells is None else (start + cells.astype("str").where(where).str.slice(0, 60) + end)
            self.reason = self.reason.mask(where, message)

    def _match_unit_as_equipment(self) -> None:
        """A column "Unit" names the equipment, unless it holds the unit of measure."""
        sample = strings.sample(self.cells[self.matches["unit"][0].header])
        if not self.campaign.manifest.equipment_id and not (len(set(sample)) == 1 and units.parse_unit(sample[0])):
            self.matches["equipment_id"] = self.matches.pop("unit")

    def _read_text_columns(self) -> None:
        for name in dict.fromkeys(["equipment_id", *(text.name for text in self.campaign.schema.texts)]):
            if name in self.matches and name not in ("time", "label") and not self._is_covariate(name):
                columns = {match.header: strings.tidy(self.cells[match.header]) for match in self.matches[name]}
                header = next((header for header, cells in columns.items() if cells.notna().any()), None)
                if header or name != "equipment_id":
                    self._take(name, header)
                    self.rows[name] = columns[self.header_of[name]]

    def _is_covariate(self, name: str) -> bool:
        """Whether the manifest keeps as numbers a header that is also one of our columns of text, such as "Voltage"."""
        return self.matches[name][0].header in self.campaign.manifest.covariates

    def _read_label(self) -> None:
        """Read `label`. An unknown one is left blank and its row is kept, since it may still show a fault."""
        labels = self.campaign.schema.labels
        if not labels or "label" not in self.matches:
            return
        theirs = strings.tidy(self._take("label"))
        known = {"": ""} | {match_key(word): word for word in labels.values()}
        known |= {match_key(spelling): word for spelling, word in labels.items()}
        known |= {
            match_key(theirs): known.get(match_key(word or ""), "")
            for theirs, word in self.campaign.manifest.labels.items()
        }
        ours = strings.map_distinct(theirs, lambda cell: known.get(match_key(cell.removesuffix(".0"))))
        if len(unknown := theirs[theirs.notna() & ours.isna() & self.reason.isna()]):
            self.campaign.notes.append(
                f"{self.location}, row {unknown.index[0]}: no known label, and left blank: "
                f"{quote_list(unknown.unique())}. "
                + self.campaign.advice(
                    f'`labels: {{"{unknown.iloc[0][:60]}": {next(iter(labels.values()))}}}` or the like'
                )
            )
        self.rows["label"] = ours.mask(ours == "")

    def _read_wide(self) -> None:
        schema = self.campaign.schema
        measured = [quantity for quantity in schema.quantities if quantity.name in self.matches]
        columns: dict[str, tuple[pd.Series, Quantity | None, str | None]] = {
            quantity.name: (self._take(quantity.name), quantity, self.matches[quantity.name][0].unit)
            for quantity in measured
        }
        columns |= {name: (cells, None, None) for name, cells in self._take_covariates().items()}
        notation = self._notation(*(cells for cells, _, _ in columns.values()))
        for name, (cells, quantity, unit) in columns.items():
            with self.problems.collect():
                parsed = self._parse_numbers(cells, quantity, unit, notation)
                self._refuse_second_table(name, parsed.text)
                self.rows |= parsed.columns(name)
        prefixes = {self.matches[quantity.name][0].prefix for quantity in measured} - {""}
        if len(prefixes) == 1 and schema.prefix and schema.prefix not in self.rows:
            self.rows[schema.prefix] = strings.constant(prefixes.pop(), self.index)

    def _take_covariates(self) -> dict[str, pd.Series]:
        """The cells of each covariate that the manifest lists and this file has, by its name in `readings`."""
        by_key = {match_key(re.sub(r" \(.*\)$", "", header)): header for header in self.headers}
        by_key |= {match_key(header): header for header in self.headers}
        found = {}
        for covariate in self.campaign.manifest.covariates:
            header = covariate if covariate in self.headers else by_key.get(match_key(covariate))
            if header and header not in self.header_of.values():
                name = covariate_name(covariate, self.campaign)
                found[name] = self._take(name, header)
        return found

    def _read_long(self) -> None:
        stated_units, quality, qualifier = (
            strings.tidy(self._take(name)) if name in self.matches else None
            for name in ("unit", "quality", "qualifier")
        )
        tag, cells = strings.tidy(self._take("tag")), historian.apply_quality(self._take("value"), quality, qualifier)
        meaning = historian.map_tags(tag, stated_units, self.campaign, self.location)
        self._reject(meaning.column.isna(), 'the tag "{}" is not under `tags:`', tag.fillna(""))
        if meaning.equipment_id.notna().any():
            self.rows["equipment_id"] = meaning.equipment_id.fillna(self.rows.get("equipment_id", np.nan))
        quantities, notation = Vocabulary.of(self.campaign).quantities, self._notation(cells)
        for (column, unit), tag_cells in cells.groupby([meaning.column, meaning.unit.fillna("")]):
            quantity = quantities.get(column)
            if quantity and unit and not units.is_convertible(unit, quantity.unit):
                line = f'`tags: {{"{tag[tag_cells.index[0]]}": {{column: {column}, unit: {quantity.unit}}}}}`'
                problem = f'{self.location}, row {tag_cells.index[0]}: "{unit}" is no unit of {column}.'
                self.problems.append(f"{problem} {self.campaign.advice(f'a line such as {line}')}")
                continue
            name = column if quantity else covariate_name(column, self.campaign)
            with self.problems.collect():
                parsed = self._parse_numbers(
                    tag_cells, quantity, unit if quantity else None, notation, tag[tag_cells.index[0]]
                )
                for ours, values in parsed.columns(name).items():
                    spread = values.reindex(self.index)
                    self.rows[ours] = spread.fillna(self.rows[ours]) if ours in self.rows else spread

    def _parse_numbers(
        self,
        cells: pd.Series,
        quantity: Quantity | None,
        unit: str | None,
        notation: numbers.Notation,
        tag: str | None = None,
    ) -> numbers.Numbers:
        """The numbers of a column, or of one tag. A unit that is left open is asked for, if it matters."""

        def parse_in(unit: str | None) -> numbers.Numbers:
            return numbers.parse(cells, self.campaign, self.location, quantity, unit, notation)

        if unit or not quantity or not quantity.open_unit or (tag or cells.name) == quantity.name:
            return parse_in(unit)
        parsed, choices = open_units.parse(cells, quantity.open_unit, parse_in)
        if choices:
            choices = ["fraction" if choice == "dimensionless" else choice for choice in choices]
            key, entry = "columns", f'{quantity.name}: {{source: "{cells.name}", unit: {choices[0]}}}'
            if tag:
                key, entry = "tags", f'"{tag}": {{column: {quantity.name}, unit: {choices[0]}}}'
            advice = self.campaign.advice(f"`{key}: {{{entry}}}`, with the right unit,")
            if getattr(self.campaign.manifest, key):
                advice = f"Under `{key}:` in {self.campaign.manifest_name}, make it `{entry}`, with the right unit."
            self.questions.append(
                f'{self.location}: "{tag or cells.name}" could be in {" or ".join(choices)}, which changes verdicts. '
                + advice
            )
        return parsed

    def _ask_questions(self) -> None:
        """Refuse the file for an open unit, unless it holds what cannot wait for the answer."""
        if self.rows.keys().isdisjoint(self.campaign.schema.urgent):
            self.problems += self.questions
        else:
            self.campaign.notes[:0] = [f"{asked} Until then, doubtful values are left out." for asked in self.questions]

    def _notation(self, *columns: pd.Series) -> numbers.Notation:
        separator = self.cells["source_separator"].iloc[0] if "source_separator" in self.cells else ","
        return numbers.Notation(columns, separator)

    def _refuse_second_table(self, name: str, text: pd.Series | None) -> None:
        """Raise `InputError` if headers come again further down, in other places or units."""
        if text is None or name not in self.matches:
            return
        vocabulary, first = Vocabulary.of(self.campaign), self.matches[name][0]
        for row, word in text.dropna().drop_duplicates().head(200).items():
            match = vocabulary.match_header(word)
            is_quantity = match is not None and match.name in vocabulary.quantities
            if match and is_quantity and (match.name != name or match.unit not in (None, first.unit)):
                raise InputError(
                    f'{self.location}, row {row}: another table starts, with "{word}" under "{first.header}". '
                    "Save each table as a file or a sheet of its own."
                )

    def _read_equipment(self) -> None:
        """Fill `equipment_id`: from the manifest's template, else from its column, else by default."""
        composed, used = equipment_ids.from_columns(self.cells, self.campaign)
        if composed is not None:
            self.header_of |= {f"equipment_id {header}": header for header in used}
            self._reject(composed.isna(), "no equipment is named")
            self.rows["equipment_id"] = composed
        elif "equipment_id" in self.rows:
            self.rows["equipment_id"] = self._complete_ids(self.rows["equipment_id"])
        else:
            self._refuse_ids_under_unknown_header()
            self.rows["equipment_id"] = self._default_ids()

    def _complete_ids(self, ids: pd.Series) -> pd.Series:
        """The ids that the file gives, with blanks filled where that is safe; other blank rows are rejected."""
        is_dated, has_column = "time" in self.header_of, "equipment_id" in self.header_of
        if is_dated and has_column:
            equipment_ids.refuse_shared_names(
                ids, self.rows.get("tank"), self._beside_readings, self.campaign, self.location
            )
        if not ids.hasnans:
            return ids
        if has_column:
            has_value = np.any([column.notna() for column in self.rows.values() if column.dtype == float], axis=0)
            ids = equipment_ids.fill_down(ids, self.reason.isna() & has_value & is_dated, self.campaign, self.location)
        if is_dated and not self.campaign.manifest.equipment_id:
            self._reject(ids.isna(), "no equipment is named")
            return ids
        return ids.fillna(self._default_ids())

    def _refuse_ids_under_unknown_header(self) -> None:
        if "time" in self.header_of and (unread := self._beside_readings):
            when = [self.cells[self.header_of[n]] for n in ("time", "time_of_day", "tag") if n in self.header_of]
            equipment_ids.refuse_unread_names(unread, when[0].groupby(when).ngroup(), self.campaign, self.location)
            if not self.campaign.schema.needs_time or not time_columns.has_time_of_day(when[0]):
                measured = {self.header_of.get(quantity.name) for quantity in self.campaign.schema.quantities}
                leading = list(takewhile(lambda header: header not in measured, self.headers))
                equipment_ids.refuse_unread_numbers(self.unread, leading, self.campaign, self.location)

    def _default_ids(self) -> pd.Series:
        return equipment_ids.default_ids(self.name, self.index, "time" in self.header_of, self.campaign)

    def _read_time(self) -> None:
        schema = self.campaign.schema
        self.rows["time"] = pd.Series(pd.NaT, self.index, times.UTC_TIME)
        self.rows["utc_offset_min"] = pd.Series(pd.NA, self.index, "Int16")
        if "time" not in self.header_of:
            if schema.needs_time or "tag" in self.header_of:
                raise InputError(missing_column_message(self.location, "time", self.headers, self.campaign))
            return
        cells = self.cells[self.header_of["time"]]
        if "time_of_day" in self.header_of:
            cells = time_columns.join_date_and_clock(cells, self.cells[self.header_of["time_of_day"]])
        series = [self.rows[name] for name in ("equipment_id", *schema.identity) if name in self.rows]
        series += [self.cells[self.header_of["tag"]]] if "tag" in self.header_of else []
        time = times.parse(cells, self.campaign, self.location, series)
        earliest = pd.Timestamp(schema.earliest_year, 1, 1, tz="UTC")
        if schema.needs_time and time.min() < earliest:
            time = time.mask(time < earliest)
        if time.hasnans:
            zone = self.campaign.manifest.timezone
            self._reject(time.isna() & strings.tidy(cells.where(time.isna())).isna(), "the time is blank")
            self._reject(time.isna(), '"{}" is no possible time' + f" in {zone}" * bool(zone), cells)
        self.rows["time"], self.rows["utc_offset_min"] = time, times.utc_offset_min(time, cells, self.campaign)


def covariate_name(header: str, campaign: Campaign) -> str:
    """A covariate keeps its header, unless we use that name ourselves."""
    ours = {quantity.name for quantity in campaign.schema.quantities} | {text.name for text in campaign.schema.texts}
    return f"covariate_{header}" if header.casefold() in ours or _RESERVED.fullmatch(header.casefold()) else header


def missing_column_message(location: str, name: str, present: list[str], campaign: Campaign) -> str:
    """The error message for a file that lacks one of our columns."""
    if stated := campaign.manifest.columns.get(name):
        remedy = f"Mend `{name}` under `columns:` in {campaign.manifest_name}."
        return f'{location} has no column "{stated.source}", only {quote_list(present, 20)}. {remedy}'
    advice = campaign.advice(f"`columns: {{{name}: HEADER}}`")
    return f"{location} has no column for {name} among {quote_list(present, 20)}. {advice}"
