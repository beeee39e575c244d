"""Pairs of notes, best first: far apart in subject, yet alike in wording, meaning or a rare specific."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from daydreamd.common.progress import Progress, unreported
from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.pairing.aim import UNAIMED, Aim
from daydreamd.core.pairing.embedding import Embedder, Indices
from daydreamd.core.pairing.local.saved import saved_or_ranked
from daydreamd.core.pairing.pairs import Asked, Pair, distinct, linked, partners
from daydreamd.core.pairing.passages import without_templates
from daydreamd.core.pairing.terms import subject_stems

_VERSION = "1"  # raise it with any change to the ranking, so that saved ones lapse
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
    notes = (repr((doc.id, doc.shown, doc.group, doc.links)) for doc in corpus)
    choices = seed, embedder and embedder.name, corpus.across_groups, sorted(aim.note), sorted(aim.favoured)
    key = digest(_VERSION, repr(choices), *notes)
    places, barred = {doc.id: place for place, doc in enumerate(corpus)}, partners(corpus, asked)
    for pair in saved_or_ranked(key, corpus, partial(_ranked, corpus, embedder, seed, aim, progress)):
        if places[pair.b.id] not in barred[places[pair.a.id]]:
            yield pair


def _ranked(corpus: Corpus, embedder: Embedder | None, seed: int, aim: Aim, progress: Progress) -> Iterator[Pair]:
    from daydreamd.core.pairing.local.signals import Signals

    docs, texts = _own_words(corpus, aim)
    if len(docs) < 2:
        return
    signals = Signals(docs, texts, embedder, seed, progress, by_folder_alone=corpus.across_groups)
    pairs = signals.shortlist(partners(docs, linked(corpus)), list(_divisions(corpus, docs, aim)))
    scores, favoured = signals.score(pairs), np.array([doc.id in aim.favoured for doc in docs])
    for best in np.lexsort((-scores, ~(favoured[pairs.a] | favoured[pairs.b]))):
        a, b = pairs.a[best], pairs.b[best]
        if not signals.nearly_repeat(a, b):
            yield Pair(docs[a], docs[b], round(float(scores[best]), 4), "local", signals.in_common(a, b))


def _own_words(corpus: Corpus, aim: Aim) -> tuple[list[Doc], list[str]]:
    """One note for each distinct text, ordered by content so that no file name has any effect.

    A summary is left out of the wording, as it restates the subject and so brings up the obvious pairs.
    """
    docs = distinct(corpus, aim.note)
    own = zip(docs, without_templates([replace(doc, about=None).shown for doc in docs]), strict=True)
    kept = [(doc, text) for doc, text in own if len(subject_stems(text[:2000])) >= _FEWEST_OWN_WORDS]
    kept.sort(key=lambda note: (digest(note[1]), note[0].text))
    return [doc for doc, _ in kept], [text for _, text in kept]


def _divisions(corpus: Corpus, docs: list[Doc], aim: Aim) -> Iterator[Indices]:
    if corpus.across_groups:
        yield np.unique([doc.group or "" for doc in docs], return_inverse=True)[1]
    if aim.note:
        yield np.array([doc.id in aim.note for doc in docs], np.intp)
