"""Pairs of notes, best first: far apart in subject, yet alike in wording, meaning or a rare specific."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from daydreamd.common.progress import Progress, unreported
from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.pairing.embedding import Embedder
from daydreamd.core.pairing.passages import without_templates
from daydreamd.core.pairing.signals import Signals
from daydreamd.core.pairing.terms import stems

_FEWEST_OWN_WORDS = 5


@dataclass(frozen=True)
class Pair:
    a: Doc
    b: Doc
    score: float


def rank(
    corpus: Corpus,
    embedder: Embedder | None,
    *,
    seed: int = 0,
    asked: Collection[tuple[str, str]] = (),
    progress: Progress = unreported,
) -> Iterator[Pair]:
    """`asked` holds pairs to leave out, as the digests of their two texts."""
    docs, texts = _own_words(corpus)
    if len(docs) < 2:
        return
    signals = Signals(docs, texts, embedder, corpus.across_groups, seed, progress)
    pairs = signals.shortlist(_barred(corpus, docs, asked))
    scores = signals.score(pairs)
    for best in np.argsort(-scores, kind="stable"):
        if not signals.nearly_repeat(pairs.a[best], pairs.b[best]):
            yield Pair(docs[pairs.a[best]], docs[pairs.b[best]], round(float(scores[best]), 4))


def _own_words(corpus: Corpus) -> tuple[list[Doc], list[str]]:
    """One note for each distinct text, ordered by content so that no file name has any effect."""
    docs = list({doc.text: doc for doc in reversed(corpus)}.values())
    own = zip(docs, without_templates([doc.shown for doc in docs]), strict=True)
    kept = [(doc, text) for doc, text in own if len(stems(text[:2000])) >= _FEWEST_OWN_WORDS]
    kept.sort(key=lambda note: (digest(note[1]), note[0].text))
    return [doc for doc, _ in kept], [text for _, text in kept]


def _barred(corpus: Corpus, docs: Sequence[Doc], asked: Collection[tuple[str, str]]) -> dict[int, list[int]]:
    digests = {doc.id: digest(doc.text) for doc in corpus}
    rows = defaultdict(list)
    for row, doc in enumerate(docs):
        for known_as in doc.digests:
            rows[known_as].append(row)
    linked = [(digests[doc.id], digests[link]) for doc in corpus for link in doc.links if link in digests]
    barred = {row: [row] for row in range(len(docs))}
    for one, other in [*linked, *asked]:
        for row, partner in product(rows.get(one, []), rows.get(other, [])):
            barred[row].append(partner)
            barred[partner].append(row)
    return barred
