"""What these reviewers made of earlier reviews of the same repository."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import reduce
from itertools import groupby
from operator import attrgetter, or_
from typing import NamedTuple

from daydream_assets.annotation.reward import PENALTY
from daydream_assets.annotation.values import Label


class Outcome(NamedTuple):
    session_id: str
    repository: str
    valid_at: datetime
    reviewers: Sequence[str]
    label: Label


class Prior(NamedTuple):
    total: float
    outcomes: int


def priors(outcomes: Iterable[Outcome]) -> dict[str, Prior]:
    ordered = sorted(outcomes, key=attrgetter("repository", "valid_at"))
    return {key: prior for _, group in groupby(ordered, attrgetter("repository")) for key, prior in _one_pass(group)}


def _one_pass(outcomes: Iterable[Outcome]) -> Iterator[tuple[str, Prior]]:
    """Sets of earlier runs are bit masks, so that a run that shares several reviewers counts once."""
    by_reviewer, by_label, bit = defaultdict[str, int](int), defaultdict[Label, int](int), 1
    for _, group in groupby(outcomes, attrgetter("valid_at")):
        simultaneous = list(group)
        for outcome in simultaneous:
            shared = reduce(or_, (by_reviewer[login.lower()] for login in outcome.reviewers), 0)
            total = sum(PENALTY[label] * (shared & runs).bit_count() for label, runs in by_label.items())
            yield outcome.session_id, Prior(total, shared.bit_count())
        for outcome in simultaneous:
            for login in outcome.reviewers:
                by_reviewer[login.lower()] |= bit
            by_label[outcome.label] |= bit
            bit <<= 1
