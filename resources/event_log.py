"""Dagster's SQLite event log, made quicker: a small night spends most of its time there."""

from contextlib import AbstractContextManager
from functools import cache, lru_cache
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage

_INDEX = "index"
_BUSY_TIMEOUT_S = 30


class EventLog(SqliteEventLogStorage):
    """The same files as Dagster's own class writes, through engines that are kept.

    Dagster makes an engine for each statement, and so compiles every one anew. No connection is kept: only closing
    one touches a run's file, by which the UI learns of new events.
    """

    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engine = lru_cache(maxsize=16)(self._make_engine)
        super().__init__(base_dir, inst_data)
        # Only a migration changes these answers, and that needs a restart.
        for question in ("has_table", "has_asset_key_col", "has_secondary_index"):
            setattr(self, question, cache(getattr(self, question)))

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "EventLog":
        return cls(config_value["base_dir"], inst_data)

    def run_connection(self, run_id: str | None = None) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._engine(run_id).begin()

    def index_connection(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._engine(_INDEX).begin()

    def _make_engine(self, shard: Any) -> sqlalchemy.Engine:
        with super().run_connection(shard):  # Makes the file's tables.
            url = self.conn_string_for_shard(shard)
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args={"timeout": _BUSY_TIMEOUT_S})
