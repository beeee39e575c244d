"""A step of the ledger's upgrade. Its first format counted a spent account or a wrong model name against a pair."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from daydreamd.backends.faults import blames_setup
from daydreamd.common.errors import DaydreamError
from daydreamd.core.records import Outcome
from daydreamd.core.state.run import RunFolder
from daydreamd.core.state.snapshot import frozen_sources


def rejected_once_by(model: str) -> str:
    """Stands in the ledger where the model's name will, if it rejects the pair again."""
    return f"rejected once by {model}"


def reopen_blameless_pairs(db: sqlite3.Connection) -> None:
    blameless, answered = set[tuple[str, ...]](), set[tuple[str, ...]]()
    for vault, run in db.execute("SELECT vault, run FROM nights").fetchall():
        with suppress(DaydreamError, OSError, ValueError, KeyError):  # the run was deleted, or never finished
            for row, outcome in _rows(RunFolder.of_night(run)):
                if outcome.settled:
                    answered.add((vault, *row))
                elif outcome.reason == "rejected" and blames_setup(outcome.detail):
                    blameless.add((vault, *row))
    statement = "DELETE FROM asked WHERE vault = ? AND a = ? AND b = ? AND only_model IN (?, ?)"
    db.executemany(statement, [(*row, rejected_once_by(row[-1])) for row in blameless - answered])


def _rows(run: RunFolder) -> Iterator[tuple[tuple[str, str, str], Outcome]]:
    """As the ledger has each pair: by the texts sent and by the whole notes, with the model."""
    model, sources, units = run.metadata["generator"], frozen_sources(run), {unit.unit_id: unit for unit in run.units()}
    for outcome in run.outcomes():
        unit = units[outcome.unit_id]
        yield (*unit.texts, model), outcome
        yield (sources[unit.note_a].text_sha256, sources[unit.note_b].text_sha256, model), outcome
