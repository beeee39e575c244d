"""Diffs that training formats leave out, since an earlier one is the same or nearly so."""

import heapq
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import floor
from typing import NamedTuple
from zlib import crc32

from daydream_assets.cache import short_hash
from daydream_assets.corpus.export.splits import Change, Commit
from daydream_assets.corpus.options import SPLITS

NEARLY = 0.7  # of a diff's changed lines
SAMPLE = 64  # lines that stand for a longer diff
# These differ when the same change is made on another base.
_POSITIONS = re.compile(r"^(?:index |@@ ).*\n", re.MULTILINE)
_CHANGED_LINE = re.compile(r"\n(?!\+\+\+ |--- )([+-].*?\w.*)")
_CHANGELOG = re.compile(
    r".*/(?:\.changeset/.*|(?:change-?log|changes|news|history)(?:\.(?:md|rst|txt))?)$", re.IGNORECASE | re.MULTILINE
)


class Fingerprint(NamedTuple):
    content: str
    lines: set[int]


class Repeats:
    """Commits are shown to it split by split, train first. It keeps a sample of each held-out diff, and no more."""

    def __init__(self, held_out: Iterable[tuple[Commit, Sequence[int]]]) -> None:
        self._samples = dict(held_out)
        self._first_seen_in: dict[str, Change] = {}
        self._leaked: set[Commit] = set()
        self._by_line = defaultdict[int, list[Commit]](list)
        uses = Counter(line for sample in self._samples.values() for line in sample)
        for commit, sample in self._samples.items():
            # A near-repeat must share one of these, and the rarest lines bring the fewest others to compare.
            for line in sorted(sample, key=uses.__getitem__)[: floor(len(sample) * (1 - NEARLY)) + 1]:
                self._by_line[line].append(commit)

    def is_repeat(self, commit: Commit, diff: Fingerprint | None) -> bool:
        first_seen_in = self._first_seen_in.get(diff.content) if diff else None
        return commit in self._leaked or first_seen_in not in (None, commit.change)

    def note_used(self, commit: Commit, diff: Fingerprint) -> None:
        self._first_seen_in.setdefault(diff.content, commit.change)
        lines, later = diff.lines, SPLITS[SPLITS.index(commit.split) + 1 :]
        for other in {each for line in self._by_line.keys() & lines for each in self._by_line[line]} - self._leaked:
            sample = self._samples[other]
            if other.split in later and len(lines.intersection(sample)) >= NEARLY * len(sample):
                self._leaked.add(other)


def sample_of(diff: str) -> Sequence[int]:
    return array("I", heapq.nsmallest(SAMPLE, _lines(diff)))


def fingerprint(diff: str) -> Fingerprint | None:
    return Fingerprint(short_hash(_POSITIONS.sub("", diff)), _lines(diff)) if diff.strip() else None


def _lines(diff: str) -> set[int]:
    """Hashes of the added and removed lines, whatever their file or spacing. A changelog counts only on its own."""
    files = diff.split("\ndiff --git ")
    code = "\n".join(each for each in files if not _CHANGELOG.match(each)) or diff
    return {crc32("".join(line.split()).encode()) for line in _CHANGED_LINE.findall(code)}
