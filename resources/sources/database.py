"""Pulling the new and changed rows of a SQL query.

Each pull that finds some adds a numbered folder to `pulled/`: its rows as Parquet and, hidden, where the next pull
begins and the digests of the rows from there on. The folder is renamed into place whole, so a pull that is killed has
changed nothing. Later folders sort later, so a corrected row overrules its first version.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from data_contracts.errors import InputError, suggestion
from data_contracts.schema.source import Source
from resources.fs import atomic
from resources.sources import cursor, rows, secrets
from resources.sources.cursor import Cursor
from resources.sources.request import Pulled, Request, require

_FORMAT = 1
_STATE, _DIGESTS = ".pull.json", ".digests"
_CELLS_A_BATCH = 400_000


def pull(request: Request, on_progress: Callable[[], None]) -> Pulled:
    """Add the rows that the last pull did not see, as they are now."""
    source = request.source
    earlier = sorted(path for path in request.folder.glob("*") if re.fullmatch(r"[0-9]{6}", path.name))
    ours = [path for path in earlier if (path / _STATE).is_file()]
    start, known = _load(ours[-1], source) if ours else (None, np.array([], np.uint64))
    scan = _Scan(source, known, request.sample, on_progress)
    with _execute(source, start) as result:
        tables = scan.new_rows(result)
        if (first := next(tables, None)) is not None:
            number = int(earlier[-1].name) + 1 if earlier else 1
            with atomic.atomic_path(request.folder / f"{number:06}") as folder:
                folder.mkdir()
                rows.write(chain([first], tables), folder)
                _save(folder, source, start if scan.start is None else scan.start, scan.digests())
            for path in ours[-1:]:
                atomic.remove(path / _DIGESTS)
    if not scan.new + scan.known:
        since = f" from {start} on, not even those that it gave before" * (start is not None)
        raise InputError(f"the query gave no rows{since}. Check the table, and this user's right to read it.")
    return Pulled(scan.new, scan.known, "row")


class _Scan:
    """One pass over a query's rows.

    Attributes:
        start: Where the next pull begins, if a row has shown it.
    """

    def __init__(self, source: Source, known: np.ndarray, sample: int | None, on_progress: Callable[[], None]) -> None:
        self._cursor = Cursor(source.cursor, source.overlap) if source.cursor else None
        self._known, self._sample, self._on_progress = pd.Index(pd.unique(known)), sample, on_progress
        # For each batch that the next pull will see some of: its greatest cursor, or None for always; and its digests.
        self._seen: list[tuple[Any, np.ndarray]] = []
        self.start: Any = None
        self.new = self.known = 0

    def new_rows(self, result: sa.CursorResult[Any]) -> Iterator[pa.Table]:
        """The rows that are not known, in batches."""
        names = list(result.keys())
        _check_columns(names, self._cursor)
        for batch in result.partitions(max(_CELLS_A_BATCH // len(names), 100)):
            self._on_progress()
            columns = list(zip(*batch, strict=True))
            table = rows.to_table(names, columns)
            digests = rows.digests(table)
            self._remember(dict(zip(names, columns, strict=True)), digests)
            new = table.filter(self._known.get_indexer(digests) < 0)
            self.known += len(table) - len(new)
            new = new[: self._sample - self.new] if self._sample else new
            self.new += len(new)
            if len(new):
                yield new
            if self.new == self._sample:
                return

    def digests(self) -> np.ndarray:
        """The digests of at least those rows that the next pull will see again."""
        return np.concatenate([digests for _, digests in self._seen])

    def _remember(self, columns: dict[str, tuple[Any, ...]], digests: np.ndarray) -> None:
        values = columns[self._cursor.name] if self._cursor else ()
        if self._cursor and (latest := self._cursor.latest(values)) is not None:
            start = self._cursor.start(latest)
            self.start = start if self.start is None else max(start, self.start)
        self._seen.append((max(values) if values and None not in values else None, digests))
        if self.start is not None:
            self._seen = [(last, each) for last, each in self._seen if last is None or last >= self.start]


def _check_columns(names: list[str], column: Cursor | None) -> None:
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"the query has two columns named `{twice[0]}`. Rename one with AS.")
    if column and column.name not in names:
        raise InputError(f"the query has no column `{column.name}` for its `cursor`. {suggestion(column.name, names)}")


@contextmanager
def _execute(source: Source, start: Any) -> Iterator[sa.CursorResult[Any]]:
    """The query's rows from `start` on, streamed, in a transaction that is never committed."""
    # SQLAlchemy would take `:word`, even in quotes, for a parameter.
    query = str(source.query).strip().rstrip(";").replace(":", r"\:")
    statement = sa.select(sa.text("*")).select_from(sa.text(f"(\n{query}\n) pulled"))
    if source.cursor and start is not None:
        column: sa.ColumnClause[Any] = sa.column(source.cursor)
        statement = statement.where((column >= start) | column.is_(None))
    with _engine(source).connect() as connection:
        yield connection.execution_options(stream_results=True, postgresql_readonly=True).execute(statement)


def _engine(source: Source) -> sa.Engine:
    try:
        url = sa.make_url(secrets.expand_url(str(source.database)))
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("`database` is no URL. Write one such as postgresql://user:${PASSWORD}@host/name") from None
    if url.drivername in ("postgres", "postgresql"):
        require("psycopg2", "postgres")
        url = url.set(drivername="postgresql+psycopg2")
    # SQLite would make an empty one.
    if url.get_backend_name() == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise InputError(f"there is no file {url.database}. A relative path starts at the campaign's folder.")
    try:
        return sa.create_engine(url, connect_args=secrets.expand(source.options), poolclass=sa.NullPool)
    except ModuleNotFoundError as error:
        raise InputError(
            f"the driver {error.name} is not installed. Install it, or name another in `database`."
        ) from None
    except sa.exc.NoSuchModuleError:
        raise InputError(f"SQLAlchemy knows no `{url.drivername}`. Mend `database`, or install its dialect.") from None


def _identity(source: Source) -> str:
    """A digest of what decides the rows. When it changes, the whole query is pulled again."""
    words = [source.database, " ".join(str(source.query).split()), source.cursor]
    return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:16]


def _save(folder: Path, source: Source, start: Any, digests: np.ndarray) -> None:
    state = {"format": _FORMAT, "query": _identity(source), "start": None if start is None else cursor.to_text(start)}
    (folder / _STATE).write_text(json.dumps(state), encoding="utf-8")
    digests.astype("<u8").tofile(folder / _DIGESTS)


def _load(folder: Path, source: Source) -> tuple[Any, np.ndarray]:
    """Where to begin, and the known rows' digests. To have lost either costs only rows that count as repeated."""
    start, known = None, np.array([], np.uint64)
    with suppress(FileNotFoundError, ValueError, KeyError):
        state = json.loads((folder / _STATE).read_bytes())
        if state["query"] == _identity(source):
            start = state["start"] and cursor.from_text(state["start"])
            known = np.fromfile(folder / _DIGESTS, "<u8")
    return start, known
