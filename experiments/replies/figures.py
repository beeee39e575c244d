"""Precision and recall of the readings of labelled replies."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from daydream_assets.annotation.replies import ReplyReading
from daydreamd.common.statistics import Rate

Readings = Sequence[tuple[ReplyReading, str]]  # each with its label
_STATES_A_FACT = ("dispute", "statement")


class Figures(NamedTuple):
    right: int
    taken: int
    labelled: int

    def __str__(self) -> str:
        return f"precision {_share(self.right, self.taken)}, recall {_share(self.right, self.labelled)}"


def side_figures(readings: Readings, sides: tuple[str, ...] = ("agree", "dispute")) -> Figures:
    """A side taken on a reply that has none counts as wrong."""
    taken = [reading.side == label for reading, label in readings if reading.side in sides]
    return Figures(sum(taken), len(taken), sum(label in sides for _, label in readings))


def report(title: str, readings: Readings) -> str:
    undecided = [(reading, label) for reading, label in readings if reading.side is None]
    mistaken = [label for reading, label in readings if reading.statement and label == "agree"]
    return "\n  ".join(
        [
            f"{title}, {len(readings)} replies",
            f"sides: {side_figures(readings)}",
            f"agreements: {side_figures(readings, ('agree',))}",
            f"disputes: {side_figures(readings, ('dispute',))}",
            f"plain disputes: {_figures(readings, lambda each: each.plain and each.side == 'dispute', ('dispute',))}",
            f"statements: {_figures(readings, lambda each: each.statement, _STATES_A_FACT)}",
            f"statements with no side: {_figures(undecided, lambda each: each.statement, _STATES_A_FACT)}",
            f"agreements read as disputes or statements: {len(mistaken)}",
        ]
    )


def _figures(readings: Readings, is_taken: Callable[[ReplyReading], bool], right_labels: tuple[str, ...]) -> Figures:
    taken = [label in right_labels for reading, label in readings if is_taken(reading)]
    return Figures(sum(taken), len(taken), sum(label in right_labels for _, label in readings))


def _share(hits: int, total: int) -> str:
    if not total:
        return "0/0"
    low, high = Rate(hits, total).wilson
    return f"{hits}/{total} = {hits / total:.1%} ({low:.1%} to {high:.1%})"
