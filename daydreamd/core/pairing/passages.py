"""A note's own words, in pieces small enough to compare."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from daydreamd.common.redaction import MARK
from daydreamd.core.ingest.words import without_markup, words

MAX_PASSAGES = 32
_MIN_PASSAGE_WORDS = 6
_LONGEST_SENTENCE = 800
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。！？])|\n(?![a-z])")
_PHRASE_END = re.compile(r"((?<=[.?!:])\s+|(?<=:\*\*) |\n)")
_FILLED_IN = re.compile(
    r"\b(?:\d{1,2}(?:st|nd|rd|th)?|w\d\d|(?:19|20)\d\d|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|january|february|march|april|may|june|july|august|september|october|november|december)\b"
)


def without_templates(texts: Sequence[str]) -> list[str]:
    """Drop the phrases that many notes share, but for the dates and small numbers that a template fills in."""
    notes = [_PHRASE_END.split(without_markup(text).replace(MARK, "")) for text in texts]
    shapes = [[hash(_FILLED_IN.sub("0", " ".join(words(phrase)))) for phrase in note[::2]] for note in notes]
    seen_in = Counter(shape for note in shapes for shape in set(note))
    many = max(4, min(len(texts) // 100, 10))
    return [
        "".join(
            phrase + gap
            for phrase, gap, shape in zip(note[::2], [*note[1::2], ""], note_shapes, strict=True)
            if seen_in[shape] < many and phrase.strip()
        ).strip()
        for note, note_shapes in zip(notes, shapes, strict=True)
    ]


def sentences(text: str) -> list[str]:
    found = [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]
    return [piece for sentence in found for piece in _within_limit(sentence)]


def passages(text: str) -> list[str]:
    """Sentences, joined into runs in a long note so that memory per note is bounded."""
    found = [" ".join(each.split()) for each in sentences(text) if len(words(each)) >= _MIN_PASSAGE_WORDS]
    step = -(-len(found) // MAX_PASSAGES) or 1
    return [" ".join(found[start : start + step]) for start in range(0, len(found), step)] or [text]


def _within_limit(sentence: str) -> list[str]:
    return textwrap.wrap(sentence, _LONGEST_SENTENCE) if len(sentence) > _LONGEST_SENTENCE else [sentence]
