"""How alike two notes are in wording, meaning and rare specifics.

Notes are compared a block at a time and only a shortlist is kept, so memory grows with notes, not pairs.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix

from daydreamd.common.progress import Progress
from daydreamd.core.ingest.documents import Doc
from daydreamd.core.pairing.embedding import Embedder, Indices, Vectors, unit_rows
from daydreamd.core.pairing.local.meaning import Meaning
from daydreamd.core.pairing.local.scores import Baseline, Shortlist, discounted, popularity, standard, strangers
from daydreamd.core.pairing.local.specifics import Specifics
from daydreamd.core.pairing.local.subjects import Subjects, cluster, no_clusters
from daydreamd.core.pairing.terms import counted, spellings, subject_stems, tf_idf, with_phrases

_BLOCK_CELLS = 2_000_000
_SHORTLIST_PAIRS = 100_000
_FEWEST_PARTNERS = 16
_BACKGROUND_NOTES = 64
_REPEAT_OVERLAP = 0.5
_MOST_NAMED = 5
_WORDING_CEILING = 0.35  # past this, more shared wording means a copy, not a better lead


class Signals:
    def __init__(
        self,
        docs: Sequence[Doc],
        texts: Sequence[str],
        embedder: Embedder | None,
        seed: int,
        progress: Progress,
        *,
        by_folder_alone: bool,
    ) -> None:
        self._size, self._seed, self._progress = len(docs), seed, progress
        stemmed = list(map(subject_stems, texts))
        self._spellings = lru_cache(maxsize=1000)(lambda note: spellings(texts[note]))
        self._notes_with = Counter(chain.from_iterable(map(set, stemmed)))
        self._wording = tf_idf(counted(map(with_phrases, stemmed)))
        self._specifics = Specifics([f"{text}\n{doc.about or ''}" for doc, text in zip(docs, texts, strict=True)])
        self._meaning = Meaning(texts, embedder, progress) if embedder else None
        vectors = self._meaning.note_vectors() if self._meaning else None
        memberships = no_clusters(len(docs)) if by_folder_alone else cluster(stemmed, vectors, seed)
        self._subjects = Subjects(memberships, [doc.group for doc in docs])
        self._wording_baseline = Baseline(len(docs))
        self._residual = no_clusters(len(docs))
        if self._meaning and vectors is not None:
            self._meaning.subtract(np.vstack([self._subject_of(rows, vectors) for rows in self._blocks()]))
            self._residual = unit_rows(self._meaning.note_vectors())

    def shortlist(self, barred: Sequence[set[int]], divisions: Sequence[Indices]) -> Shortlist:
        """Each note's most promising partners, by the signals that are cheap over all pairs.

        A division gives each note a side, and a pair has to cross every one.
        """
        transposed = self._wording.T.tocsr(), self._specifics.rows.T.tocsr()
        blocks = []
        for rows in self._blocks():
            blocks.append(self._shortlist_block(rows, barred, divisions, *transposed))
            self._progress("Ranking", int(rows[-1]) + 1, self._size)
        found = Shortlist(*map(np.concatenate, zip(*blocks, strict=True)))
        first = np.unique(found.a * self._size + found.b, return_index=True)[1]
        return Shortlist._make(column[first] for column in found)

    def score(self, pairs: Shortlist) -> Vectors:
        alike = np.mean([self._wording_baseline.surprise(side, pairs.wording) for side in (pairs.a, pairs.b)], axis=0)
        if self._meaning and len(pairs.a):
            alike = (alike + self._echo(self._meaning, pairs)) / 2
        scores = discounted(self._with_specifics(alike, pairs.specifics), pairs.closeness)
        popular = popularity(pairs, scores, self._size)
        tempered: Vectors = scores / (popular[pairs.a] * popular[pairs.b]) ** 0.25
        return tempered

    def nearly_repeat(self, a: int, b: int) -> bool:
        """Most of the shorter note's words and phrases are in the other."""
        ends = self._wording.indptr
        ours, theirs = (self._wording.indices[ends[row] : ends[row + 1]] for row in (a, b))
        return len(np.intersect1d(ours, theirs, assume_unique=True)) > _REPEAT_OVERLAP * min(len(ours), len(theirs))

    def in_common(self, a: int, b: int) -> str:
        """Why the two are a pair, in a sentence."""
        if specifics := self._specifics.shared(a, b):
            return f"Both mention {', '.join(specifics[:_MOST_NAMED])}, which few other notes do."
        ours, theirs = self._spellings(a), self._spellings(b)
        if rarest := sorted(ours.keys() & theirs, key=lambda stem: (self._notes_with[stem], stem))[:_MOST_NAMED]:
            return f"Both use the words {', '.join(ours[stem] for stem in rarest)}."
        return "They have no words in common."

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
        self,
        rows: Indices,
        barred: Sequence[set[int]],
        divisions: Sequence[Indices],
        all_wording: csr_matrix,
        all_specifics: csr_matrix,
    ) -> Shortlist:
        wording = np.minimum((self._wording[rows] @ all_wording).toarray(), _WORDING_CEILING)
        specifics = (self._specifics.rows[rows] @ all_specifics).toarray()
        closeness = self._subjects.closeness(rows)
        self._wording_baseline.learn(rows, wording, strangers(rows, np.arange(self._size), closeness))
        alike = (2 * standard(wording) + standard(self._residual[rows] @ self._residual.T)) / 3
        promise = discounted(self._with_specifics(alike, specifics), closeness)
        for scores, row in zip(promise, rows, strict=True):
            scores[[row, *barred[row]]] = -np.inf
        for sides in divisions:
            promise[sides[rows, None] == sides] = -np.inf
        cells = _best_cells(promise, max(_FEWEST_PARTNERS, _SHORTLIST_PAIRS // self._size))
        a, b = np.sort([rows[cells[0]], cells[1]], axis=0)
        return Shortlist(a, b, wording[cells], specifics[cells], closeness[cells])

    def _echo(self, meaning: Meaning, pairs: Shortlist) -> Vectors:
        notes, partners = np.concatenate([pairs.a, pairs.b]), np.concatenate([pairs.b, pairs.a])
        echoes = np.empty(len(notes), np.float32)
        order = np.argsort(notes, kind="stable")
        for cells in np.split(order, np.flatnonzero(np.diff(notes[order])) + 1):
            echoes[cells] = meaning.echo(notes[cells[0]], *meaning.stack(partners[cells]))
        both_ways: Vectors = self._echo_baseline(meaning).surprise(notes, echoes).reshape(2, -1).mean(axis=0)
        return both_ways

    def _echo_baseline(self, meaning: Meaning) -> Baseline:
        sample = np.random.default_rng(self._seed).permutation(self._size)[:_BACKGROUND_NOTES]
        background, baseline = meaning.stack(sample), Baseline(self._size)
        for rows in self._blocks():
            echoes = np.array([meaning.echo(row, *background) for row in rows])
            baseline.learn(rows, echoes, strangers(rows, sample, self._subjects.closeness(rows)[:, sample]))
        return baseline


def _best_cells(scores: Vectors, per_row: int) -> tuple[Indices, Indices]:
    per_row = min(per_row, scores.shape[1])
    columns = np.argpartition(scores, -per_row, axis=1)[:, -per_row:].ravel()
    rows = np.repeat(np.arange(len(scores)), per_row)
    allowed = np.isfinite(scores[rows, columns])
    return rows[allowed], columns[allowed]
