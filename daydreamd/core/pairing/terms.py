"""What notes can share on the surface: the stems of their words, and pairs of them.

scikit-learn takes over a second to import, so only a night that ranks loads it.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse, pairwise
from zlib import crc32

import numpy as np
import Stemmer
from scipy.sparse import csr_matrix

from daydreamd.core.ingest.words import words

_FUNCTION_WORDS = (
    "a about after all also an and any are as at be because been before being both but by can could do each for from "
    "had has have he her here him his how i if in into is it its may me more most much must my no not of on one only "
    "or other our out over same she should so some such than that the their them then there these they this those "
    "through to too under up us very was we well were what when where which while who why will with without would you "
    "your "
)
_STOP_WORDS = frozenset(_FUNCTION_WORDS.split())


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    if len(word) == 1 and word.isascii():
        return ""
    return str(Stemmer.Stemmer("english", 0).stemWord(word)) if len(word) < 30 else word


def stems(text: str, stop_words: frozenset[str] = _STOP_WORDS) -> list[str]:
    return list(filter(None, map(_stem, filterfalse(stop_words.__contains__, words(text)))))


def subject_stems(text: str) -> list[str]:
    """For ranking, which does better with scikit-learn's longer list of stop words."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return stems(text, ENGLISH_STOP_WORDS)


def terms(text: str) -> list[str]:
    return with_phrases(stems(text))


def with_phrases(found: list[str]) -> list[str]:
    return [*found, *map(" ".join, pairwise(found))]


def spellings(text: str) -> dict[str, str]:
    """A word of the text for each of its stems."""
    return {stem: word for word in dict.fromkeys(words(text)) for stem in subject_stems(word)}


def counted(rows: Iterable[Iterable[str]]) -> csr_matrix:
    """Counts, in as many columns as there are distinct terms. Hashed, so that no vocabulary is kept in memory."""
    hashes = [np.fromiter(map(crc32, map(str.encode, row)), np.uint32) for row in rows]
    distinct, columns = np.unique(np.concatenate(hashes), return_inverse=True)
    cells = np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, hashes)])
    counts = csr_matrix(cells, shape=(len(hashes), max(len(distinct), 1)))
    counts.sum_duplicates()
    return counts


def unit_counts(texts: Iterable[str]) -> csr_matrix:
    """Rows whose product is the cosine of two texts' stems."""
    counts = counted(map(stems, texts))
    return csr_matrix(counts.multiply(np.power(np.maximum(counts.power(2).sum(axis=1), 1), -0.5)))


def tf_idf(counts: csr_matrix) -> csr_matrix:
    from sklearn.feature_extraction.text import TfidfTransformer

    return csr_matrix(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
