"""What notes can share on the surface: the stems of their words, and pairs of them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise

import numpy as np
import snowballstemmer
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer

from daydreamd.core.ingest.words import words


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    """Empty for a word that says nothing of a subject."""
    if word in ENGLISH_STOP_WORDS or (len(word) == 1 and word.isascii()):
        return ""
    return str(snowballstemmer.stemmer("english").stemWord(word)) if len(word) < 30 else word


def stems(text: str) -> list[str]:
    return list(filter(None, map(_stem, words(text))))


def terms(text: str) -> list[str]:
    return with_phrases(stems(text))


def with_phrases(found: list[str]) -> list[str]:
    return [*found, *map(" ".join, pairwise(found))]


def rarest_shared_words(a: str, b: str, notes_with: Mapping[str, int]) -> list[str]:
    """As the first text spells them. `notes_with` counts the notes that have each stem."""
    spelled = {_stem(word): word for word in words(a)}
    return [spelled[stem] for stem in sorted(spelled.keys() & stems(b), key=lambda stem: (notes_with[stem], stem))]


def counted(rows: Iterable[Iterable[str]]) -> csr_matrix:
    """Counts, in as many columns as there are distinct terms. Hashed, so that no vocabulary is kept in memory."""
    counts = FeatureHasher(2**30, input_type="string", alternate_sign=False, dtype=np.float32).transform(rows)
    distinct, columns = np.unique(counts.indices, return_inverse=True)
    return csr_matrix((counts.data, columns, counts.indptr), shape=(counts.shape[0], max(len(distinct), 1)))


def tf_idf(counts: csr_matrix) -> csr_matrix:
    return csr_matrix(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
