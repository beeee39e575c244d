from collections.abc import Sequence
from difflib import Match, SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from patiencediff import recurse_matches

from daydream_assets.harvest.comparison.source import Form


def matching_lines(before: Sequence[str], after: Sequence[str]) -> list[tuple[int, int]]:
    """By patience diff, which anchors on lines that occur once, so that look-alikes are not mixed up."""
    pairs: list[tuple[int, int]] = []
    # The library's own matcher allows ten levels of recursion and then panics, which real files reach.
    recurse_matches(before, after, 0, 0, len(before), len(after), pairs, len(before) + len(after) + 1)
    return pairs


class PatienceMatcher(SequenceMatcher[str]):
    """For difflib's grouping of changes into hunks."""

    def __init__(self, before: Sequence[str], after: Sequence[str]) -> None:
        super().__init__()
        self._blocks: list[Match] = []
        for old, new in matching_lines(before, after):
            last = self._blocks[-1] if self._blocks else None
            if last and (last.a + last.size, last.b + last.size) == (old, new):
                self._blocks[-1] = Match(last.a, last.b, last.size + 1)
            else:
                self._blocks.append(Match(old, new, 1))
        self._blocks.append(Match(len(before), len(after), 0))

    def get_matching_blocks(self) -> list[Match]:
        return self._blocks


class Place(NamedTuple):
    """The same stretch of a file in two versions, between two lines that both have."""

    before: range
    after: range


class Alignment:
    """Which line became which."""

    def __init__(self, before: Form, after: Form) -> None:
        self.kept = dict(matching_lines(before.lines, after.lines))
        self.kept |= {0: 0, len(before.lines) - 1: len(after.lines) - 1}

    def place(self, positions: range) -> Place:
        above, below = positions.start - 1, positions.stop
        while above not in self.kept:
            above -= 1
        while below not in self.kept:
            below += 1
        return Place(range(above + 1, below), range(self.kept[above] + 1, self.kept[below]))


aligned = lru_cache(maxsize=16)(Alignment)  # a file's findings and fixes share one
