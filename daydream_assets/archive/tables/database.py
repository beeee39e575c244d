"""A SQLite file of runs and observations, ours or Daydream's. Only the tables and columns that are there are used."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from daydream_assets.archive.rows import HUMAN, Observation
from daydream_assets.errors import DaydreamError

RUNS, OBSERVATIONS = "runs", "label_observations"
OBSERVATION_KEY = ("session_id", "observed_at")
BUSY_SECONDS = 60
Columns = Mapping[str, Any]
Sessions = Collection[str] | None  # None stands for all


class Database:
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self._path = db, path
        self.columns = {
            table: {row[1] for row in db.execute(f"PRAGMA table_info({table})")} for table in (RUNS, OBSERVATIONS)
        }

    def format_version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def runs(self, wanted: Sequence[str], sessions: Sessions = None) -> dict[str, dict[str, Any]]:
        return {str(row["session_id"]): row for row in self._rows(RUNS, wanted, sessions)}

    def observations(self, sessions: Sessions = None) -> Iterator[Observation]:
        """By session, and then by the text of `observed_at`, as Daydream orders them."""
        for row in self._rows(OBSERVATIONS, Observation.__struct_fields__, sessions, OBSERVATION_KEY):
            try:
                yield msgspec.convert(row, Observation, strict=False)
            except msgspec.DecodeError as error:
                problem = f"An observation of {row['session_id']} is not valid in {self._path}: {error}"
                raise DaydreamError(problem) from error

    def observation_keys(self, sessions: Sessions = None) -> set[tuple[str, str]]:
        with _naming(self._path):
            return set(self._select(OBSERVATIONS, OBSERVATION_KEY, sessions, OBSERVATION_KEY))

    def people_labelled_since(self, position: int) -> dict[str, int]:
        query = f"SELECT session_id, rowid FROM {OBSERVATIONS} WHERE rowid > ? AND ? IN (source, labeler_version)"
        return dict(self._db.execute(f"{query} ORDER BY rowid", (position, HUMAN)))

    def add_observation(self, row: Observation) -> None:
        self._add(OBSERVATIONS, msgspec.structs.asdict(row))

    def add_run(self, columns: Columns) -> None:
        self._add(RUNS, columns)

    def update_run(self, session_id: str, columns: Columns) -> None:
        if values := self._known(RUNS, columns):
            assignments = ", ".join(f"{name} = ?" for name in values)
            self._db.execute(f"UPDATE {RUNS} SET {assignments} WHERE session_id = ?", [*values.values(), session_id])

    def _rows(
        self, table: str, wanted: Sequence[str], sessions: Sessions, order: Sequence[str] = ("session_id",)
    ) -> Iterator[dict[str, Any]]:
        names = [name for name in wanted if name in self.columns[table]]
        with _naming(self._path):  # two files may be open at once
            for row in self._select(table, names, sessions, order):
                yield dict(zip(names, row, strict=True))

    def _select(self, table: str, names: Sequence[str], sessions: Sessions, order: Sequence[str]) -> Iterable[Any]:
        if self.columns[table].isdisjoint(names):
            return ()
        where = "" if sessions is None else "WHERE session_id IN (SELECT value FROM json_each(?))"
        query = f"SELECT {', '.join(names)} FROM {table} {where} ORDER BY {', '.join(order)}"
        return self._db.execute(query, [] if sessions is None else [msgspec.json.encode(list(sessions)).decode()])

    def _add(self, table: str, columns: Columns) -> None:
        """A row that is already there stays as it is."""
        values = self._known(table, columns)
        marks = ", ".join("?" * len(values))
        self._db.execute(f"INSERT OR IGNORE INTO {table} ({', '.join(values)}) VALUES ({marks})", [*values.values()])

    def _known(self, table: str, columns: Columns) -> Columns:
        return {name: value for name, value in columns.items() if name in self.columns[table]}


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """One snapshot. A file that is not there reads as an empty one."""
    # In a read-only folder SQLite cannot make the side files of a WAL database, unless told that it is immutable.
    frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    with _connected(path, "immutable=1" if frozen else "mode=rw", in_memory=not path.exists()) as db:
        db.execute("BEGIN")
        yield Database(db, path)


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """One transaction, on a file that exists."""
    with _connected(path, "mode=rw") as db:
        db.execute("BEGIN IMMEDIATE")
        yield Database(db, path)
        db.execute("COMMIT")


def create(path: Path, tables: str) -> None:
    """The file appears whole or not at all. The caller keeps other creators out."""
    draft = path.with_name(f".{path.name}.partial")
    draft.unlink(missing_ok=True)
    with _connected(draft, "mode=rwc") as db:
        db.execute("PRAGMA page_size = 16384")  # the usual page would hold one observation, and stay half empty
        db.executescript(f"BEGIN; {tables} COMMIT; PRAGMA journal_mode = WAL")
    draft.replace(path)


@contextmanager
def _connected(path: Path, how: str, *, in_memory: bool = False) -> Iterator[sqlite3.Connection]:
    target = ":memory:" if in_memory else f"{path.as_uri()}?{how}"
    with _naming(path), closing(sqlite3.connect(target, uri=True, timeout=BUSY_SECONDS, isolation_level=None)) as db:
        yield db


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise DaydreamError(f"Cannot use {path}: {error}") from error
