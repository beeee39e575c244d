"""What a vault's nights add up to: the pairs asked, the dreams had, and the owner's verdicts."""

import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from daydreamd.common.storage import database, digest, home

EVERY_MODEL = ""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS asked (
    vault TEXT, a TEXT, b TEXT, only_model TEXT NOT NULL, PRIMARY KEY (vault, a, b, only_model));
CREATE TABLE IF NOT EXISTS dreams (vault TEXT, id TEXT, run TEXT, connection TEXT NOT NULL, PRIMARY KEY (vault, id));
CREATE TABLE IF NOT EXISTS nights (vault TEXT, run TEXT, PRIMARY KEY (vault, run));
CREATE TABLE IF NOT EXISTS verdicts (
    vault TEXT, dream TEXT, keep INTEGER, known INTEGER, connection TEXT, at TEXT DEFAULT CURRENT_TIMESTAMP)
"""


class Verdict(NamedTuple):
    dream: str
    keep: bool
    known: bool
    connection: str


@dataclass(frozen=True)
class Ledger:
    vault: str

    @classmethod
    def of(cls, source: Path, backend: str) -> Self:
        """Canned nights have a ledger of their own, so they cost a real backend no pair."""
        return cls(digest(str(source.resolve()))[:16] + ("-fake" if backend == "fake" else ""))

    def asked(self, model: str) -> set[tuple[str, str]]:
        return set(self._rows("SELECT a, b FROM asked WHERE vault = ? AND only_model IN (?, ?)", EVERY_MODEL, model))

    def dreams(self, except_run: str) -> list[str]:
        return [row[0] for row in self._rows("SELECT connection FROM dreams WHERE vault = ? AND run != ?", except_run)]

    def add_run(self, run: str) -> list[str]:
        """Gives the vault's runs, oldest first."""
        with self._database() as db:
            db.execute("INSERT INTO nights VALUES (?, ?)", [self.vault, run])
        return [row[0] for row in self._rows("SELECT run FROM nights WHERE vault = ? ORDER BY rowid")]

    def verdicts(self) -> dict[str, Verdict]:
        """Each dream's latest, oldest first. Unticking a dream makes it unreviewed again."""
        newest = "SELECT max(rowid) FROM verdicts WHERE vault = ? GROUP BY dream"
        rows = self._rows(
            f"SELECT dream, keep, known, connection FROM verdicts WHERE rowid IN ({newest}) ORDER BY rowid"
        )
        return {
            dream: Verdict(dream, bool(keep), bool(known), text) for dream, keep, known, text in rows if keep or known
        }

    def add_morning(self, run: str, asked: Iterable[tuple[str, str, str]], dreams: dict[str, str]) -> None:
        """`asked` holds two digests, and the one model that the pair is closed to, or `EVERY_MODEL`."""
        with self._database() as db:
            db.executemany("REPLACE INTO asked VALUES (?, ?, ?, ?)", [(self.vault, *pair) for pair in asked])
            rows = [(self.vault, dream, run, connection) for dream, connection in dreams.items()]
            db.executemany("REPLACE INTO dreams VALUES (?, ?, ?, ?)", rows)

    def add_verdicts(self, verdicts: Iterable[Verdict]) -> None:
        before = {dream: (old.keep, old.known) for dream, old in self.verdicts().items()}
        changed = [new for new in verdicts if (new.keep, new.known) != before.get(new.dream, (False, False))]
        with self._database() as db:
            statement = "INSERT INTO verdicts (vault, dream, keep, known, connection) VALUES (?, ?, ?, ?, ?)"
            db.executemany(statement, [(self.vault, *verdict) for verdict in changed])

    def start_over(self) -> None:
        """Verdicts stay."""
        with self._database() as db:
            for table in ("asked", "dreams"):
                db.execute(f"DELETE FROM {table} WHERE vault = ?", [self.vault])

    def _rows(self, query: str, *values: str) -> list[Any]:
        with self._database() as db:
            return db.execute(query, [self.vault, *values]).fetchall()

    def _database(self) -> AbstractContextManager[sqlite3.Connection]:
        return database(home() / "ledger.db", _SCHEMA)
