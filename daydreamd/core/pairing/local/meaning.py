"""Whether two notes say the same kind of thing once their subjects are taken away."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from daydreamd.common.progress import Progress
from daydreamd.core.pairing.embedding import Embedder, Indices, Vectors, embed_cached, unit_rows
from daydreamd.core.pairing.passages import passages

_BEST_MATCHES = 3


class Meaning:
    """A mechanism takes a few sentences of a note, so notes are compared by their best-matching sentences."""

    def __init__(self, texts: Sequence[str], embedder: Embedder, progress: Progress) -> None:
        split = [passages(text) for text in texts]
        vectors = embed_cached(embedder, [passage for note in split for passage in note], progress)
        self._notes = [vectors[start:end] for start, end in pairwise(np.cumsum([0, *map(len, split)]))]

    def note_vectors(self) -> Vectors:
        return np.array([note.mean(axis=0, dtype=np.float32) for note in self._notes])

    def subtract(self, subjects: Vectors) -> None:
        for note, subject in zip(self._notes, subjects, strict=True):
            note[:] = unit_rows(note - subject)

    def stack(self, notes: Indices) -> tuple[Vectors, Indices]:
        """These notes' sentences, and where each note's begin."""
        chosen = [self._notes[note] for note in notes]
        return np.concatenate(chosen, dtype=np.float32), np.cumsum([0, *map(len, chosen[:-1])])

    def echo(self, note: int, sentences: Vectors, starts: Indices) -> Vectors:
        """How well each stacked note matches the few sentences of this one that it matches best."""
        best = np.maximum.reduceat(self._notes[note].astype(np.float32) @ sentences.T, starts, axis=1)
        echoes: Vectors = np.sort(best, axis=0)[-_BEST_MATCHES:].mean(axis=0)
        return echoes
