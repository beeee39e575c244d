"""Pairs of notes, best first: far apart in subject, yet alike in wording, meaning or a rare specific."""

from collections.abc import Iterator

import numpy as np

from daydreamd.common.progress import Progress, unreported
from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.pairing.aim import UNAIMED, Aim
from daydreamd.core.pairing.embedding import Embedder
from daydreamd.core.pairing.local.signals import Signals
from daydreamd.core.pairing.local.subjects import Indices
from daydreamd.core.pairing.pairs import Asked, Pair, distinct, linked, partners
from daydreamd.core.pairing.passages import without_templates
from daydreamd.core.pairing.terms import stems

_FEWEST_OWN_WORDS = 5


def rank(
    corpus: Corpus,
    embedder: Embedder | None,
    *,
    seed: int = 0,
    asked: Asked = (),
    aim: Aim = UNAIMED,
    progress: Progress = unreported,
) -> Iterator[Pair]:
    """Leaves out the pairs in `asked`, and puts first those with a note that the aim favours."""
    docs, texts = _own_words(corpus, aim)
    if len(docs) < 2:
        return
    signals = Signals(docs, texts, embedder, seed, progress, by_folder_alone=corpus.across_groups)
    pairs = signals.shortlist(partners(docs, [*linked(corpus), *asked]), list(_divisions(corpus, docs, aim)))
    scores, favoured = signals.score(pairs), np.array([doc.id in aim.favoured for doc in docs])
    for best in np.lexsort((-scores, ~(favoured[pairs.a] | favoured[pairs.b]))):
        a, b = pairs.a[best], pairs.b[best]
        if not signals.nearly_repeat(a, b):
            yield Pair(docs[a], docs[b], round(float(scores[best]), 4), "local", signals.in_common(a, b))


def _own_words(corpus: Corpus, aim: Aim) -> tuple[list[Doc], list[str]]:
    """One note for each distinct text, ordered by content so that no file name has any effect."""
    docs = distinct(corpus, aim.note)
    own = zip(docs, without_templates([doc.shown for doc in docs]), strict=True)
    kept = [(doc, text) for doc, text in own if len(stems(text[:2000])) >= _FEWEST_OWN_WORDS]
    kept.sort(key=lambda note: (digest(note[1]), note[0].text))
    return [doc for doc, _ in kept], [text for _, text in kept]


def _divisions(corpus: Corpus, docs: list[Doc], aim: Aim) -> Iterator[Indices]:
    if corpus.across_groups:
        yield np.unique([doc.group or "" for doc in docs], return_inverse=True)[1]
    if aim.note:
        yield np.array([doc.id in aim.note for doc in docs], np.intp)
