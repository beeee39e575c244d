"""Cutting a file that holds many notes, such as a journal, at its headings."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from daydreamd.core.ingest.comments import blocks, code_at
from daydreamd.core.ingest.documents import MIN_WORDS, own_length

LONG_NOTE_WORDS = 2000
_LONG_SECTION_WORDS = 1000
_SHORT_SECTION_WORDS = 250
_FEWEST_ENTRIES = 3
_BELOW_HEADINGS = 7  # the level of a line that holds only a date
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    r"(?:\d{4}[-/._年] ?\d\d?[-/._月] ?\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d?月\d\d?日"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?\b|\d\d?(?:st|nd|rd|th|\.)? (?:of )?{_MONTH}\b|\d\d?\.? \w+ \d{{4}})"
)
_DATED = re.compile(rf"^[^\w\n]*+(?:[^\W\d]++[^\w\n]++)?{_DATE}", re.IGNORECASE | re.MULTILINE)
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
    if len(_DATED.findall(text)) < _FEWEST_ENTRIES:
        return []
    lines = (line for line in _ONLY_A_DATE.finditer(text) if not code_at(line.start(), text))
    dates = [_Heading(line.start(), _BELOW_HEADINGS, line[0].strip()) for line in lines]
    headings = sorted([*_headings(text), *dates])
    for level in range(1, _BELOW_HEADINGS + 1):
        dated = [bool(_DATED.match(heading.text)) for heading in headings if heading.level == level]
        if sum(dated) >= max(_FEWEST_ENTRIES, len(dated) / 2):
            return _joined(_cut(text, [each for each in headings if each.level <= level]), MIN_WORDS)
    return []


def sections(text: str) -> list[Section]:
    """A very long text's parts, cut at the highest headings that will do. Any other text stays whole."""
    if len(text) < LONG_NOTE_WORDS * (3 if text.isascii() else 1) or own_length(text) < LONG_NOTE_WORDS:
        return [Section("", text)]
    cuts = _cuts(text, [_Heading(0, 0, ""), *_headings(text)], len(text))
    return _joined(_cut(text, cuts), _SHORT_SECTION_WORDS)


def _headings(text: str) -> list[_Heading]:
    """Those in no list or quotation, and those that open an outline's top block, as Logseq writes them."""
    return [
        _Heading(span.start, int(token.tag[1]), " ".join(inline.content.split()))
        for (token, span), (inline, _) in pairwise(blocks(text))
        if token.type == "heading_open" and (not token.level or text.startswith("- #", span.start))
    ]


def _cuts(text: str, headings: Sequence[_Heading], end: int) -> list[_Heading]:
    """Within the section that the first of these headings opens."""
    first, *inside = headings
    if not inside or own_length(text[first.start : end]) < _LONG_SECTION_WORDS:
        return [first]
    top = min(heading.level for heading in inside)
    edges = [0, *(index for index, heading in enumerate(inside, 1) if heading.level == top), len(headings)]
    starts = [*(heading.start for heading in headings), end]
    return [cut for one, after in pairwise(edges) for cut in _cuts(text, headings[one:after], starts[after])]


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
