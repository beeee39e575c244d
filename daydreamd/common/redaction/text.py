"""A text in the spellings that the rules search. All have the same length, so an offset holds in each."""

import re
from typing import NamedTuple, Self

from stringzilla import find  # some twenty times as fast as str.find

MARK = "[REDACTED]"
QUOTE = r"""(?:\\{0,7}+["'`])"""  # JSON inside JSON escapes a quote with more backslashes each time
REACH = 200  # how far a rule looks along a line

Span = tuple[int, int]

_ESCAPED_BREAK = re.compile(r"\\[nr]")


class Cued(NamedTuple):
    """A lower-case pattern, and its cues: no match starts before the first of them."""

    cues: tuple[str, ...]
    pattern: re.Pattern[str]


def cued(*cues: str, pattern: str) -> Cued:
    return Cued(cues, re.compile(pattern))


class Text(NamedTuple):
    original: str
    raw: bytes  # ASCII, with ? for any other character
    plain: str  # the same, with JSON's escaped line ends and tabs read as what they stand for
    lowered: str

    @classmethod
    def of(cls, original: str) -> Self:
        raw = original.encode("ascii", "replace")
        plain = raw.decode()
        if "\\" in plain:
            plain = _ESCAPED_BREAK.sub("\r\r", plain).replace("\\t", "  ")
        return cls(original, raw, plain, plain.lower())

    def matches(self, *rules: Cued) -> list[re.Match[str]]:
        lowered, found = self.lowered, list[re.Match[str]]()
        for cues, pattern in rules:
            first = len(lowered)
            for cue in cues:
                if 0 <= (start := find(lowered, cue)) < first:
                    first = start
            if first < len(lowered):
                found += pattern.finditer(lowered, first)
        return found

    def line_before(self, position: int) -> str:
        return self.plain[max(0, position - REACH) : position].rpartition("\n")[2].rpartition("\r")[2]


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())
