"""What an evaluation reports, alone and beside another."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from daydream_assets.errors import DaydreamError
from daydream_assets.evaluation.intervals import interval, paired_p, total
from daydream_assets.evaluation.results import Results, ScoredDiff
from daydreamd.common.statistics import Rate


class Measure(NamedTuple):
    meaning: str
    rate: Callable[[ScoredDiff], Rate]


def _rejected_repeated(row: ScoredDiff) -> Rate:
    return Rate(row.count("rejected"), 0 if row.matches is None else row.rejected)


def _noise(row: ScoredDiff) -> Rate:
    return Rate(0, 0) if row.accepted or row.rejected or row.matches is None else Rate.among([row.matches])


# An unreadable answer finds nothing, but earns no credit for keeping quiet either.
MEASURES = {
    "recall": Measure("accepted findings that it found", lambda row: Rate(row.count("accepted"), row.accepted)),
    "rejected_repeated": Measure("rejected findings that it made too", _rejected_repeated),
    "unmatched": Measure(
        "its findings that match nothing: unknown, not wrong",
        lambda row: Rate(row.count("unmatched"), len(row.matches or ())),
    ),
    "duplicates": Measure(
        "its findings that repeat a match", lambda row: Rate(row.count("duplicate"), len(row.matches or ()))
    ),
    "noise": Measure("clean diffs that it commented on", _noise),
    "unreadable": Measure("answers that could not be read", lambda row: Rate.among([row.matches is None])),
}


class Figure(Struct):
    hits: int
    of: int
    share: float | None
    interval: tuple[float, float] | None

    def __str__(self) -> str:
        if not self.interval:
            return f"{self.hits}/{self.of}" if self.of else "no cases"
        low, high = self.interval
        return f"{self.hits}/{self.of} = {self.share:.1%} [{100 * low:.0f}, {100 * high:.0f}]"


class Difference(Struct):
    before: Figure
    after: Figure
    difference: float | None
    p: float | None


class Comparison(Struct):
    reviewer: str  # the earlier one
    diffs: int  # that both runs scored
    figures: dict[str, Difference]


def figures(rows: Sequence[ScoredDiff]) -> dict[str, Figure]:
    return {name: _figure(_by_change(rows, measure)) for name, measure in MEASURES.items()}


def bare_counts(rows: Sequence[ScoredDiff]) -> dict[str, Figure]:
    return {name: Figure(*total(_by_change(rows, measure)), None, None) for name, measure in MEASURES.items()}


def recall_bounds(rows: Sequence[ScoredDiff], accepted: int) -> tuple[float, float] | None:
    """Over a whole split with so many accepted findings, had it missed or found all of those that were not scored."""
    found, scored = total(_by_change(rows, MEASURES["recall"]))
    return (found / accepted, (found + accepted - scored) / accepted) if accepted else None


def compare(earlier: Results, later: Results) -> Comparison:
    by_id = {row.id: row for row in earlier.rows}
    after = [row for row in later.rows if row.id in by_id]
    if not (before := [by_id[row.id] for row in after]):
        raise DaydreamError(f"No diff was scored for both {earlier.reviewer} and {later.reviewer}.")
    differences = {name: _difference(_by_change(before, m), _by_change(after, m)) for name, m in MEASURES.items()}
    return Comparison(earlier.reviewer, len(after), differences)


def _by_change(rows: Sequence[ScoredDiff], measure: Measure) -> list[Rate]:
    rates = defaultdict(list)
    for row in rows:
        rates[row.change].append(measure.rate(row))
    return list(map(total, rates.values()))


def _figure(clusters: Sequence[Rate]) -> Figure:
    whole = total(clusters)
    return Figure(*whole, whole.share, interval(clusters)) if whole.of else Figure(0, 0, None, None)


def _difference(before: Sequence[Rate], after: Sequence[Rate]) -> Difference:
    first, second = _figure(before), _figure(after)
    if first.share is None or second.share is None:
        return Difference(first, second, None, None)
    return Difference(first, second, second.share - first.share, paired_p(before, after))
