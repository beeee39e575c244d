"""Putting a morning in place, without losing what the owner left in the last one."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from daydreamd.common.storage import write_text
from daydreamd.core.morning.page import Morning
from daydreamd.core.morning.ticks import marks_in, review_before_replacing
from daydreamd.core.state.dreams import RecordedDream
from daydreamd.core.state.history import standing
from daydreamd.core.state.ledger import Ledger, has_later_morning
from daydreamd.core.state.marks import record_written, recorded_marks
from daydreamd.core.state.run import RunFolder
from daydreamd.core.state.search import newest_first
from daydreamd.core.state.snapshot import frozen_corpus, sendable_corpus

_OWN_COPY = "morning.md"
_CARRIED_FOR = timedelta(days=7)


def morning_of(run: RunFolder, compact: bool) -> Morning:
    docs, units = {doc.id: doc for doc in frozen_corpus(run)}, {unit.unit_id: unit for unit in run.units()}
    return Morning(run.metadata | {"date": run.date}, docs, units, run.outcomes(), run.private, compact=compact)


def deliver(run: RunFolder, morning: Morning, out: Path, anonymous: bool) -> Path:
    """Gives the file to read. A later night's morning stays, and so does this one's when it has nothing new."""
    page, is_latest = morning.render(), not has_later_morning(run, out)
    is_news = not run.has(_OWN_COPY) or run.text_of(_OWN_COPY) != page
    if is_latest and (review_before_replacing(out) != run.id or is_news):
        file = out.resolve()
        unread = _carried_into(run)
        text = replace(morning, folder=file.parent, marks=recorded_marks(), unread=unread, anonymous=anonymous).render()
        write_text(file, text)
        record_written(file, marks_in(text))
    if is_news:
        write_text(run.private / _OWN_COPY, page)
    return out if is_latest else run.private / _OWN_COPY


def still_unread(dreams: Iterable[RecordedDream], day: str) -> list[RecordedDream]:
    """The survivors of the week up to this day that have neither a tick nor a remark."""
    first = str(date.fromisoformat(day) - _CARRIED_FOR)
    unread = (dream for dream in dreams if dream.verdicts == ["unread"] and not dream.marks.remarks)
    return newest_first(dream for dream in unread if dream.date >= first)


def _carried_into(run: RunFolder) -> list[RecordedDream]:
    earlier = (dream for dream in Ledger(run.metadata["vault"]).dreams() if dream.run != run.id)
    unread = still_unread(earlier, run.date)
    return standing(unread, sendable_corpus(run)) if unread else []
