"""A dream as the ledger keeps it: whole, so that it outlives its run and its morning."""

from pydantic import BaseModel

from daydreamd.core.records import Answer, FrozenNote, Marks, Outcome, Status, Unit
from daydreamd.core.state.run import RunFolder
from daydreamd.core.state.snapshot import frozen_sources


class Finding(BaseModel):
    """What a night found in one pair."""

    answer: Answer
    sources: tuple[FrozenNote, FrozenNote]
    pairing: str  # how the pair was chosen: its unit's arm
    why: str | None = None  # the scout's reason for the pair, or the ranking's
    score: float
    status: Status
    reason: str


class RecordedDream(BaseModel):
    id: str
    vault: str
    run: str
    date: str
    night_cost_usd: float
    connection: str
    finding: Finding | None  # None when an older release had the dream, and its run has been deleted
    marks: Marks

    @property
    def verdicts(self) -> list[str]:
        """The boxes that are ticked, else whether it waits to be read or was set aside."""
        is_set_aside = self.finding and self.finding.status != "survivor"
        return [box.lower() for box in self.marks.ticks] or ["killed" if is_set_aside else "unread"]


def findings(run: RunFolder) -> dict[str, Finding]:
    """By the dream's id."""
    notes, units = frozen_sources(run), {unit.unit_id: unit for unit in run.units()}
    return {
        f"{run.id}/{unit.unit_id}": finding_of(unit, outcome, outcome.answer, (notes[unit.note_a], notes[unit.note_b]))
        for outcome in run.outcomes()
        if outcome.answer and (unit := units[outcome.unit_id])
    }


def finding_of(unit: Unit, outcome: Outcome, answer: Answer, sources: tuple[FrozenNote, FrozenNote]) -> Finding:
    return Finding(
        answer=answer,
        sources=sources,
        pairing=unit.arm,
        why=unit.reason,
        score=unit.score,
        status=outcome.status,
        reason=outcome.reason,
    )
