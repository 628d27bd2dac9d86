"""SQLite's own back-off grows to 100 ms, and starves a writer behind a long sync; this one asks every millisecond."""

import sqlite3
import time
from typing import Any

from django.db.backends.sqlite3 import base

WAIT_SECONDS = 60
PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "cache_size=-65536",
    "journal_size_limit=67108864",
    "wal_autocheckpoint=8000",  # Pages. With fewer, a large sync waits for the disk after each chunk.
    "automatic_index=OFF",  # Or, for a few hundred look-ups, it may index all the facts afresh.
)


class PatientCursor(base.SQLiteCursorWrapper):
    def execute(self, query: str, params: Any = None) -> Any:
        # With WAL and immediate transactions, a busy statement has done nothing yet, so it can be repeated.
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                return super().execute(query, params)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.001)

    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        # Django's regular expression takes as long as inserting the rows that a statement has places for.
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connection: sqlite3.Connection = super().get_new_connection(conn_params)
        for pragma in (*PRAGMAS, "busy_timeout=0"):
            connection.cursor(PatientCursor).execute(f"PRAGMA {pragma}").fetchall()
        return connection

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=PatientCursor)
