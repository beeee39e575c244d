"""Identifiers, proper nouns and dates that only a few notes hold."""

import calendar
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix, diags
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from daydreamd.core.ingest.words import fold, words

_MONTHS = [name.lower() for name in calendar.month_abbr[1:]]
_MONTH = r"(?P<month>Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|t?ember|ober)?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_DATES = [
    re.compile(rf"\b{form}\b")
    for form in (rf"\d{{4}}[-/](?P<month>[01]\d)[-/]{_DAY}", rf"{_MONTH}\.? {_DAY}", rf"{_DAY} (?:of )?{_MONTH}")
]
_TOKEN = re.compile(r"\w++(?:[-./]\w++)*+")
_IDENTIFIER = re.compile(r"[A-Za-z][-_./]?\d|\d[A-Z]|\w_\w|^(?!(?:19|20)\d\d|\d+00$)\d{4}|\d\.\d+\.\d")
_INSIDE_SENTENCE = re.compile(r"(?:(?<=[\w,;] )|(?<=[(\[]))[^\W\da-z]\w{3,}+")
_CALENDAR_WORDS = {name.lower() for name in [*calendar.month_name, *calendar.day_name]}
_NAME_WEIGHT = 0.9


class Specifics:
    """Two `rows` have a product of 1 when only those notes hold one identifier. Names and dates coincide more."""

    def __init__(self, texts: Sequence[str]) -> None:
        tokens = [set(_TOKEN.findall(text)) for text in texts]
        names, dates = _proper_nouns(texts, tokens), [set(_dates(text)) for text in texts]
        kinds = [
            _rare([{token.lower() for token in note if _is_identifier(token)} for note in tokens], 1),
            _rare([{name.capitalize() for name in names.intersection(words(text))} for text in texts], _NAME_WEIGHT),
            *(_rare_days(dates, month) for month in range(1, 13)),
        ]
        self._held = [dict(chain.from_iterable(map(dict.items, note))) for note in zip(*kinds, strict=True)]
        # A note full of names, such as a contact list, shares one with everything.
        crowding = np.maximum(np.array(list(map(len, self._held))) / 3, 1)
        weights = DictVectorizer().fit([*self._held, {"": 0}]).transform(self._held)  # it needs one column
        self.rows = csr_matrix(diags(crowding**-0.5) @ weights, dtype=np.float32)

    def shared(self, a: int, b: int) -> list[str]:
        """Rarest first."""
        return sorted(self._held[a].keys() & self._held[b], key=lambda specific: (-self._held[a][specific], specific))


def _rare(notes: Sequence[set[str]], weight: float) -> list[dict[str, float]]:
    holders, most = Counter(chain.from_iterable(notes)), max(3, math.log2(len(notes)) - 2)
    return [{each: weight / (holders[each] - 1) ** 0.5 for each in note if 1 < holders[each] <= most} for note in notes]


def _rare_days(dates: Sequence[set[tuple[int, int]]], month: int) -> list[dict[str, float]]:
    """The more of a month's days the notes name, the likelier that two name the same one by chance."""
    days = [{f"{day} {calendar.month_name[month]}" for within, day in note if within == month} for note in dates]
    return _rare(days, max(0.93 - 0.03 * len(set().union(*days)), 0.7))


def _dates(text: str) -> Iterator[tuple[int, int]]:
    for match in (match for form in _DATES for match in form.finditer(text)):
        month = match["month"].lower()
        yield int(month) if month.isdecimal() else _MONTHS.index(month) + 1, int(match["day"])


def _is_identifier(token: str) -> bool:
    return len(token) > 3 and not token.isalpha() and bool(_IDENTIFIER.search(token))


def _proper_nouns(texts: Sequence[str], tokens: Sequence[set[str]]) -> set[str]:
    """Words that some note capitalises inside a sentence, and none writes in lower case."""
    lower_case = set(filter(str.islower, set().union(*tokens)))
    prose = (line for text in texts for line in text.split("\n") if not line.startswith("#"))
    capitalised = {fold(word) for line in prose for word in _INSIDE_SENTENCE.findall(line) if word[0].isupper()}
    return capitalised - lower_case - set(ENGLISH_STOP_WORDS) - _CALENDAR_WORDS
