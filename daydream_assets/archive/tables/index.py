"""Daydream's index.db. It is never created here: Daydream discards new runs when it meets another version's index."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from daydream_assets.archive.rows import Observation
from daydream_assets.archive.tables.database import OBSERVATIONS, RUNS, Columns, Database, reading, writing
from daydream_assets.archive.tables.precedence import Winners
from daydreamd.common.batches import batched

FILE = "index.db"
ROWS_A_TRANSACTION = 500  # Daydream's own writes wait for each


class Index:
    """Versions 7 and 8 hold labels, and get a copy of ours. Any other is only read."""

    def __init__(self, root: Path) -> None:
        self.path = root / FILE

    def reading(self) -> AbstractContextManager[Database]:
        return reading(self.path)

    def add_runs(self, sessions: Iterable[str], row_of: Callable[[str], Columns]) -> None:
        for batch in self._batches(sessions):
            rows = [row_of(session_id) for session_id in batch]
            with writing(self.path) as db:
                for row in rows:
                    db.add_run(row)

    def update_runs(self, changes: Mapping[str, Columns]) -> None:
        for batch in self._batches(changes):
            with writing(self.path) as db:
                for session_id in batch:
                    db.update_run(session_id, changes[session_id])

    def copy_observations(self, sessions: Iterable[str], source: Path) -> None:
        """Of the sessions that the index lists. `source` is read under the write lock, so no copy undoes a newer."""
        for batch in self._batches(sessions):
            with writing(self.path) as db, reading(source) as ours:
                winners = defaultdict[str, Winners](Winners)
                for row in ours.observations(db.runs(["session_id"], batch)):
                    db.add_observation(row)
                    winners[row.session_id].add(row)
                for session_id, each in winners.items():
                    db.update_run(session_id, _summary(each.person or each.automatic, each.automatic))

    def _batches(self, sessions: Iterable[str]) -> Iterable[Sequence[str]]:
        return batched(sessions, ROWS_A_TRANSACTION) if self._holds_labels() else ()

    def _holds_labels(self) -> bool:
        with self.reading() as db:
            return bool(db.columns[RUNS] and db.columns[OBSERVATIONS])


def _summary(decided: Observation | None, scored: Observation | None) -> Columns:
    """The winning values, which Daydream keeps on the run's own row."""
    label = {"outcome_labels": decided.labels, "labeled_at": decided.observed_at} if decided else {}
    names = ("rubric_json", "composite_reward", "has_posterior")
    return label | {name: getattr(scored, name) for name in names if scored}
