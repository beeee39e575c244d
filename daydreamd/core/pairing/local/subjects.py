"""How likely two notes are to be about the same subject, with or without folders to say so."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags, hstack
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import ConvergenceWarning

from daydreamd.core.pairing.embedding import Indices, Vectors, unit_rows
from daydreamd.core.pairing.terms import counted, tf_idf

_FEWEST_TO_CLUSTER = 16
_CLUSTERINGS = 24
_MOST_SUBJECTS = 20
_MEANING_WEIGHT = 0.3
_SAMPLE = 300


class Subjects:
    """One clustering is a guess, so closeness is the share of many clusterings that put two notes together.

    A folder counts as far as its notes cluster together: `projects/` or `inbox/` says nothing about a subject.
    """

    def __init__(self, memberships: Vectors, groups: Sequence[str | None]) -> None:
        self._memberships = memberships
        self._folder = np.unique([group or "" for group in groups], return_inverse=True)[1]
        trust = [self._trust(self._folder == folder) for folder in range(self._folder.max() + 1)]
        self._folder_trust = np.array(trust, np.float32)[self._folder]

    def closeness(self, rows: Indices) -> Vectors:
        """From 0 to 1, of these notes to every note."""
        together = self._memberships[rows] @ self._memberships.T
        trust = np.minimum(self._folder_trust[rows, None], self._folder_trust)
        same_folder = self._folder[rows, None] == self._folder
        return np.where(same_folder, np.maximum(together, trust), together * (1 - trust))

    def _trust(self, inside: NDArray[np.bool_]) -> float:
        size = int(inside.sum())
        if size < 2 or inside.all():
            return 0.0
        if not self._memberships.size:
            return 1.0
        total = self._memberships[inside].sum(axis=0)
        within = (total @ total - size) / (size * (size - 1))
        outside = total @ self._memberships[~inside].mean(axis=0) / size
        return float(np.clip(2 * (within - outside), 0, 1))


def cluster(stemmed: Sequence[Sequence[str]], vectors: Vectors | None, seed: int) -> Vectors:
    """Rows whose product is the share of clusterings that agree on two notes. Too few notes give no columns."""
    if len(stemmed) < _FEWEST_TO_CLUSTER:
        return no_clusters(len(stemmed))
    subjects = min(round(0.8 * len(stemmed) ** 0.5), _MOST_SUBJECTS)
    wording = tf_idf(counted(stemmed))
    weights = _weights(wording, seed)
    points = _main_directions(wording, vectors, weights, subjects, seed)
    columns = []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for turn in range(_CLUSTERINGS):
            means = KMeans(round(subjects * (0.8, 1, 1.3)[turn % 3]), n_init=1, max_iter=30, random_state=seed + turn)
            columns.append(_merged(_one_hot(means.fit_predict(points, sample_weight=weights)), wording))
    return np.hstack(columns) / np.float32(_CLUSTERINGS**0.5)


def no_clusters(notes: int) -> Vectors:
    return np.zeros((notes, 0), np.float32)


def _weights(wording: csr_matrix, seed: int) -> Vectors:
    """Less for notes with many look-alikes, or a journal would take up every direction and cluster."""
    sample = np.random.default_rng(seed).permutation(wording.shape[0])[:_SAMPLE]
    alike = np.sort((wording @ wording[sample].T).toarray(), axis=1)[:, -6:-1].mean(axis=1) + 1e-3
    weights: Vectors = np.minimum(np.median(alike) / alike, 1) ** 2
    return weights


def _main_directions(wording: csr_matrix, vectors: Vectors | None, weights: Vectors, count: int, seed: int) -> Vectors:
    """The few largest directions hold what many notes share, which is subjects, and not what just two do."""
    features = wording
    if vectors is not None:
        centred = unit_rows(vectors - np.average(vectors, axis=0, weights=weights))
        features = hstack([wording, csr_matrix(centred * _MEANING_WEIGHT)])
    # The randomized method is too rough when the directions are of nearly one size, but only it can take them all.
    method = "arpack" if features.shape[1] > count + 1 else "randomized"
    directions = TruncatedSVD(min(count + 1, features.shape[1]), algorithm=method, random_state=seed)
    points = directions.fit(diags(weights**0.5) @ features).transform(features)
    return unit_rows(points - np.average(points, axis=0, weights=weights))


def _merged(members: Vectors, wording: csr_matrix) -> Vectors:
    """Join clusters whose notes are as alike as those inside a typical one: k-means splits any large subject."""
    sizes, sums = members.sum(axis=0), csr_matrix(members.T) @ wording
    own = np.diag(sizes)
    alike = ((sums @ sums.T).toarray() - own) / np.maximum(np.outer(sizes, sizes) - own, 1)
    typical = np.median(members @ alike.diagonal())
    return _one_hot(connected_components(alike > typical)[1][members.argmax(axis=1)])


def _one_hot(labels: Indices) -> Vectors:
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]
