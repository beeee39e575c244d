"""A dream as the ledger keeps it: whole, so that it outlives its run and its morning."""

from pydantic import BaseModel

from daydreamd.core.records import Answer, Marks, Source, Status
from daydreamd.core.state.run import RunFolder
from daydreamd.core.state.snapshot import frozen_sources


class Finding(BaseModel):
    """What a night found in one pair."""

    answer: Answer
    sources: tuple[Source, Source]
    pairing: str  # how the pair was chosen: its unit's arm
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


def findings(run: RunFolder) -> dict[str, Finding]:
    """By the dream's id."""
    sources, units = frozen_sources(run), {unit.unit_id: unit for unit in run.units()}
    return {
        f"{run.id}/{unit.unit_id}": Finding(
            answer=outcome.answer,
            sources=(sources[unit.note_a], sources[unit.note_b]),
            pairing=unit.arm,
            score=unit.score,
            status=outcome.status,
            reason=outcome.reason,
        )
        for outcome in run.outcomes()
        if outcome.answer and (unit := units[outcome.unit_id])
    }
