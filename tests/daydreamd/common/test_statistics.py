"""The original daydreamd's published figures, and the edges."""

import math

import pytest

from daydreamd.common.statistics import Rate, enrichment, fisher, kappa, permutation, trend


@pytest.mark.parametrize(
    ("rate", "interval", "printed"),
    [
        (Rate(8, 12), (0.3906, 0.8619), "66.7% [39, 86]"),
        (Rate(0, 6), (0, 0.3903), "0.0% [0, 39]"),
        (Rate(6, 42), (0.0672, 0.2784), "14.3% [7, 28]"),
        (Rate(48, 50), (0.8654, 0.9890), "96.0% [87, 99]"),
        (Rate(0, 0), (0, 0), "0.0% [0, 0]"),
    ],
)
def test_wilson(rate, interval, printed):
    assert rate.wilson == pytest.approx(interval, abs=1e-4)
    assert str(rate).endswith(printed)


@pytest.mark.parametrize(
    ("higher", "lower", "p"), [((8, 12), (0, 6), 0.011312), ((8, 12), (4, 12), 0.110173), ((9, 12), (1, 12), 0.00138)]
)
def test_fisher(higher, lower, p):
    assert fisher(Rate(*higher), Rate(*lower)) == pytest.approx(p, abs=1e-6)


@pytest.mark.parametrize(("drawn", "expected"), [(Rate(1, 100), (0.654, 0.4816)), (Rate(0, 50), (0.327, 1))])
def test_hypergeometric(drawn, expected):
    assert enrichment(drawn, Rate(346, 52_887)) == pytest.approx(expected, abs=5e-4)


def test_permutation():
    assert permutation(Rate(5, 12), Rate(6, 48), 10_000, seed=20260913) == pytest.approx(0.03345, abs=0.006)
    assert permutation(Rate(20, 20), Rate(0, 20), 99, seed=0) == 0.01
    assert permutation(Rate(1, 1), Rate(0, 0), 99, seed=0) == 1


def test_cochran_armitage():
    assert trend([Rate(hits, 25) for hits in (12, 5, 0, 2)]) == pytest.approx((-3.9899, 6.61e-5), rel=1e-3)
    assert trend([Rate(0, 25)] * 4) == trend([Rate(3, 25), Rate(0, 0)]) == (0, 1)


def test_kappa():
    assert kappa([True, True, False, False], [True, False, False, False]) == 0.5
    assert kappa([True] * 3, [True] * 3) == 1
    assert math.isnan(kappa([], []))
