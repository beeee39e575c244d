"""Cutting a file that holds many notes, such as a journal, at its headings."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from daydreamd.core.ingest.comments import blocks
from daydreamd.core.ingest.documents import MIN_WORDS, own_length

LONG_NOTE_WORDS = 2000
_LONG_SECTION_WORDS = 1000
_SHORT_SECTION_WORDS = 250
_FEWEST_ENTRIES = 3
_BELOW_HEADINGS = 7  # the level of a line that holds only a date
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    r"(?:\d{4}[-/._年] ?\d\d?[-/._月] ?\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d?月\d\d?日"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?\b|\d\d?(?:st|nd|rd|th|\.)? (?:of )?{_MONTH}\b|\d\d?\.? \w+ \d{{4}})"
)
_DATED = re.compile(rf"\W*+(?:[^\W\d]++\W++)?{_DATE}", re.IGNORECASE)
_DATED_LINE = re.compile(rf"^{_DATED.pattern}".replace(r"\W", r"[^\w\n]", 1), re.IGNORECASE | re.MULTILINE)
_ONLY_A_DATE = re.compile(rf"^(?:[a-z]+day,? )?{_DATE}[,\d: ]{{0,14}}$", re.IGNORECASE | re.MULTILINE)


class Section(NamedTuple):
    heading: str
    text: str


class _Heading(NamedTuple):
    start: int
    level: int
    text: str


def journal_entries(text: str) -> list[Section]:
    """Nothing, unless most headings of some level are dates, or else several lines are a date and no more."""
    if len(_DATED_LINE.findall(text)) < _FEWEST_ENTRIES:
        return []
    dates = [_Heading(line.start(), _BELOW_HEADINGS, line[0].strip()) for line in _ONLY_A_DATE.finditer(text)]
    headings = sorted([*_headings(text), *dates])
    for level in range(1, _BELOW_HEADINGS + 1):
        dated = [bool(_DATED.match(heading.text)) for heading in headings if heading.level == level]
        if sum(dated) >= max(_FEWEST_ENTRIES, len(dated) / 2):
            return _joined(_cut(text, [each for each in headings if each.level <= level]), MIN_WORDS)
    return []


def sections(text: str) -> list[Section]:
    """A very long text's parts, cut at the highest headings that will do. Any other text stays whole."""
    if len(text) < LONG_NOTE_WORDS or own_length(text) < LONG_NOTE_WORDS:
        return [Section("", text)]
    cuts = _cuts(text, _headings(text), 0, len(text))
    return _joined(_cut(text, cuts), _SHORT_SECTION_WORDS)


def _headings(text: str) -> list[_Heading]:
    """Those in no list or quotation, and those that open an outline's top block, as Logseq writes them."""
    return [
        _Heading(span.start, int(token.tag[1]), " ".join(inline.content.split()))
        for (token, span), (inline, _) in pairwise(blocks(text))
        if token.type == "heading_open" and (not token.level or text.startswith("- #", span.start))
    ]


def _cuts(text: str, headings: Sequence[_Heading], start: int, end: int) -> list[_Heading]:
    inside = [heading for heading in headings if start < heading.start < end]
    if not inside or own_length(text[start:end]) < _LONG_SECTION_WORDS:
        return [heading for heading in headings if heading.start == start]
    top = min(heading.level for heading in inside)
    edges = [start, *(heading.start for heading in inside if heading.level == top), end]
    within = [heading for heading in headings if start <= heading.start < end]
    return [cut for edge in pairwise(edges) for cut in _cuts(text, within, *edge)]


def _cut(text: str, headings: Sequence[_Heading]) -> list[Section]:
    edges = [_Heading(0, 0, ""), *headings, _Heading(len(text), 0, "")]
    return [Section(heading.text, text[heading.start : after.start]) for heading, after in pairwise(edges)]


def _joined(parts: Sequence[Section], fewest_words: int) -> list[Section]:
    """A part too short to stand alone joins the next, or the last one. The longest gives the heading."""
    groups: list[list[Section]] = [[]]
    words = 0.0
    for part in parts:
        groups[-1].append(part)
        if (words := words + own_length(part.text)) >= fewest_words:
            groups.append([])
            words = 0
    if len(groups) > 1:
        groups[-2:] = [groups[-2] + groups[-1]]
    return [
        Section(max(group, key=lambda part: len(part.text)).heading, "".join(part.text for part in group).strip())
        for group in groups
    ]
