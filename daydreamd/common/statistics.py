"""The tests and intervals that the tables report."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

from daydreamd.common.intervals import wilson


class Rate(NamedTuple):
    hits: int
    of: int

    @classmethod
    def among(cls, flags: Iterable[object]) -> Self:
        found = list(map(bool, flags))
        return cls(sum(found), len(found))

    @property
    def share(self) -> float:
        return self.hits / self.of if self.of else 0.0

    @property
    def wilson(self) -> tuple[float, float]:
        """The 95% interval."""
        return wilson(self.share, self.of)[1:] if self.of else (0.0, 0.0)

    @property
    def flags(self) -> list[int]:
        return [1] * self.hits + [0] * (self.of - self.hits)

    def __str__(self) -> str:
        low, high = self.wilson
        return f"{self.hits}/{self.of} = {self.share:.1%} [{100 * low:.0f}, {100 * high:.0f}]"


def fisher(higher: Rate, lower: Rate) -> float:
    """One-sided."""
    table = [[rate.hits, rate.of - rate.hits] for rate in (higher, lower)]
    return float(stats.fisher_exact(table, alternative="greater").pvalue)


def enrichment(drawn: Rate, pool: Rate) -> tuple[float, float]:
    """The hits that blind draws from the pool would give, and the chance of at least as many as these."""
    return drawn.of * pool.share, float(stats.hypergeom.sf(drawn.hits - 1, pool.of, pool.hits, drawn.of))


def permutation(higher: Rate, lower: Rate, shuffles: int, seed: int) -> float:
    """One-sided. With the totals fixed, the first group's hits order the shuffles as the difference of rates does."""
    if not (higher.of and lower.of):
        return 1.0
    result = stats.permutation_test(
        [np.array([*higher.flags, *lower.flags])],
        lambda flags, axis: flags[..., : higher.of].sum(axis=axis),
        permutation_type="pairings",
        n_resamples=shuffles,
        batch=1000,
        alternative="greater",
        rng=seed,
    )
    return float(result.pvalue)


def trend(rates: Sequence[Rate]) -> tuple[float, float]:
    """Cochran-Armitage z and two-sided p, over groups scored 0, 1, 2..."""
    scores = [score for score, rate in enumerate(rates) for _ in range(rate.of)]
    flags = [flag for rate in rates for flag in rate.flags]
    if len(set(scores)) < 2 or len(set(flags)) < 2:
        return 0.0, 1.0
    z = float(stats.pearsonr(scores, flags).statistic) * math.sqrt(len(flags))
    return z, float(2 * stats.norm.sf(abs(z)))


def kappa(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Cohen's."""
    if not first:
        return math.nan
    from sklearn.metrics import cohen_kappa_score

    return 1.0 if len({*first, *second}) == 1 else float(cohen_kappa_score(first, second))
