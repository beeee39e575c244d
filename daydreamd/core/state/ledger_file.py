"""The tables of `ledger.db`, and the steps that bring an older file up to date."""

import json
import sqlite3
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import database, home
from daydreamd.core.ingest.files import printable
from daydreamd.core.options import MODEL_OPTIONS, Dream
from daydreamd.core.state.dreams import Finding, findings
from daydreamd.core.state.reopening import reopen_blameless_pairs
from daydreamd.core.state.run import RunFolder
from daydreamd.core.state.snapshot import frozen_sources

_FIRST_TABLES = """
CREATE TABLE IF NOT EXISTS asked (
    vault TEXT, a TEXT, b TEXT, only_model TEXT NOT NULL, PRIMARY KEY (vault, a, b, only_model));
CREATE TABLE IF NOT EXISTS dreams (vault TEXT, id TEXT, run TEXT, connection TEXT NOT NULL, PRIMARY KEY (vault, id));
CREATE TABLE IF NOT EXISTS nights (vault TEXT, run TEXT, PRIMARY KEY (vault, run));
CREATE TABLE IF NOT EXISTS verdicts (
    vault TEXT, dream TEXT, keep INTEGER, known INTEGER, connection TEXT, at TEXT DEFAULT CURRENT_TIMESTAMP)
"""

# places: each path at which a vault has been. notes: the digests of its notes on its latest night.
# ticks and remarks are only ever added to. read_ticks: each file's ticks when it was last read or written.
_WHOLE_DREAMS = """
CREATE TABLE places (place TEXT PRIMARY KEY, vault TEXT NOT NULL, path TEXT);
CREATE TABLE notes (vault TEXT, digest TEXT, PRIMARY KEY (vault, digest));
CREATE TABLE ticks (dream TEXT, box TEXT, ticked INTEGER, file TEXT, at TEXT DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE remarks (dream TEXT, remark TEXT, at TEXT DEFAULT CURRENT_TIMESTAMP, UNIQUE (dream, remark));
CREATE TABLE read_ticks (file TEXT, dream TEXT, boxes TEXT NOT NULL, PRIMARY KEY (file, dream));
ALTER TABLE asked ADD COLUMN run TEXT;
ALTER TABLE dreams ADD COLUMN finding TEXT;
ALTER TABLE nights ADD COLUMN date TEXT;
ALTER TABLE nights ADD COLUMN name TEXT;
ALTER TABLE nights ADD COLUMN cost_usd REAL NOT NULL DEFAULT 0;
ALTER TABLE nights ADD COLUMN morning TEXT;
INSERT INTO places (place, vault) SELECT DISTINCT vault, vault FROM nights;
INSERT INTO ticks (dream, box, ticked, at)
    SELECT dream, box, CASE box WHEN 'KEEP' THEN keep ELSE known END, at
    FROM verdicts, (SELECT 'KEEP' AS box UNION SELECT 'KNOWN') ORDER BY verdicts.rowid;
INSERT OR IGNORE INTO dreams (vault, id, run, connection)
    SELECT vault, dream, substr(dream, 1, instr(dream, '/') - 1), connection FROM verdicts;
DROP TABLE verdicts
"""

# kept_notes: the dreams that have been written as notes. vaults: how the latest night read each, as JSON.
_DAILY_USE = """
CREATE TABLE kept_notes (dream TEXT PRIMARY KEY);
CREATE TABLE vaults (vault TEXT PRIMARY KEY, options TEXT NOT NULL)
"""
REMEMBERED = {"path", "kind", "include", "sources", "keep_in", "anonymise"}

# exclusions: by the source's path, so that real nights obey those of canned ones. sending: of each latest night.
_WHAT_IS_SENT = """
CREATE TABLE exclusions (path TEXT, glob TEXT, PRIMARY KEY (path, glob));
CREATE TABLE sending (vault TEXT PRIMARY KEY, choices TEXT NOT NULL, destination TEXT)
"""
_SENDING = {"backend", "pairing", *MODEL_OPTIONS}


def ledger_file() -> AbstractContextManager[sqlite3.Connection]:
    steps = _FIRST_TABLES, _WHOLE_DREAMS, _fill_from_runs, reopen_blameless_pairs, _DAILY_USE, _fill_options
    return database(home() / "ledger.db", *steps, _WHAT_IS_SENT, _fill_what_is_sent)


def store_options(db: sqlite3.Connection, vault: str, options: Dream) -> None:
    """Enough to read its notes between nights. Exclusions are stored apart, so that each can be lifted."""
    remembered = options.model_dump(include=REMEMBERED | {"backend"}, exclude={"sources": {"__all__": {"exclude"}}})
    db.execute("REPLACE INTO vaults VALUES (?, ?)", [vault, json.dumps(remembered, default=str)])


def store_exclusions(db: sqlite3.Connection, options: Dream) -> None:
    for source in options.every_source():
        rows = [(printable(str(source.path.resolve())), printable(glob)) for glob in source.exclude]
        db.executemany("INSERT OR IGNORE INTO exclusions VALUES (?, ?)", rows)


def store_sending(db: sqlite3.Connection, vault: str, options: Dream, destination: str | None) -> None:
    row = vault, options.model_dump_json(include=_SENDING), destination
    db.execute("REPLACE INTO sending VALUES (?, ?, ?)", row)


def store_notes(db: sqlite3.Connection, vault: str, digests: set[str]) -> None:
    db.execute("DELETE FROM notes WHERE vault = ?", [vault])
    db.executemany("INSERT INTO notes VALUES (?, ?)", [(vault, digest) for digest in digests])


def store_findings(db: sqlite3.Connection, vault: str, run: str, found: dict[str, Finding]) -> None:
    rows = [(vault, dream, run, each.answer.connection, each.model_dump_json()) for dream, each in found.items()]
    db.executemany("REPLACE INTO dreams (vault, id, run, connection, finding) VALUES (?, ?, ?, ?, ?)", rows)


def _fill_from_runs(db: sqlite3.Connection) -> None:
    """The first format kept only a dream's first sentence. The rest is in its run, unless that was deleted."""
    db.execute("UPDATE nights SET date = substr(run, 1, 10)")
    for vault, run in db.execute("SELECT vault, run FROM nights ORDER BY rowid").fetchall():
        with suppress(DaydreamError, OSError, ValueError, KeyError):
            _fill_from_run(db, vault, RunFolder.of_night(run))


def _fill_options(db: sqlite3.Connection) -> None:
    for vault, options in _latest_options(db).items():
        store_options(db, vault, options)


def _fill_what_is_sent(db: sqlite3.Connection) -> None:
    for vault, options in _latest_options(db).items():
        store_exclusions(db, options)
        store_sending(db, vault, options, None)


def _latest_options(db: sqlite3.Connection) -> dict[str, Dream]:
    """Of each vault's latest night whose run still exists. The most recent comes last."""
    latest: dict[str, Dream] = {}
    wanted = REMEMBERED | _SENDING | {"exclude"}
    for vault, run in db.execute("SELECT vault, run FROM nights ORDER BY rowid").fetchall():
        with suppress(DaydreamError, OSError, ValueError, KeyError):
            facts = RunFolder.of_night(run).metadata
            given = {name: value for name, value in facts["config"].items() if name in wanted}
            options = Dream(**given | {"path": facts["source"]})
            latest.pop(vault, None)
            latest[vault] = options
    return latest


def _fill_from_run(db: sqlite3.Connection, vault: str, run: RunFolder) -> None:
    facts = run.metadata
    db.execute("UPDATE places SET path = ? WHERE place = ?", [facts["source"], vault])
    db.execute("UPDATE nights SET cost_usd = ? WHERE run = ?", [facts.get("cost_usd", 0), run.id])
    store_notes(db, vault, {source.text_sha256 for source in frozen_sources(run).values()})
    if db.execute("SELECT 1 FROM dreams WHERE vault = ? AND run = ?", [vault, run.id]).fetchone():
        store_findings(db, vault, run.id, findings(run))
    if run.has("morning.md") and (out := Path(facts["config"]["out"])).is_absolute():
        db.execute("UPDATE nights SET morning = ? WHERE run = ?", [str(out.resolve()), run.id])
