"""What notes can share on the surface: words and phrases, and specifics such as dates, names and identifiers."""

import calendar
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import snowballstemmer
from scipy.sparse import csr_matrix, diags, hstack
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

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


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word)) if len(word) < 30 else word


def stems(text: str) -> list[str]:
    return [_stem(word) for word in words(text) if word not in ENGLISH_STOP_WORDS and not _is_lone_letter(word)]


def terms(text: str) -> list[str]:
    found = stems(text)
    return [*found, *map(" ".join, pairwise(found))]


def _is_lone_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii()


def hashed(rows: Iterable[Iterable[str]]) -> csr_matrix:
    """Counts, with no vocabulary to keep in memory."""
    return FeatureHasher(2**30, input_type="string", alternate_sign=False, dtype=np.float32).transform(rows)


def counted(rows: Iterable[Iterable[str]]) -> csr_matrix:
    """Counts, in as many columns as there are distinct terms."""
    counts = hashed(rows)
    distinct, columns = np.unique(counts.indices, return_inverse=True)
    return csr_matrix((counts.data, columns, counts.indptr), shape=(counts.shape[0], max(len(distinct), 1)))


def tf_idf(counts: csr_matrix) -> csr_matrix:
    rarity = 1 + np.log((1 + counts.shape[0]) / (1 + counts.getnnz(axis=0)), dtype=np.float32)
    weights = counts.copy()
    weights.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    return normalize(weights, copy=False)


def rare_specifics(texts: Sequence[str]) -> csr_matrix:
    """Rows whose product is 1 when two notes, and no others, hold one identifier. Names and dates coincide more."""
    names = _proper_nouns(texts)
    named = hstack(
        [
            _rare({token.lower() for token in _TOKEN.findall(text) if _is_identifier(token)} for text in texts),
            0.9 * _rare(names.intersection(words(text)) for text in texts),
            *_rare_dates(texts),
        ],
        format="csr",
    )
    # A note full of names, such as a contact list, shares one with everything.
    crowding = np.maximum(named.getnnz(axis=1) / 3, 1)
    return csr_matrix(diags(crowding**-0.5) @ named, dtype=np.float32)


def _rare(rows: Iterable[set[str]]) -> csr_matrix:
    found = counted(rows)
    notes = found.getnnz(axis=0)[found.indices]
    is_rare = (notes > 1) & (notes <= max(3, np.log2(found.shape[0]) - 2))
    found.data = is_rare / np.sqrt(np.maximum(notes - 1, 1))
    found.eliminate_zeros()
    return found


def _rare_dates(texts: Sequence[str]) -> Iterator[csr_matrix]:
    """Month by month: the more of its days the notes name, the likelier that two name the same one by chance."""
    dates = [set(_dates(text)) for text in texts]
    for month in range(1, 13):
        days = _rare({str(day) for in_month, day in note if in_month == month} for note in dates)
        yield max(0.93 - 0.03 * days.shape[1], 0.7) * days


def _dates(text: str) -> Iterator[tuple[int, int]]:
    for match in (match for form in _DATES for match in form.finditer(text)):
        month = match["month"].lower()
        yield int(month) if month.isdecimal() else _MONTHS.index(month) + 1, int(match["day"])


def _is_identifier(token: str) -> bool:
    return len(token) > 3 and not token.isalpha() and bool(_IDENTIFIER.search(token))


def _proper_nouns(texts: Sequence[str]) -> set[str]:
    """Words that some note capitalises inside a sentence, and none writes in lower case."""
    lower_case = {token for text in texts for token in _TOKEN.findall(text) if token.islower()}
    prose = (line for text in texts for line in text.split("\n") if not line.startswith("#"))
    capitalised = {fold(word) for line in prose for word in _INSIDE_SENTENCE.findall(line) if word[0].isupper()}
    return capitalised - lower_case - set(ENGLISH_STOP_WORDS) - _CALENDAR_WORDS
