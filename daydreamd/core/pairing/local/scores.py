"""Setting a score against what is usual, so that a note that is close to everything gains nothing."""

from typing import NamedTuple

import numpy as np

from daydreamd.core.pairing.embedding import Indices, Vectors

_RUNNERS_UP = 6


class Shortlist(NamedTuple):
    """Parallel arrays, with `a < b`."""

    a: Indices
    b: Indices
    wording: Vectors
    specifics: Vectors
    closeness: Vectors


class Baseline:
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


def strangers(rows: Indices, columns: Indices, closeness: Vectors) -> Vectors:
    return np.where(rows[:, None] == columns, 0, np.maximum(1 - closeness, 0.01))


def standard(scores: Vectors) -> Vectors:
    scaled: Vectors = (scores - scores.mean(axis=1, keepdims=True)) / (scores.std(axis=1, keepdims=True) + 1e-6)
    return scaled


def discounted(alike: Vectors, closeness: Vectors) -> Vectors:
    """Notes on one subject are expected to be alike."""
    less: Vectors = alike - closeness * (np.maximum(alike, 0) * 0.9 + 0.5)
    return less


def popularity(pairs: Shortlist, scores: Vectors, size: int) -> Vectors:
    """Above 1 for notes with more good partners than most have."""
    notes, gains = np.concatenate([pairs.a, pairs.b]), np.maximum(np.tile(scores, 2), 0)
    order = np.lexsort((-gains, notes))
    place = np.arange(len(order)) - np.searchsorted(notes[order], notes[order])
    runners_up = order[(place > 0) & (place <= _RUNNERS_UP)]
    totals = np.bincount(notes[runners_up], gains[runners_up], size)
    relative: Vectors = np.maximum((totals + 1) / (np.median(totals) + 1), 1)
    return relative
