"""index.db, which Daydream also writes: only the columns that are there are used, and transactions stay short."""

import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from daydream_assets.archive.rows import HUMAN, Observation
from daydream_assets.errors import DaydreamError
from daydream_assets.times import now, parse_time

FORMAT_VERSION = 7
BUSY_SECONDS = 60
Columns = Mapping[str, Any]


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.columns = {
            table: {row[1] for row in db.execute(f"PRAGMA table_info({table})")}
            for table in ("runs", "label_observations")
        }

    def rows(
        self, table: str, wanted: Sequence[str], sessions: Collection[str] | None = None, order: str = "session_id"
    ) -> Iterator[dict[str, Any]]:
        names = [name for name in wanted if name in self.columns[table]]
        if not names:
            return
        where = "" if sessions is None else "WHERE session_id IN (SELECT value FROM json_each(?))"
        parameters = [] if sessions is None else [msgspec.json.encode(list(sessions)).decode()]
        for row in self._db.execute(f"SELECT {', '.join(names)} FROM {table} {where} ORDER BY {order}", parameters):
            yield dict(zip(names, row, strict=True))

    def observations(self, sessions: Collection[str] | None = None) -> Iterator[Observation]:
        """Oldest first, by the text of `observed_at`, as Daydream orders them."""
        for row in self.rows("label_observations", Observation.__struct_fields__, sessions, order="observed_at"):
            try:
                yield msgspec.convert(row, Observation, strict=False)
            except msgspec.DecodeError as error:
                raise DaydreamError(f"An observation of {row['session_id']} is not valid: {error}") from error

    def people_labelled_since(self, position: int) -> dict[str, int]:
        """The sessions that a person labelled after that position in the table, each with its own."""
        if not self.columns["label_observations"]:
            return {}
        query = "SELECT session_id, rowid FROM label_observations WHERE rowid > ? AND labeler_version = ? ORDER BY 2"
        return dict(self._db.execute(query, (position, HUMAN)))

    def add_run(self, columns: Columns) -> None:
        self._insert("INSERT OR IGNORE", "runs", columns)

    def update_run(self, session_id: str, columns: Columns) -> None:
        if values := self._known("runs", columns):
            assignments = ", ".join(f"{name} = ?" for name in values)
            self._db.execute(f"UPDATE runs SET {assignments} WHERE session_id = ?", [*values.values(), session_id])

    def append(self, observation: Observation) -> Observation:
        history = list(self.observations([observation.session_id]))
        # The time is part of the key and gives the order, so it must grow even if the clock does not.
        moment = max([now(), *(parse_time(last.observed_at) + timedelta(microseconds=1) for last in history[-1:])])
        stamp = moment.isoformat()
        row = msgspec.structs.replace(observation, observed_at=stamp, valid_at=observation.valid_at or stamp)
        self._insert("INSERT", "label_observations", msgspec.structs.asdict(row))
        self.update_run(row.session_id, _winning_values([*history, row]))
        return row

    def _insert(self, verb: str, table: str, columns: Columns) -> None:
        values = self._known(table, columns)
        marks = ", ".join("?" * len(values))
        self._db.execute(f"{verb} INTO {table} ({', '.join(values)}) VALUES ({marks})", [*values.values()])

    def _known(self, table: str, columns: Columns) -> Columns:
        return {name: value for name, value in columns.items() if name in self.columns[table]}


def _winning_values(history: Sequence[Observation]) -> Columns:
    """A person decides the label, and leaves the reward and the evidence as they are."""
    winner = max(reversed(history), key=lambda row: (row.by_person, row.ours))
    scored = max(reversed(history), key=lambda row: (row.ours, not row.by_person))
    return {
        "outcome_labels": winner.labels,
        "labeled_at": winner.observed_at,
        "rubric_json": scored.rubric_json,
        "composite_reward": scored.composite_reward,
        "has_posterior": scored.has_posterior,
    }


@contextmanager
def reading(path: Path) -> Iterator[Index]:
    """One snapshot. An archive with no index reads as an empty one."""
    # In a read-only folder SQLite cannot make the side files of a WAL database, unless told that it is immutable.
    frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    target = f"{path.as_uri()}?{'immutable=1' if frozen else 'mode=rw'}" if path.exists() else ":memory:"
    with _connected(path, target) as db:
        db.execute("BEGIN")
        yield Index(db)


@contextmanager
def writing(path: Path) -> Iterator[Index]:
    """One transaction, on an index that is made if need be."""
    with _connected(path, path.as_uri()) as db:
        if not all(Index(db).columns.values()):
            _create_tables(db)
        db.execute("BEGIN IMMEDIATE")
        yield Index(db)
        db.execute("COMMIT")


def _create_tables(db: sqlite3.Connection) -> None:
    version = db.execute("PRAGMA user_version").fetchone()[0] or FORMAT_VERSION
    tables = files(__package__).joinpath("index.sql").read_text(encoding="utf-8")
    db.executescript(f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {tables} PRAGMA user_version = {version}; COMMIT")


@contextmanager
def _connected(path: Path, target: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(target, uri=True, timeout=BUSY_SECONDS, isolation_level=None)) as db:
            yield db
    except sqlite3.Error as error:
        raise DaydreamError(f"Cannot use the index {path}: {error}") from error
