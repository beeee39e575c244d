"""95% intervals for shares. They need no scipy, so a quick command can afford them."""

from dataclasses import dataclass
from math import hypot, sqrt
from typing import NamedTuple

Z = 1.959963984540054
PRIOR_CLUSTERS = 3


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(share: float, trials: float) -> Estimate:
    """`trials` may be an effective number, and so a fraction."""
    pull = Z * Z / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return Estimate(share, centre - margin if share > 0 else 0.0, centre + margin if share < 1 else 1.0)


def told_apart(one: Estimate, other: Estimate) -> bool:
    """Whether Newcombe's interval for the difference leaves out zero. The two intervals may still overlap."""
    lower, higher = sorted((one, other))
    return higher.value - lower.value > hypot(higher.value - higher.low, lower.high - lower.value)


@dataclass(slots=True)
class ClusteredShare:
    """Of trials that come in clusters and tend to end alike, as the findings of one pull request do."""

    clusters: int = 0
    hits: int = 0
    trials: int = 0
    _hits_squared: int = 0
    _hits_by_trials: int = 0
    _trials_squared: int = 0

    def add(self, hits: int, trials: int) -> None:
        self.clusters += trials > 0
        self.hits += hits
        self.trials += trials
        self._hits_squared += hits * hits
        self._hits_by_trials += hits * trials
        self._trials_squared += trials * trials

    def estimate(self) -> Estimate | None:
        """Wilson's interval, for the number of independent trials that these are worth."""
        return wilson(self.hits / self.trials, self.trials / self._design_effect()) if self.trials else None

    def _design_effect(self) -> float:
        """A few clusters say little of how alike their trials are, so it starts from the worst: all alike."""
        share, worst = self.hits / self.trials, self._trials_squared / self.trials
        freedom = self.trials / worst - 1  # one large cluster among small ones says little more than it does alone
        if self.clusters < 2 or share in (0, 1):
            return worst
        residuals = self._hits_squared - 2 * share * self._hits_by_trials + share * share * self._trials_squared
        seen = residuals * (freedom + 1) / freedom / (self.trials * share * (1 - share))
        return (freedom * min(worst, max(1.0, seen)) + PRIOR_CLUSTERS * worst) / (freedom + PRIOR_CLUSTERS)
