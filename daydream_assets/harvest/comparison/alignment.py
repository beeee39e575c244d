from functools import lru_cache
from typing import NamedTuple

from patiencediff import PatienceSequenceMatcher

from daydream_assets.harvest.comparison.source import Form


class Place(NamedTuple):
    """The same stretch of a file in two versions, between two lines that both have."""

    before: range
    after: range


class Alignment:
    """Which line became which. Patience diff anchors on lines that occur once, so look-alikes are not mixed up."""

    def __init__(self, before: Form, after: Form) -> None:
        blocks = PatienceSequenceMatcher(None, before.lines, after.lines).get_matching_blocks()
        self.kept = {old + n: new + n for old, new, size in blocks for n in range(size)}
        self.kept |= {0: 0, len(before.lines) - 1: len(after.lines) - 1}

    def place(self, positions: range) -> Place:
        above, below = positions.start - 1, positions.stop
        while above not in self.kept:
            above -= 1
        while below not in self.kept:
            below += 1
        return Place(range(above + 1, below), range(self.kept[above] + 1, self.kept[below]))


aligned = lru_cache(maxsize=16)(Alignment)  # a file's findings and fixes share one
