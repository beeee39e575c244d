"""Which kept dreams have become notes. Only the fact is recorded, so the owner may rename, move or delete the file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from daydreamd.core.state.dreams import RecordedDream
from daydreamd.core.state.ledger_file import ledger_file


def without_a_note(dreams: Iterable[RecordedDream]) -> list[RecordedDream]:
    with ledger_file() as db:
        written = {dream for (dream,) in db.execute("SELECT dream FROM kept_notes")}
    return [dream for dream in dreams if "KEEP" in dream.marks.ticks and dream.id not in written]


@contextmanager
def first_writing(dream: str) -> Iterator[bool]:
    """False if another process got there first. If the block fails, the dream still counts as unwritten."""
    with ledger_file() as db:
        yield bool(db.execute("INSERT OR IGNORE INTO kept_notes VALUES (?)", [dream]).rowcount)
