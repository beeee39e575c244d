"""The gate against dreams that a note already states, or that another dream already had."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.pairing.embedding import Embedder, Vectors, embed_cached
from daydreamd.core.pairing.passages import passages, sentences, without_templates
from daydreamd.core.pairing.terms import unit_counts
from daydreamd.core.records import Outcome, Unit

THRESHOLD = 0.85
_BATCH = 50_000


def stated(corpus: Corpus, units: Sequence[Unit]) -> Iterator[str]:
    """Every note's passages, and each sentence that the model saw, since a long note's passages hold several."""
    for text in filter(None, without_templates([doc.text for doc in corpus])):
        yield from passages(text)
    for unit in units:
        yield from sentences(f"{unit.text_a}\n\n{unit.text_b}")


def mark_duplicates(
    outcomes: Sequence[Outcome],
    noted: Iterator[str],
    earlier: Sequence[str],
    embedder: Embedder | None,
    threshold: float = THRESHOLD,
) -> None:
    """Of two alike in one night, the first stays."""
    dreams = [
        (outcome, outcome.answer.connection) for outcome in outcomes if outcome.status == "survivor" and outcome.answer
    ]
    if not dreams:
        return
    ideas = [idea for _, idea in dreams]
    for reason, known in (("in_a_note", noted), ("earlier_dream", iter(earlier))):
        for index, twin in _twins(ideas, known, embedder, threshold):
            _mark(dreams[index][0], reason, twin)
    for later, first in zip(*np.nonzero(np.tril(_cosines(ideas, ideas, embedder), -1) > threshold), strict=True):
        if dreams[first][0].status == "survivor":
            _mark(dreams[later][0], "same_night", ideas[first])


def _mark(outcome: Outcome, reason: str, twin: str) -> None:
    if outcome.status == "survivor":
        outcome.status, outcome.reason, outcome.detail = "duplicate", reason, twin[:300]


def _twins(
    ideas: Sequence[str], known: Iterator[str], embedder: Embedder | None, threshold: float
) -> Iterator[tuple[int, str]]:
    while batch := list(islice(known, _BATCH)):
        for index, cosines in enumerate(_cosines(ideas, batch, embedder)):
            if cosines.max() > threshold:
                yield index, batch[cosines.argmax()]


def _cosines(ours: Sequence[str], theirs: Sequence[str], embedder: Embedder | None) -> Vectors:
    if embedder:
        vectors = embed_cached(embedder, [*ours, *theirs]).astype(np.float32)
        return vectors[: len(ours)] @ vectors[len(ours) :].T
    counts = unit_counts([*ours, *theirs])
    return np.asarray((counts[: len(ours)] @ counts[len(ours) :].T).toarray())
