"""Finds the phrases of `phrases.txt` in a clause, and notes how each is used."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from daydream_assets.annotation.replies.acts import acts_in
from daydream_assets.annotation.replies.sentences import Clause, Sentence, word_set

_NEGATORS = word_set("not never nothing neither nor hardly nicht kein keine pas não non niet nie не 不 没 未")
_NEGATION_REACH = 3
_HEDGES = word_set(
    "if whether unless maybe perhaps might may could either wonder wondering doubt says said claims thought"
)
# Once negated, these take back all the rest of their clause: "I do not think this is a false positive".
_BELIEFS = word_set("think believe say saying sure call consider mean")
# Words that can come before a phrase which still opens its clause: "and I have just fixed".
_LEAD_INS = word_set(
    "i we have has am just also now all both and so but oh ok yes thanks you anyway actually too been "
    "this that it is was a very totally right sure sorry went ahead 👍 ist habe ich está ya já è ho"
)
_UNSPACED = re.compile(r"[\u3040-\ud7af]+")
_QUESTION_WORDS = word_set("is are was were do does did has have can could should would why what how which where ¿")


class Cue(NamedTuple):
    name: str  # a heading of `phrases.txt`, or a kind of act
    use: str  # `asked`, `negated`, `hedged`, `opening` (of its clause) or `inside`
    sentence: int  # counted from the first that is more than a greeting


class _Node:
    def __init__(self) -> None:
        self.cue = ""
        self.following: dict[str, _Node] = {}


def cues_of(sentences: list[Sentence]) -> list[Cue]:
    cues, number = [], 0
    for sentence in sentences:
        found = [Cue(name, use, number) for name, use in _cues_in_sentence(sentence)]
        cues += found
        number += bool(number) or not _is_greeting(sentence, found)
    return cues


def _is_greeting(sentence: Sentence, cues: list[Cue]) -> bool:
    """As "Thanks for the review." and "Acknowledged.", which come before the answer."""
    return len(sentence.clauses[-1]) <= 5 and bool(cues) and all(cue.name in ("thanks", "assent") for cue in cues)


def _cues_in_sentence(sentence: Sentence) -> Iterator[tuple[str, str]]:
    clauses, is_question = sentence
    for place, clause in enumerate(clauses, start=1):
        # "Fixed, can you look again?" states its first clause.
        asks = is_question and (place > 1 or len(clauses) == 1 or clause[0] in _QUESTION_WORDS)
        yield from ((cue, "asked" if asks else use) for cue, use in _cues_in_clause(clause))


def _cues_in_clause(clause: Clause) -> Iterator[tuple[str, str]]:
    root, acts = _phrase_tree(), acts_in(clause)
    position, opening, hedged, negated_until = 0, True, False, -1
    while position < len(clause):
        word = clause[position]
        cue, end = _longest_phrase(root, clause, position)
        cue = cue or acts.get(position, "")
        negated = position <= negated_until
        if cue:
            yield cue, "negated" if negated else "hedged" if hedged else "opening" if opening else "inside"
        if _negates(clause, position, cue):
            yield "denies", "hedged" if hedged else "inside"
            negated_until = position + _NEGATION_REACH
        hedged = hedged or word in _HEDGES or (negated and word in _BELIEFS)
        opening = opening and word in _LEAD_INS
        position = end


def _negates(clause: Clause, position: int, cue: str) -> bool:
    word = clause[position]
    return (word in _NEGATORS and not cue) or (cue == "no" and position + 1 < len(clause))


def _longest_phrase(node: _Node, clause: Clause, start: int) -> tuple[str, int]:
    found, position = ("", start + 1), start
    while position < len(clause) and clause[position] in node.following:
        node = node.following[clause[position]]
        position += 1
        if node.cue:
            found = node.cue, position
    return found


@cache
def _phrase_tree() -> _Node:
    root = _Node()
    for cue, pattern in _patterns():
        for phrase in _expand(pattern):
            node = root
            for word in phrase:
                node = node.following.get(word) or node.following.setdefault(word, _Node())
            node.cue = cue
    return root


def _patterns() -> Iterator[tuple[str, str]]:
    cue = ""
    for line in Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            cue = line.strip("[]")
        elif line and not line.startswith("#"):
            yield from ((cue, pattern) for pattern in line.split(";"))


def _expand(pattern: str) -> Iterator[list[str]]:
    slots = [slot.replace("?", "|").split("|") for slot in pattern.split()]
    for choice in product(*slots):
        yield [token for word in choice if word for token in (word if _UNSPACED.match(word) else [word])]
