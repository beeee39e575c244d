"""An interval and a paired test for rates whose cases come in clusters, as findings come in pull requests."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from daydreamd.common.statistics import Rate

TAIL = 0.025
SHUFFLES = 19_999


def total(clusters: Sequence[Rate]) -> Rate:
    return Rate(sum(each.hits for each in clusters), sum(each.of for each in clusters))


def interval(clusters: Sequence[Rate]) -> tuple[float, float]:
    """Korn and Graubard's 95%: the exact interval for as many independent cases as would vary like these."""
    share, cases = total(clusters).share, _effective_cases([each for each in clusters if each.of])
    hits, misses = share * cases, (1 - share) * cases
    low = stats.beta.ppf(TAIL, hits, misses + 1) if hits else 0
    high = stats.beta.ppf(1 - TAIL, hits + 1, misses) if misses else 1
    return float(low), float(high)


def paired_p(before: Sequence[Rate], after: Sequence[Rate]) -> float:
    """Two-sided: how often the rates differ as much when each cluster's two results are swapped at random."""
    # Clusters that changed alike are interchangeable, so it is enough to draw how many of them are swapped.
    changes, counts = np.unique(np.subtract(after, before), axis=0, return_counts=True)
    moved = np.random.default_rng(0).binomial(counts, 0.5, (SHUFFLES, len(counts))) @ changes
    first, second = np.add(total(before), moved), np.subtract(total(after), moved)
    gaps = first[:, 0] / first[:, 1].clip(1) - second[:, 0] / second[:, 1].clip(1)
    as_wide = np.count_nonzero(np.abs(gaps) >= abs(total(after).share - total(before).share) - 1e-12)
    return (1 + int(as_wide)) / (1 + SHUFFLES)


def _effective_cases(clusters: Sequence[Rate]) -> float:
    if not clusters:
        return 0
    whole, count = total(clusters), len(clusters)
    if count == 1 or whole.hits in (0, whole.of):  # nothing shows how alike a cluster's cases are, so take the worst
        return whole.of**2 / sum(each.of**2 for each in clusters)
    spread = sum((each.hits - whole.share * each.of) ** 2 for each in clusters) * count / (count - 1) / whole.of**2
    cases = min(whole.of, whole.share * (1 - whole.share) / spread) if spread else whole.of
    # The spread of a few clusters is itself uncertain.
    return cases * float(stats.t.ppf(TAIL, whole.of - 1) / stats.t.ppf(TAIL, count - 1)) ** 2
