"""Pairs of notes, best first: far apart in subject, yet alike in wording, meaning or a rare specific.

Every signal is measured against what is usual for each of the two notes, so a note that is close to everything gains
nothing. Notes are compared a block at a time and only a shortlist is kept, so memory grows with notes, not pairs.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from daydreamd.core.embedding import Embedder, Vectors, unit_rows
from daydreamd.core.ingest import Corpus, Doc
from daydreamd.core.meaning import Meaning
from daydreamd.core.passages import without_templates
from daydreamd.core.progress import Progress, unreported
from daydreamd.core.subjects import Indices, Subjects, cluster, no_clusters
from daydreamd.core.terms import counted, rare_specifics, stems, terms, tf_idf
from daydreamd.storage import digest

_BLOCK_CELLS = 2_000_000
_SHORTLIST_PAIRS = 100_000
_FEWEST_PARTNERS = 16
_RUNNERS_UP = 6
_BACKGROUND_NOTES = 64
_FEWEST_OWN_WORDS = 5
_REPEAT_OVERLAP = 0.5
_WORDING_CEILING = 0.35  # past this, more shared wording means a copy, not a better lead


@dataclass(frozen=True)
class Pair:
    a: Doc
    b: Doc
    score: float


class _Shortlist(NamedTuple):
    """Parallel arrays, with `a < b`."""

    a: Indices
    b: Indices
    wording: Vectors
    specifics: Vectors
    closeness: Vectors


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
    signals = _Signals(docs, texts, embedder, corpus.across_groups, seed, progress)
    pairs = signals.shortlist(_barred(corpus, docs, asked))
    scores = signals.score(pairs)
    for best in np.argsort(-scores, kind="stable"):
        if not signals.nearly_repeat(pairs.a[best], pairs.b[best]):
            yield Pair(docs[pairs.a[best]], docs[pairs.b[best]], round(float(scores[best]), 4))


def _own_words(corpus: Corpus) -> tuple[list[Doc], list[str]]:
    """One note for each distinct text, ordered by content so that no file name has any effect."""
    docs = list({doc.text: doc for doc in reversed(corpus)}.values())
    own = zip(docs, without_templates([doc.text for doc in docs]), strict=True)
    kept = [(doc, text) for doc, text in own if len(stems(text[:2000])) >= _FEWEST_OWN_WORDS]
    kept.sort(key=lambda note: (digest(note[1]), note[0].text))
    return [doc for doc, _ in kept], [text for _, text in kept]


def _barred(corpus: Corpus, docs: Sequence[Doc], asked: Collection[tuple[str, str]]) -> dict[int, list[int]]:
    digests = {doc.id: digest(doc.text) for doc in corpus}
    position = {digests[doc.id]: row for row, doc in enumerate(docs)}
    linked = [(digests[doc.id], digests[link]) for doc in corpus for link in doc.links if link in digests]
    barred = defaultdict(list, {row: [row] for row in position.values()})
    for one, other in [*linked, *asked]:
        if one in position and other in position:
            barred[position[one]].append(position[other])
            barred[position[other]].append(position[one])
    return barred


class _Usual:
    """What each note scores against notes on other subjects."""

    def __init__(self, notes: int) -> None:
        self._mean, self._spread = np.zeros((2, notes), np.float32)

    def learn(self, rows: Indices, scores: Vectors, weights: Vectors) -> None:
        weights = weights + 1e-6
        self._mean[rows] = np.average(scores, axis=1, weights=weights)
        self._spread[rows] = np.average((scores - self._mean[rows, None]) ** 2, axis=1, weights=weights) ** 0.5

    def surprise(self, rows: Indices, scores: Vectors) -> Vectors:
        # Pulled towards the typical spread, or a note that resembles nothing would make much of one chance word.
        spread = (self._spread[rows] + np.median(self._spread)) / 2
        surprise: Vectors = (scores - self._mean[rows]) / (spread + 1e-4)
        return surprise


class _Signals:
    def __init__(
        self,
        docs: Sequence[Doc],
        texts: Sequence[str],
        embedder: Embedder | None,
        across_groups: bool,
        seed: int,
        progress: Progress,
    ) -> None:
        self._size, self._seed, self._progress, self._across_groups = len(docs), seed, progress, across_groups
        self._wording = tf_idf(counted(map(terms, texts)))
        self._specifics = rare_specifics(texts)
        self._meaning = Meaning(texts, embedder, progress) if embedder else None
        self._groups = np.unique([doc.group or "" for doc in docs], return_inverse=True)[1]
        vectors = self._meaning.note_vectors() if self._meaning else None
        memberships = no_clusters(len(docs)) if across_groups else cluster(texts, vectors, seed)
        self._subjects = Subjects(memberships, [doc.group for doc in docs])
        self._usual_wording = _Usual(len(docs))
        self._gist = no_clusters(len(docs))
        if self._meaning and vectors is not None:
            self._meaning.subtract(np.vstack([self._subject_of(rows, vectors) for rows in self._blocks()]))
            self._gist = unit_rows(self._meaning.note_vectors())

    def shortlist(self, barred: dict[int, list[int]]) -> _Shortlist:
        """Each note's most promising partners, by the signals that are cheap over all pairs."""
        transposed = self._wording.T.tocsr(), self._specifics.T.tocsr()
        blocks = []
        for rows in self._blocks():
            blocks.append(self._shortlist_block(rows, barred, *transposed))
            self._progress("Ranking", int(rows[-1]) + 1, self._size)
        found = _Shortlist(*map(np.concatenate, zip(*blocks, strict=True)))
        first = np.unique(found.a * self._size + found.b, return_index=True)[1]
        return _Shortlist._make(column[first] for column in found)

    def score(self, pairs: _Shortlist) -> Vectors:
        alike = np.mean([self._usual_wording.surprise(side, pairs.wording) for side in (pairs.a, pairs.b)], axis=0)
        if self._meaning and len(pairs.a):
            alike = (alike + self._echo(self._meaning, pairs)) / 2
        scores = _discounted(self._with_specifics(alike, pairs.specifics), pairs.closeness)
        popularity = _popularity(pairs, scores, self._size)
        tempered: Vectors = scores / (popularity[pairs.a] * popularity[pairs.b]) ** 0.25
        return tempered

    def nearly_repeat(self, a: int, b: int) -> bool:
        """Most of the shorter note's words and phrases are in the other."""
        ends = self._wording.indptr
        ours, theirs = (self._wording.indices[ends[row] : ends[row + 1]] for row in (a, b))
        return len(np.intersect1d(ours, theirs, assume_unique=True)) > _REPEAT_OVERLAP * min(len(ours), len(theirs))

    def _with_specifics(self, alike: Vectors, specifics: Vectors) -> Vectors:
        """A specific is a lead by itself. Its worth grows with the vault, as the best chance resemblance does."""
        lead = 0.7 * math.log(self._size + 1) * np.minimum(specifics, 1.5) + 0.3 * np.maximum(alike, 0)
        return np.where(specifics > 0, np.maximum(alike, lead), alike)

    def _blocks(self) -> list[Indices]:
        return np.array_split(np.arange(self._size), self._size**2 // _BLOCK_CELLS + 1)

    def _subject_of(self, rows: Indices, vectors: Vectors) -> Vectors:
        """The mean of the other notes on each note's subject; of all notes, where it has none."""
        weights = self._subjects.closeness(rows) + np.float32(0.5 / self._size)
        weights[np.arange(len(rows)), rows] = 0
        means: Vectors = weights @ vectors / weights.sum(axis=1, keepdims=True)
        return means

    def _shortlist_block(
        self, rows: Indices, barred: dict[int, list[int]], all_wording: csr_matrix, all_specifics: csr_matrix
    ) -> _Shortlist:
        wording = np.minimum((self._wording[rows] @ all_wording).toarray(), _WORDING_CEILING)
        specifics = (self._specifics[rows] @ all_specifics).toarray()
        closeness = self._subjects.closeness(rows)
        self._usual_wording.learn(rows, wording, _strangers(rows, np.arange(self._size), closeness))
        alike = (2 * _standard(wording) + _standard(self._gist[rows] @ self._gist.T)) / 3
        promise = _discounted(self._with_specifics(alike, specifics), closeness)
        for scores, row in zip(promise, rows, strict=True):
            scores[barred[row]] = -np.inf
        if self._across_groups:
            promise[self._groups[rows, None] == self._groups] = -np.inf
        cells = _best_cells(promise, max(_FEWEST_PARTNERS, _SHORTLIST_PAIRS // self._size))
        a, b = np.sort([rows[cells[0]], cells[1]], axis=0)
        return _Shortlist(a, b, wording[cells], specifics[cells], closeness[cells])

    def _echo(self, meaning: Meaning, pairs: _Shortlist) -> Vectors:
        notes, partners = np.concatenate([pairs.a, pairs.b]), np.concatenate([pairs.b, pairs.a])
        echoes = np.empty(len(notes), np.float32)
        order = np.argsort(notes, kind="stable")
        for cells in np.split(order, np.flatnonzero(np.diff(notes[order])) + 1):
            echoes[cells] = meaning.echo(notes[cells[0]], *meaning.stack(partners[cells]))
        both_ways: Vectors = self._usual_echo(meaning).surprise(notes, echoes).reshape(2, -1).mean(axis=0)
        return both_ways

    def _usual_echo(self, meaning: Meaning) -> _Usual:
        sample = np.random.default_rng(self._seed).permutation(self._size)[:_BACKGROUND_NOTES]
        background, usual = meaning.stack(sample), _Usual(self._size)
        for rows in self._blocks():
            echoes = np.array([meaning.echo(row, *background) for row in rows])
            usual.learn(rows, echoes, _strangers(rows, sample, self._subjects.closeness(rows)[:, sample]))
        return usual


def _strangers(rows: Indices, columns: Indices, closeness: Vectors) -> Vectors:
    return np.where(rows[:, None] == columns, 0, np.maximum(1 - closeness, 0.01))


def _standard(scores: Vectors) -> Vectors:
    standard: Vectors = (scores - scores.mean(axis=1, keepdims=True)) / (scores.std(axis=1, keepdims=True) + 1e-6)
    return standard


def _discounted(alike: Vectors, closeness: Vectors) -> Vectors:
    """Notes on one subject are expected to be alike."""
    discounted: Vectors = alike - closeness * (np.maximum(alike, 0) * 0.9 + 0.5)
    return discounted


def _popularity(pairs: _Shortlist, scores: Vectors, size: int) -> Vectors:
    """Above 1 for notes with more good partners than most have."""
    notes, gains = np.concatenate([pairs.a, pairs.b]), np.maximum(np.tile(scores, 2), 0)
    order = np.lexsort((-gains, notes))
    place = np.arange(len(order)) - np.searchsorted(notes[order], notes[order])
    runners_up = order[(place > 0) & (place <= _RUNNERS_UP)]
    totals = np.bincount(notes[runners_up], gains[runners_up], size)
    popularity: Vectors = np.maximum((totals + 1) / (np.median(totals) + 1), 1)
    return popularity


def _best_cells(scores: Vectors, per_row: int) -> tuple[Indices, Indices]:
    per_row = min(per_row, scores.shape[1])
    columns = np.argpartition(scores, -per_row, axis=1)[:, -per_row:].ravel()
    rows = np.repeat(np.arange(len(scores)), per_row)
    allowed = np.isfinite(scores[rows, columns])
    return rows[allowed], columns[allowed]
