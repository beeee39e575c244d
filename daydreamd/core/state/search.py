"""Finding dreams by their words, verdict, note and date."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from daydreamd.core.ingest.words import fold
from daydreamd.core.options import Since, Strict, start_of
from daydreamd.core.state.dreams import RecordedDream

VerdictFilter = Annotated[
    Literal["keep", "known", "no", "unread", "killed"], BeforeValidator(lambda given: str(given).lower())
]


class Search(Strict):
    search: str = ""
    """Words that must all be in the dream, its quotes, its notes' names or the remarks."""
    verdict: VerdictFilter | None = None
    """A box that is ticked. A dream with no tick is unread, or killed if it was set aside."""
    note: str = ""
    """Part of the path or title of either note."""
    since: Since = None
    """Nights within a time, such as 7d or 2w, or from a date on, such as 2026-03-01."""
    until: Since = None
    """Nights up to and including this date."""

    def among(self, dreams: Iterable[RecordedDream]) -> list[RecordedDream]:
        return newest_first(filter(self._matches, dreams))

    def _matches(self, dream: RecordedDream) -> bool:
        notes = [f"{note.name}\n{note.title or ''}" for note in dream.finding.sources] if dream.finding else []
        told = dream.finding.answer.model_dump().values() if dream.finding else [dream.connection]
        text = fold("\n".join([*told, *notes, *dream.marks.remarks]))
        return (
            all(word in text for word in fold(self.search).split())
            and (not self.verdict or self.verdict in dream.verdicts)
            and fold(self.note) in fold("\n".join(notes))
            and (not self.since or dream.date >= str(start_of(self.since).date()))
            and (not self.until or dream.date <= str(start_of(self.until).date()))
        )


class ListedDream(BaseModel):
    """A dream as a program is given it."""

    id: str
    date: str
    verdicts: list[str]
    connection: str
    mechanism: str | None = None
    next_step: str | None = None
    notes: list[str] = []
    quotes: list[str] = []
    pairing: str | None = None
    why: str | None = None
    remarks: list[str]


def listed(dream: RecordedDream) -> ListedDream:
    row = ListedDream(**dream.model_dump(), verdicts=dream.verdicts, remarks=list(dream.marks.remarks))
    if finding := dream.finding:
        row.mechanism, row.next_step = finding.answer.mechanism, finding.answer.testable_implication
        row.notes, row.pairing, row.why = [note.name for note in finding.sources], finding.pairing, finding.why
        row.quotes = [] if finding.reason == "quote_not_found" else [finding.answer.quote_a, finding.answer.quote_b]
    return row


def newest_first(dreams: Iterable[RecordedDream]) -> list[RecordedDream]:
    """A night's dreams stay in their order."""
    return sorted(sorted(dreams, key=lambda dream: dream.id), key=lambda dream: (dream.date, dream.run), reverse=True)
