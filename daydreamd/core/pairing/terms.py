"""What notes can share on the surface: the stems of their words, and pairs of them.

scikit-learn takes over a second to import, so only a night that ranks loads it.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
import Stemmer
from scipy.sparse import csr_matrix

from daydreamd.core.ingest.words import words

_STOP_WORDS = (
    "a about above across after again against all almost along already also although always am among an and another "
    "any anyone anything anyway anywhere are around as at back be became because become becomes been before behind "
    "being below besides between beyond both but by can cannot could did didn do does doesn don done down due during "
    "each eg eight either else enough etc even ever every everyone everything except few first five for forty four "
    "from further get give go had has have he hence her here hers herself him himself his how however hundred i ie if "
    "in indeed instead into is isn it its itself just keep last least less ll made many may me meanwhile might mine "
    "more most mostly much must my myself neither never next nine no nobody none nor not nothing now of off often on "
    "once one only onto or other others otherwise our ours out over own per perhaps please put rather re same see "
    "seem seemed seems several she should since six so some somehow someone something sometimes somewhere still such "
    "take ten than that the their them themselves then there therefore these they this those though three through "
    "throughout thus to together too toward towards twelve twenty two under until up upon us ve very via was we well "
    "were what whatever when whenever where whereas whether which while who whole whom whose why will with within "
    "without would yet you your yours yourself "
)
STOP_WORDS = frozenset(_STOP_WORDS.split())


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    """Empty for a word that says nothing of a subject."""
    if word in STOP_WORDS or (len(word) == 1 and word.isascii()):
        return ""
    return str(Stemmer.Stemmer("english", 0).stemWord(word)) if len(word) < 30 else word


def stems(text: str) -> list[str]:
    return list(filter(None, map(_stem, words(text))))


def terms(text: str) -> list[str]:
    return with_phrases(stems(text))


def with_phrases(found: list[str]) -> list[str]:
    return [*found, *map(" ".join, pairwise(found))]


def spellings(text: str) -> dict[str, str]:
    """A word of the text for each of its stems."""
    return {stem: word for word in dict.fromkeys(words(text)) if (stem := _stem(word))}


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
