"""What the model sees of a reply. Training and reading share this code."""

from collections.abc import Iterator
from itertools import pairwise

from daydream_assets.annotation.replies.cues import Cue, cues_of
from daydream_assets.annotation.replies.grounds import grounds_of
from daydream_assets.annotation.replies.opening import opening_side
from daydream_assets.annotation.replies.own_words import own_words
from daydream_assets.annotation.replies.sentences import Sentence, sentences_of, word_set

Features = dict[str, float]

# All the n-grams of a reply together weigh this much, so that length alone never makes the model sure.
_NGRAM_NORM = 3.0
# Later sentences give details, in words that suit either side.
_SENTENCES_WITH_NGRAMS = 4
_LATER_CUE_WEIGHT = 0.7
_FIRST_WORD_WEIGHT = 0.6
_CUES_AT_FULL_WEIGHT = 3  # more share their weight, as the n-grams do
_PERSONAL = word_set("i me my you your thanks please sorry should could maybe")


def features_of(reply: str) -> Features:
    sentences = sentences_of(own_words(reply))
    if not sentences:
        return {}
    cues = cues_of(sentences)
    ngrams = dict.fromkeys(ngram for sentence in sentences[:_SENTENCES_WITH_NGRAMS] for ngram in _ngrams(sentence))
    features = dict.fromkeys(ngrams, _NGRAM_NORM / len(ngrams) ** 0.5)
    features[f"^^ {sentences[0].clauses[0][0]}"] = _FIRST_WORD_WEIGHT
    features |= _cue_features(cues) | dict.fromkeys(_shape_features(sentences), 1.0)
    if side := opening_side(cues):
        features[f"<opens to {side}>"] = 1.0
    return features | dict.fromkeys(grounds_of(features.keys()), 1.0)


def _ngrams(sentence: Sentence) -> Iterator[str]:
    for clause in sentence.clauses:
        if sentence.is_question:
            yield f"? {clause[0]}"
        else:
            yield from clause
            yield from map(" ".join, pairwise(("^", *clause, "$")))


def _cue_features(cues: list[Cue]) -> Features:
    features: Features = {}
    scale = min(1.0, _CUES_AT_FULL_WEIGHT / max(len(cues), 1)) ** 0.5
    for name, use, sentence in reversed(cues):
        weight = scale * (_LATER_CUE_WEIGHT if sentence else 1.0)
        features[f"<{use} {name}>"] = weight
        if use in ("opening", "inside"):
            features[f"<says {name}>"] = weight
    first = next((cue for cue in cues if cue.name != "thanks"), None)
    if first and first.use == "opening" and not first.sentence:
        features[f"<first {first.name}>"] = 1.0
    return features


def _shape_features(sentences: list[Sentence]) -> Iterator[str]:
    clauses = [clause for sentence in sentences for clause in sentence.clauses]
    words = sum(map(len, clauses))
    yield "<terse>" if words <= 4 else "<short>" if words <= 13 else "<medium>" if words <= 22 else "<long>"
    if any(sentence.is_question for sentence in sentences):
        yield "<only questions>" if all(sentence.is_question for sentence in sentences) else "<some questions>"
    if sentences[0].is_question:
        yield "<opens with a question>"
    elif words > 2 and all(map(_PERSONAL.isdisjoint, clauses)):
        yield "<impersonal>"
