"""Putting a morning in place, without losing what the owner left in the last one."""

from dataclasses import replace
from pathlib import Path

from daydreamd.common.storage import write_text
from daydreamd.core.morning.page import Morning
from daydreamd.core.morning.ticks import marks_in, review_before_replacing
from daydreamd.core.state.ledger import has_later_morning
from daydreamd.core.state.marks import record_written, recorded_marks
from daydreamd.core.state.run import RunFolder
from daydreamd.core.state.snapshot import frozen_corpus

_OWN_COPY = "morning.md"


def morning_of(run: RunFolder, compact: bool) -> Morning:
    docs, units = {doc.id: doc for doc in frozen_corpus(run)}, {unit.unit_id: unit for unit in run.units()}
    return Morning(run.metadata | {"date": run.date}, docs, units, run.outcomes(), run.private, compact=compact)


def deliver(run: RunFolder, morning: Morning, out: Path, anonymous: bool) -> Path:
    """Gives the file to read. A later night's morning stays, and so does this one's when it has nothing new."""
    page, is_latest = morning.render(), not has_later_morning(run, out)
    is_news = not run.has(_OWN_COPY) or run.text_of(_OWN_COPY) != page
    if is_latest and (review_before_replacing(out) != run.id or is_news):
        file = out.resolve()
        text = replace(morning, folder=file.parent, marks=recorded_marks(), anonymous=anonymous).render()
        write_text(file, text)
        record_written(file, marks_in(text))
    if is_news:
        write_text(run.private / _OWN_COPY, page)
    return out if is_latest else run.private / _OWN_COPY
