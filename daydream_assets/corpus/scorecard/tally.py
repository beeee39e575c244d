"""One reviewer's counts, over all pull requests or over one group of them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from daydream_assets.corpus.matching import same_problem
from daydream_assets.corpus.scorecard.fates import ACTED_ON, FATES, IN_TIME, RATED, Fate
from daydream_assets.corpus.scorecard.pulls import Finding
from daydreamd.common.intervals import ClusteredShare

DIGITS = 4


@dataclass(slots=True)
class Tally:
    fates: Counter[Fate] = field(default_factory=Counter)
    pull_requests: int = 0  # those with a finding of its own that came in time
    acted_on: ClusteredShare = field(default_factory=ClusteredShare)
    compared: int = 0  # its rated findings on pull requests where another reviewer has findings too
    unique: int = 0  # those of them that no other reviewer made
    unique_acted_on: int = 0

    def add(self, findings: Sequence[Finding], unique: Collection[Finding] | None) -> None:
        """Of one pull request. `unique` is None when it had one reviewer."""
        rated = [each for each in findings if each.fate in RATED]
        self.fates.update(each.fate for each in findings)
        self.pull_requests += any(each.fate in IN_TIME for each in findings)
        self.acted_on.add(sum(each.fate in ACTED_ON for each in rated), len(rated))
        if unique is not None:
            self.compared += len(rated)
            self.unique += sum(each in unique for each in rated)
            self.unique_acted_on += sum(each in unique and each.fate in ACTED_ON for each in rated)

    @property
    def findings(self) -> int:
        return sum(self.fates[fate] for fate in IN_TIME)

    def figures(self) -> dict[str, Any]:
        share = self.acted_on.estimate()
        return {
            "findings": self.findings,
            **{fate: self.fates[fate] for fate in FATES},
            "rated": self.acted_on.trials,
            "acted_on": self.acted_on.hits,
            "acted_on_share": round(share.value, DIGITS) if share else None,
            "acted_on_interval": [round(share.low, DIGITS), round(share.high, DIGITS)] if share else None,
            "pull_requests": self.pull_requests,
            "findings_per_pull_request": round(self.findings / self.pull_requests, 2) if self.pull_requests else None,
            "compared": self.compared,
            "unique": self.unique,
            "unique_acted_on": self.unique_acted_on,
        }


def unique_among(findings: Sequence[Finding]) -> set[Finding] | None:
    """Those of a pull request that no other reviewer made. None when there was no other."""
    if len({each.reviewer for each in findings}) < 2:
        return None
    return {
        each
        for each in findings
        if not any(other.reviewer != each.reviewer and same_problem(each, other) for other in findings)
    }
