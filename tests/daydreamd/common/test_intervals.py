import random

import pytest
from scipy import stats

from daydreamd.common.intervals import ClusteredShare, told_apart, wilson


def sample(chance, clusters, share, likeness):
    """`likeness` is the correlation between two trials of one cluster."""
    found, weight = ClusteredShare(), 1 / likeness - 1
    for _ in range(clusters):
        own, size = chance.betavariate(share * weight, (1 - share) * weight), chance.choice((1, 1, 2, 3, 5, 12))
        found.add(sum(chance.random() < own for _ in range(size)), size)
    return found.estimate()


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (0, 9), (3, 10), (48, 50), (7, 7)])
def test_wilsons_interval_is_scipys(hits, trials):
    assert wilson(hits / trials, trials)[1:] == pytest.approx(
        stats.binomtest(hits, trials).proportion_ci(0.95, "wilson")
    )


@pytest.mark.parametrize("clusters", [3, 10, 60])
@pytest.mark.parametrize(("share", "likeness"), [(0.5, 0.1), (0.5, 0.8), (0.85, 0.4)])
def test_the_clustered_interval_covers_the_truth(clusters, share, likeness):
    chance = random.Random(1)
    covered = sum((each := sample(chance, clusters, share, likeness)).low <= share <= each.high for _ in range(400))
    assert covered / 400 >= 0.92
    assert clusters < 60 or covered / 400 <= 0.985


@pytest.mark.parametrize(("other", "least", "most"), [(0.5, 0, 0.07), (0.8, 0.9, 1)])
def test_equals_are_seldom_told_apart_and_a_wide_gap_usually_is(other, least, most):
    chance = random.Random(2)
    told = sum(told_apart(sample(chance, 60, 0.5, 0.3), sample(chance, 60, other, 0.3)) for _ in range(300))
    assert least <= told / 300 <= most
