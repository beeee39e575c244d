"""What the scout keeps between a vault's nights: the pairs that it named, and when it last read each note."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

from daydreamd.common.storage import database, home

_NIGHTS_KEPT = 90
_TABLES = """
CREATE TABLE IF NOT EXISTS suggestions (
    vault TEXT, a TEXT, b TEXT, reason TEXT, strength INTEGER, place INTEGER, question TEXT, night INTEGER,
    PRIMARY KEY (vault, a, b, question, night));
CREATE TABLE IF NOT EXISTS readings (vault TEXT, note TEXT, last INTEGER, previous INTEGER, PRIMARY KEY (vault, note))
"""
# The last night on which each note was in the vault while the scout worked.
_KNOWN_NOTES = "CREATE TABLE known_notes (vault TEXT, note TEXT, night INTEGER, PRIMARY KEY (vault, note))"


class Suggestion(NamedTuple):
    a: str  # the notes' keys
    b: str
    reason: str
    strength: int
    place: int  # in the scout's list
    question: str
    night: int


@dataclass(frozen=True)
class ScoutMemory:
    """`night` counts the vault's mornings so far.

    A night's calls are planned from earlier nights alone. One that is killed and started again therefore sends the
    same prompts, and finds their answers saved.
    """

    vault: str
    night: int

    def suggestions(self) -> list[Suggestion]:
        with self._database() as db:
            query = f"SELECT {', '.join(Suggestion._fields)} FROM suggestions WHERE vault = ?"
            return list(map(Suggestion._make, db.execute(query, [self.vault])))

    def last_read(self) -> dict[str, int]:
        """By the note's key, for those read before tonight."""
        with self._database() as db:
            query = "SELECT note, CASE WHEN last < ? THEN last ELSE previous END FROM readings WHERE vault = ?"
            return {note: night for note, night in db.execute(query, [self.night, self.vault]) if night is not None}

    def sendable_reasons(self, notes: Collection[str]) -> set[str]:
        """Those given since the last night that had a note which is no longer, word for word, among these."""
        with self._database() as db:
            known = db.execute("SELECT note, night FROM known_notes WHERE vault = ?", [self.vault]).fetchall()
        lapsed = max((night for note, night in known if note not in notes), default=-1)
        return {each.reason for each in self.suggestions() if each.night > lapsed}

    def add_known(self, notes: Iterable[str]) -> None:
        """Not only those that it reads: a ticked dream can tell it of any other."""
        with self._database() as db:
            db.executemany(
                "REPLACE INTO known_notes VALUES (?, ?, ?)", [(self.vault, key, self.night) for key in notes]
            )
            db.execute("DELETE FROM known_notes WHERE vault = ? AND night < ?", [self.vault, self.night - _NIGHTS_KEPT])

    def add(self, read: Iterable[str], suggestions: Sequence[Suggestion]) -> None:
        with self._database() as db:
            db.executemany(
                "INSERT INTO readings VALUES (?, ?, ?, NULL) ON CONFLICT (vault, note) "
                "DO UPDATE SET previous = last, last = excluded.last WHERE last < excluded.last",
                [(self.vault, note, self.night) for note in read],
            )
            rows = [(self.vault, *suggestion) for suggestion in suggestions]
            db.executemany("INSERT OR IGNORE INTO suggestions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            db.execute("DELETE FROM suggestions WHERE vault = ? AND night < ?", [self.vault, self.night - _NIGHTS_KEPT])

    def _database(self) -> AbstractContextManager[sqlite3.Connection]:
        return database(home() / "scout.db", _TABLES, _KNOWN_NOTES)
