"""One file or sheet, wide or long, on its way into our form."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from data_contracts.errors import Problems, Refusal, listed
from data_contracts.ingest import equipment_ids, time_columns
from data_contracts.parsing import headers, numbers, strings, times
from data_contracts.parsing.headers import Claim, Vocabulary, key
from data_contracts.readers import header_detection, historian
from data_contracts.schema import units
from data_contracts.schema.declaration import Campaign, Quantity

_RESERVED = re.compile(r"campaign|equipment_id|time|label|status|reason|(is|source)_.*|.*_(text|is_bound|h)")
_EARLIEST_MONITOR = pd.Timestamp("1980-01-01", tz="UTC")


@dataclass
class Translation:
    """The user's `cells`, by header, and the `rows` that they become, by our name.

    Attributes:
        taken: The header that each of our columns came from.
        is_read: Whether the headers were understood.
    """

    cells: dict[str, pd.Series]
    name: str
    campaign: Campaign
    problems: Problems
    rows: dict[str, pd.Series] = field(default_factory=dict)
    taken: dict[str, str] = field(default_factory=dict)
    claims: dict[str, list[Claim]] = field(default_factory=dict)
    is_read: bool = False

    def __post_init__(self) -> None:
        self.place = f"{self.campaign.name}/{self.name}"
        self.index = self.cells["source_row"].index
        self.headers = [header for header in self.cells if header not in header_detection.OURS]
        self.reason = self.cells.get("source_problem", strings.constant(None, self.index))

    @property
    def unread(self) -> dict[str, pd.Series]:
        """The columns that nothing has taken."""
        return {header: self.cells[header] for header in self.headers if header not in self.taken.values()}

    def read(self) -> None:
        """Fill `rows` and `reason`, and add to `problems` all that stands in the way."""
        self.claims = headers.match(self.headers, self.campaign, self.place)
        self.rows = {name: self.cells[name] for name in ("source_file", "source_row")}
        self.rows["campaign"] = strings.constant(self.campaign.name, self.index)
        if "unit" in self.claims and self.claims.keys().isdisjoint(("equipment_id", "value")):
            self._claim_unit_as_equipment()
        if "value" in self.claims and "tag" not in self.claims and "Name" in self.cells:
            self.claims["tag"] = [Claim("tag", "Name", "name", 0)]
        self._read_words()
        self._read_label()
        is_wide = any(quantity.name in self.claims for quantity in self.campaign.schema.quantities)
        if {"tag", "value"} <= self.claims.keys() and (self.campaign.manifest.tags or not is_wide):
            self._read_long()
        else:
            self._read_wide()
        self.taken |= time_columns.find(self.unread, self.claims, self.campaign, self.place)
        self.is_read = True
        for step in (self._read_equipment, self._read_time):
            with self.problems.gathered():
                step()

    def _take(self, name: str, header: str | None = None) -> pd.Series:
        self.taken[name] = header or self.claims[name][0].header
        return self.cells[self.taken[name]]

    def _reject(self, where: pd.Series, why: str, cells: pd.Series | None = None) -> None:
        """Give a reason to rows that have none; `{}` in it stands for their cell."""
        where = (where & self.reason.isna()).to_numpy()
        if where.any():
            start, _, end = why.partition("{}")
            told = why if cells is None else (start + cells.astype("str").where(where).str.slice(0, 60) + end)
            self.reason = self.reason.mask(where, told)

    def _claim_unit_as_equipment(self) -> None:
        """A column "Unit" names the equipment, unless it holds the unit of measure."""
        sample = strings.sample(self.cells[self.claims["unit"][0].header])
        if not self.campaign.manifest.equipment_id and not (len(set(sample)) == 1 and units.spelled(sample[0])):
            self.claims["equipment_id"] = self.claims.pop("unit")

    def _read_words(self) -> None:
        for name in dict.fromkeys(["equipment_id", *(text.name for text in self.campaign.schema.texts)]):
            if name in self.claims and name not in ("time", "label"):
                columns = {claim.header: strings.tidy(self.cells[claim.header]) for claim in self.claims[name]}
                header = next((header for header, cells in columns.items() if cells.notna().any()), None)
                if header or name != "equipment_id":
                    self._take(name, header)
                    self.rows[name] = columns[self.taken[name]]

    def _read_label(self) -> None:
        """A label that we do not know is left blank: its reading may still show a fault."""
        labels = self.campaign.schema.labels
        if not labels or "label" not in self.claims:
            return
        theirs = strings.tidy(self._take("label"))
        known = {"": ""} | {key(word): word for word in labels.values()}
        known |= {key(spelling): word for spelling, word in labels.items()}
        known |= {key(own): known.get(key(word or ""), "") for own, word in self.campaign.manifest.labels.items()}
        ours = strings.mapped(theirs, lambda cell: known.get(key(cell.removesuffix(".0"))))
        if len(unknown := theirs[theirs.notna() & ours.isna() & self.reason.isna()]):
            self.campaign.notes.append(
                f"{self.place}, row {unknown.index[0]}: no known label, and left blank: {listed(unknown.unique())}. "
                + self.campaign.advice(
                    f'`labels: {{"{unknown.iloc[0][:60]}": {next(iter(labels.values()))}}}` or the like'
                )
            )
        self.rows["label"] = ours.mask(ours == "")

    def _read_wide(self) -> None:
        schema = self.campaign.schema
        measured = [quantity for quantity in schema.quantities if quantity.name in self.claims]
        columns: dict[str, tuple[pd.Series, Quantity | None, str | None]] = {
            quantity.name: (self._take(quantity.name), quantity, self.claims[quantity.name][0].unit)
            for quantity in measured
        }
        by_key = {key(re.sub(r" \(.*\)$", "", header)): header for header in self.headers}
        by_key |= {key(header): header for header in self.headers}
        for covariate in self.campaign.manifest.covariates:
            header = covariate if covariate in self.headers else by_key.get(key(covariate))
            if header and header not in self.taken.values():
                name = covariate_name(covariate, self.campaign)
                columns[name] = (self._take(name, header), None, None)
        notation = self._notation(*(cells for cells, _, _ in columns.values()))
        for name, (cells, quantity, unit) in columns.items():
            with self.problems.gathered():
                parsed = numbers.parse(cells, self.campaign, self.place, quantity, unit, notation)
                self._refuse_a_second_table(name, parsed.text)
                self.rows |= parsed.columns(name)
        prefixes = {self.claims[quantity.name][0].prefix for quantity in measured} - {""}
        if len(prefixes) == 1 and schema.prefix and schema.prefix not in self.rows:
            self.rows[schema.prefix] = strings.constant(prefixes.pop(), self.index)

    def _read_long(self) -> None:
        own_units, quality, qualifier = (
            strings.tidy(self._take(name)) if name in self.claims else None for name in ("unit", "quality", "qualifier")
        )
        tag, cells = strings.tidy(self._take("tag")), historian.qualified(self._take("value"), quality, qualifier)
        meaning = historian.meanings(tag, own_units, self.campaign, self.place)
        self._reject(meaning.column.isna(), 'the tag "{}" is not under `tags:`', tag.fillna(""))
        if meaning.equipment_id.notna().any():
            self.rows["equipment_id"] = meaning.equipment_id.fillna(self.rows.get("equipment_id", np.nan))
        quantities, notation = Vocabulary.of(self.campaign).quantities, self._notation(cells)
        for (column, unit), own in cells.groupby([meaning.column, meaning.unit.fillna("")]):
            quantity = quantities.get(column)
            if quantity and unit and not units.fits(unit, quantity.unit):
                line = f'`tags: {{"{tag[own.index[0]]}": {{column: {column}, unit: {quantity.unit}}}}}`'
                problem = f'{self.place}, row {own.index[0]}: "{unit}" is no unit of {column}.'
                self.problems.append(f"{problem} {self.campaign.advice(f'a line such as {line}')}")
                continue
            name = column if quantity else covariate_name(column, self.campaign)
            with self.problems.gathered():
                parsed = numbers.parse(own, self.campaign, self.place, quantity, unit if quantity else None, notation)
                for ours, values in parsed.columns(name).items():
                    spread = values.reindex(self.index)
                    self.rows[ours] = spread.fillna(self.rows[ours]) if ours in self.rows else spread

    def _notation(self, *columns: pd.Series) -> numbers.Notation:
        separator = self.cells["source_separator"].iloc[0] if "source_separator" in self.cells else ","
        return numbers.Notation(columns, separator)

    def _refuse_a_second_table(self, name: str, text: pd.Series | None) -> None:
        """Headers that come again further down are harmless, unless the columns have changed places or units."""
        if text is None or name not in self.claims:
            return
        vocabulary, first = Vocabulary.of(self.campaign), self.claims[name][0]
        for row, word in text.dropna().drop_duplicates().head(200).items():
            claim = vocabulary.claim(word)
            is_quantity = claim is not None and claim.name in vocabulary.quantities
            if claim and is_quantity and (claim.name != name or claim.unit not in (None, first.unit)):
                raise Refusal(
                    f'{self.place}, row {row}: another table starts, with "{word}" under "{first.header}". '
                    "Save each table as a file or a sheet of its own."
                )

    def _read_equipment(self) -> None:
        names, is_dated = self.rows.get("equipment_id"), "time" in self.taken
        spelt, used = equipment_ids.from_columns(self.cells, self.campaign)
        if spelt is not None:
            self.taken |= {f"equipment_id {header}": header for header in used}
            self._reject(spelt.isna(), "no equipment is named")
            self.rows["equipment_id"] = spelt
            return
        if names is not None and is_dated and "equipment_id" in self.taken:
            equipment_ids.refuse_shared_names(names, self.rows.get("tank"), self.unread, self.campaign, self.place)
        if names is not None and not names.hasnans:
            return
        if names is None and is_dated:
            keys = [self.cells[self.taken[name]] for name in ("time", "time_of_day", "tag") if name in self.taken]
            if unread := self.unread:
                equipment_ids.refuse_unread_names(unread, keys[0].groupby(keys).ngroup(), self.campaign, self.place)
        elif names is not None and "equipment_id" in self.taken:
            has_value = np.any([column.notna() for column in self.rows.values() if column.dtype == float], axis=0)
            names = equipment_ids.filled_down(
                names, self.reason.isna() & has_value & is_dated, self.campaign, self.place
            )
        if names is not None and is_dated and not self.campaign.manifest.equipment_id:
            self._reject(names.isna(), "no equipment is named")
            self.rows["equipment_id"] = names
        else:
            default = equipment_ids.default(self.name, self.index, is_dated, self.campaign)
            self.rows["equipment_id"] = default if names is None else names.fillna(default)

    def _read_time(self) -> None:
        schema = self.campaign.schema
        self.rows["time"] = pd.Series(pd.NaT, self.index, times.UTC_TIME)
        if "time" not in self.taken:
            if schema.needs_time or "tag" in self.taken:
                raise Refusal(no_column(self.place, "time", self.headers, self.campaign))
            return
        cells = self.cells[self.taken["time"]]
        if "time_of_day" in self.taken:
            cells = time_columns.joined(cells, self.cells[self.taken["time_of_day"]])
        series = [self.rows[name] for name in ("equipment_id", *schema.identity) if name in self.rows]
        series += [self.cells[self.taken["tag"]]] if "tag" in self.taken else []
        time = times.parse(cells, self.campaign, self.place, series)
        if schema.needs_time and time.min() < _EARLIEST_MONITOR:
            time = time.mask(time < _EARLIEST_MONITOR)
        if time.hasnans:
            zone = self.campaign.manifest.timezone
            self._reject(time.isna() & strings.tidy(cells.where(time.isna())).isna(), "the time is blank")
            self._reject(time.isna(), '"{}" is no possible time' + f" in {zone}" * bool(zone), cells)
        self.rows["time"] = time


def covariate_name(header: str, campaign: Campaign) -> str:
    """A covariate keeps its header, unless we use that name ourselves."""
    ours = {quantity.name for quantity in campaign.schema.quantities} | {text.name for text in campaign.schema.texts}
    return f"covariate_{header}" if header.casefold() in ours or _RESERVED.fullmatch(header.casefold()) else header


def no_column(place: str, name: str, present: list[str], campaign: Campaign) -> str:
    """The problem of a file that lacks one of our columns."""
    if stated := campaign.manifest.columns.get(name):
        remedy = f"Mend `{name}` under `columns:` in {campaign.manifest_name}."
        return f'{place} has no column "{stated.source}", only {listed(present, 20)}. {remedy}'
    advice = campaign.advice(f"`columns: {{{name}: HEADER}}`")
    return f"{place} has no column for {name} among {listed(present, 20)}. {advice}"
