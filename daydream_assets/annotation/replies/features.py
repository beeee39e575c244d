"""What the model sees of a reply. Training and reading share this code."""

from collections.abc import Iterator
from itertools import pairwise

from daydream_assets.annotation.replies.cues import cues_in
from daydream_assets.annotation.replies.grounds import grounds_of
from daydream_assets.annotation.replies.own_words import own_words
from daydream_assets.annotation.replies.sentences import Sentence, sentences_of, word_set

# All the n-grams of a reply together weigh this much, so that length alone never makes the model sure.
_NGRAM_NORM = 2.0
_QUESTION_WORDS = word_set("is are was were do does did has have can could should would why what how which where ¿")


def features_of(reply: str) -> dict[str, float]:
    sentences = sentences_of(own_words(reply))
    if not sentences:
        return {}
    ngrams = dict.fromkeys(ngram for sentence in sentences for ngram in _ngrams(sentence))
    features = dict.fromkeys(ngrams, _NGRAM_NORM / len(ngrams) ** 0.5)
    features |= dict.fromkeys([*_cue_features(sentences), *_shape_features(sentences)], 1.0)
    return features | dict.fromkeys(grounds_of(features.keys()), 1.0)


def _ngrams(sentence: Sentence) -> Iterator[str]:
    for clause in sentence.clauses:
        if sentence.is_question:
            yield f"? {clause[0]}"
        else:
            yield from clause
            yield from map(" ".join, pairwise(("^", *clause, "$")))


def _cue_features(sentences: list[Sentence]) -> Iterator[str]:
    first = True
    for cue, use in _cues(sentences):
        yield f"<{use} {cue}>"
        if use in ("opening", "inside"):
            yield f"<says {cue}>"
        if use == "opening" and first:
            yield f"<first {cue}>"
        first = first and cue == "thanks"


def _cues(sentences: list[Sentence]) -> Iterator[tuple[str, str]]:
    for clauses, is_question in sentences:
        for place, clause in enumerate(clauses, start=1):
            # "Fixed, can you look again?" states its first clause.
            asks = is_question and (place > 1 or len(clauses) == 1 or clause[0] in _QUESTION_WORDS)
            yield from ((cue, "asked" if asks else use) for cue, use in cues_in(clause))


def _shape_features(sentences: list[Sentence]) -> Iterator[str]:
    words = sum(len(clause) for sentence in sentences for clause in sentence.clauses)
    yield "<terse>" if words <= 4 else "<short>" if words <= 13 else "<medium>" if words <= 22 else "<long>"
    if any(sentence.is_question for sentence in sentences):
        yield "<only questions>" if all(sentence.is_question for sentence in sentences) else "<some questions>"
