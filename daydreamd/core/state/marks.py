"""The owner's ticks and remarks. A morning has copies and old versions, so a file counts only for its changes."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from daydreamd.core.ingest.files import printable
from daydreamd.core.records import BOXES, Marks
from daydreamd.core.state.ledger_file import ledger_file


def recorded_marks() -> dict[str, Marks]:
    """By dream, the one ticked last at the end."""
    with ledger_file() as db:
        ticks, remarks = _ticks(db), defaultdict(list)
        for dream, remark in db.execute("SELECT dream, remark FROM remarks ORDER BY rowid"):
            remarks[dream].append(remark)
    return {
        dream: Marks(tuple(box for box in BOXES if box in ticks.get(dream, ())), _fullest(remarks[dream]))
        for dream in [*(remarks.keys() - ticks.keys()), *ticks]
    }


def record_marks(file: Path, found: Mapping[str, Marks]) -> None:
    name = _name(file)
    with ledger_file() as db:
        db.execute("BEGIN IMMEDIATE")
        recorded = _ticks(db)
        for dream, marks in found.items():
            changes = _changes(db, name, dream, set(marks.ticks))
            news = [(box, ticked) for box, ticked in changes if ticked != (box in recorded.get(dream, ()))]
            _add(db, dream, name, news, marks.remarks)
        _remember(db, name, found)


def replace_ticks(dream: str, marks: Marks) -> None:
    """For a verdict that is given in no file. It holds until a box is changed in one."""
    with ledger_file() as db:
        db.execute("BEGIN IMMEDIATE")
        changed = _ticks(db).get(dream, set()).symmetric_difference(marks.ticks)
        _add(db, dream, "", [(box, box in marks.ticks) for box in sorted(changed)], marks.remarks)


def record_written(file: Path, written: Mapping[str, Marks]) -> None:
    """The file was just made from the ledger, so nothing in it is a change."""
    with ledger_file() as db:
        _remember(db, _name(file), written)


def _add(db: sqlite3.Connection, dream: str, file: str, ticks: list[tuple[str, bool]], remarks: Iterable[str]) -> None:
    statement = "INSERT INTO ticks (dream, file, box, ticked) VALUES (?, ?, ?, ?)"
    db.executemany(statement, [(dream, file, *change) for change in ticks])
    db.executemany("INSERT OR IGNORE INTO remarks (dream, remark) VALUES (?, ?)", [(dream, each) for each in remarks])


def _changes(db: sqlite3.Connection, file: str, dream: str, ticked: set[str]) -> list[tuple[str, bool]]:
    """A file that is new to us may be an old copy: it takes no tick away, and brings none back that was."""
    if last := db.execute("SELECT boxes FROM read_ticks WHERE file = ? AND dream = ?", [file, dream]).fetchone():
        return [(box, box in ticked) for box in sorted(ticked.symmetric_difference(last[0].split()))]
    taken_back = db.execute("SELECT box FROM ticks WHERE dream = ? AND NOT ticked AND file IS NOT NULL", [dream])
    return [(box, True) for box in sorted(ticked - {box for (box,) in taken_back})]


def _remember(db: sqlite3.Connection, file: str, found: Mapping[str, Marks]) -> None:
    db.execute("DELETE FROM read_ticks WHERE file = ?", [file])
    rows = [(file, dream, " ".join(marks.ticks)) for dream, marks in found.items()]
    db.executemany("INSERT INTO read_ticks VALUES (?, ?, ?)", rows)


def _ticks(db: sqlite3.Connection) -> dict[str, set[str]]:
    ticks: dict[str, set[str]] = {}
    for dream, box, ticked in db.execute("SELECT dream, box, ticked FROM ticks ORDER BY rowid"):
        others = ticks.pop(dream, set()) - {box}
        ticks[dream] = others | {box} if ticked else others
    return ticks


def _fullest(remarks: list[str]) -> tuple[str, ...]:
    """A remark that was added to counts once."""
    return tuple(remark for remark in remarks if not any(remark in other for other in remarks if other != remark))


def _name(file: Path) -> str:
    return printable(str(file.resolve()))
