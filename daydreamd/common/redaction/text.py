"""A text in the spellings that the rules search. All have the same length, so an offset holds in each."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self

MARK = "[REDACTED]"
QUOTE = r"""(?:\\{0,7}+["'`])"""  # JSON inside JSON escapes a quote with more backslashes each time
REACH = 200  # how far a rule looks along a line

Span = tuple[int, int]

_ESCAPED_BREAK = re.compile(r"\\[nr]")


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

    def matches(self, patterns: Mapping[str, re.Pattern[str]]) -> list[re.Match[str]]:
        """Of lower-case patterns, each under the text that it starts with."""
        lowered = self.lowered
        return [
            match
            for cue, pattern in patterns.items()
            if (first := lowered.find(cue)) >= 0
            for match in pattern.finditer(lowered, first)
        ]

    def line_before(self, position: int) -> str:
        return self.plain[max(0, position - REACH) : position].rpartition("\n")[2].rpartition("\r")[2]


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())
