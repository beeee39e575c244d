import numpy as np
import pytest
from scipy import stats

from daydream_assets.evaluation.intervals import interval, paired_p
from daydreamd.common.statistics import Rate


@pytest.mark.parametrize("hits", [0, 12, 40])
def test_independent_cases_get_about_the_exact_interval(hits):
    clusters = [Rate(flag, 1) for flag in Rate(hits, 40).flags]
    assert interval(clusters) == pytest.approx(tuple(stats.binomtest(hits, 40).proportion_ci()), abs=0.005)


@pytest.mark.parametrize("hits", [0, 4])
def test_findings_that_stand_or_fall_together_count_as_one(hits):
    together, alone = (interval([Rate(size * flag, size) for flag in Rate(hits, 40).flags]) for size in (20, 1))
    assert together == pytest.approx(alone, abs=0.01)


def test_two_pull_requests_that_happen_to_agree_give_no_narrow_interval():
    low, high = interval([Rate(25, 50)] * 2)
    assert high - low > 0.9


def test_the_interval_holds_the_true_rate_when_pull_requests_differ_widely():
    rng, held = np.random.default_rng(1), 0
    for _ in range(300):
        sizes = rng.integers(1, 12, 40)
        low, high = interval(list(map(Rate, rng.binomial(sizes, rng.beta(0.3, 0.7, 40)), sizes)))
        held += low <= 0.3 <= high
    assert 0.93 <= held / 300 < 1


@pytest.mark.parametrize(("gained", "lost"), [(6, 0), (9, 3), (2, 2), (1, 0)])
def test_with_one_case_a_cluster_the_paired_test_is_mcnemars(gained, lost):
    before = [Rate(flag, 1) for flag in [0] * gained + [1] * lost + [1, 0] * 10]
    after = [Rate(flag, 1) for flag in [1] * gained + [0] * lost + [1, 0] * 10]
    assert paired_p(before, after) == pytest.approx(stats.binomtest(gained, gained + lost).pvalue, abs=0.006)


def test_one_pull_request_proves_nothing_however_many_findings_it_has():
    assert paired_p([Rate(0, 50), Rate(1, 2)], [Rate(50, 50), Rate(1, 2)]) == 1
