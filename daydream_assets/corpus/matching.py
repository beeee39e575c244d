"""Whether two findings are about the same problem: they must be in the same place, and say the same thing."""

import re
from functools import lru_cache
from math import sqrt
from typing import Protocol

VERSION = 1  # raise it when any match may change, so that evaluations from before are not compared with later ones
SAME_PROBLEM = 0.3  # the least similarity; docs/evaluation.md has the measurement
SAME_PLACE_LINES = 3
ELSEWHERE_LINES = 30
WHOLE_FILE = 0.6  # the nearness of a finding with no line to anything in its file
FEWEST_SHARED_TERMS = 2
MOST_CHARACTERS = 4_000

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, which are read two characters at a time
# The parts of snake_case and camelCase names are words too.
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([A-Z]?[^\W\dA-Z_{_UNSPACED}]{{2,30}}|[A-Z]{{2,30}}(?![a-z])|\d{{2,9}})")
# What any review comment may say, whatever its subject.
_EMPTY_WORDS = """
    about actually add after again all already also an and any anything are as at avoid bad be because been before being
    better both bug but by can cannot case cause change check code consider correct could currently did do does doesn
    don each either else ensure error even every fail fix for from function good handle has have here how however if
    improve in incorrect instead into is isn issue it its just keep lead like likely line ll logic look make may maybe
    mean method might more most much must need no not now of on once one only or other our out over please possible
    potential probably problem properly rather re really result review right same see seem should since so some
    something still such suggest sure than that the their them then there these they thing think this those through to
    too under unexpected up update use ve very via was way we were what when where whether which while why will with
    without would wrong you your
"""


class Placed(Protocol):
    @property
    def path(self) -> str | None: ...
    @property
    def line(self) -> int | None: ...
    @property
    def title(self) -> str: ...
    @property
    def body(self) -> object: ...  # anything but text counts as none


def same_problem(a: Placed, b: Placed) -> bool:
    return similarity(a, b) >= SAME_PROBLEM


def similarity(a: Placed, b: Placed) -> float:
    """From 0 to 1. It is a product, so the right words in the wrong place score 0, as does the reverse."""
    near = nearness(a, b)
    return near and near * _likeness(_text(a), _text(b))


def nearness(a: Placed, b: Placed) -> float:
    if a.path != b.path:
        return 0.0
    if a.line is None or b.line is None:
        return 1.0 if a.line == b.line else WHOLE_FILE
    return min(1.0, max(0.0, (ELSEWHERE_LINES - abs(a.line - b.line)) / (ELSEWHERE_LINES - SAME_PLACE_LINES)))


def _likeness(one: str, other: str) -> float:
    """The cosine of their terms, so that a comment gains nothing by mentioning everything."""
    if one.split() == other.split() != []:  # "Why not?" has no terms, and is still itself
        return 1.0
    ours, theirs = _terms(one), _terms(other)
    shared = len(ours & theirs)
    enough = shared >= FEWEST_SHARED_TERMS or (shared and ours == theirs)
    return shared / sqrt(len(ours) * len(theirs)) if enough else 0.0


def _text(finding: Placed) -> str:
    return f"{finding.title}\n{finding.body if isinstance(finding.body, str) else ''}"[:MOST_CHARACTERS]


@lru_cache(maxsize=1024)
def _terms(text: str) -> frozenset[str]:
    return frozenset(_stem((pair or word).lower()) for pair, word in _WORD.findall(text)) - _empty_terms()


@lru_cache(maxsize=1)
def _empty_terms() -> frozenset[str]:
    return frozenset(map(_stem, _EMPTY_WORDS.split()))


@lru_cache(maxsize=32_768)
def _stem(word: str) -> str:
    import Stemmer

    return str(Stemmer.Stemmer("english").stemWord(word))  # a stemmer cannot be shared between threads
