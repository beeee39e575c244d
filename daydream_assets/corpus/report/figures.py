"""The report's numbers, from a frame with a row for each run or finding."""

from math import sqrt
from typing import Any

import polars as pl

from daydreamd.common.intervals import Estimate, Z, wilson

OUTCOMES = ("accepted", "contested", "rejected")
MOST_GROUPS = 24
ACCEPTED = pl.col("outcome") == "accepted"


def outcomes_by(frame: pl.DataFrame, column: str, *, in_order: bool = False) -> list[dict[str, Any]]:
    """The largest groups, and the rest as one; or, `in_order`, all of them by name."""
    name = pl.col(column).fill_null("unknown")
    if not in_order:
        sizes = frame.group_by(name).len().sort("len", column, descending=[True, False])
        name = pl.when(name.is_in(sizes[column].head(MOST_GROUPS).to_list())).then(name).otherwise(pl.lit("all others"))
    counts = [(pl.col("outcome") == outcome).sum().alias(outcome) for outcome in OUTCOMES]
    groups = frame.group_by(name=name).agg(*counts, total=pl.len()).sort("name")
    return (groups if in_order else groups.sort("total", descending=True, maintain_order=True)).to_dicts()


def calibration(scored: pl.DataFrame) -> list[dict[str, Any]]:
    """For each fifth of the reward's range, the share of its runs that were accepted."""
    fifth = (pl.col("reward") * 5).floor().clip(0, 4)
    bins = scored.group_by(fifth=fifth).agg(pl.col("reward").mean(), hits=ACCEPTED.sum(), runs=pl.len()).sort("fifth")
    return [each | {"share": wilson(each["hits"] / each["runs"], each["runs"])} for each in bins.to_dicts()]


def thresholds(scored: pl.DataFrame) -> list[dict[str, Any]]:
    passing = ((least, scored.filter(pl.col("reward") >= least)) for least in (0, 0.5, 0.7, 0.8, 0.9, 1))
    return [
        {"least": least, "runs": len(runs), "share": wilson(len(runs.filter(ACCEPTED)) / len(runs), len(runs))}
        for least, runs in passing
        if len(runs)
    ]


def auc(scored: pl.DataFrame) -> Estimate | None:
    """With DeLong's interval. None with fewer than two runs on either side."""
    rank = pl.col("reward").rank()
    # The share of the other side that each run outranks, a tie counting half.
    ranked = scored.with_columns(share=(rank - rank.over(ACCEPTED)) / (pl.len() - pl.len().over(ACCEPTED)))
    sides = ranked.group_by(side=ACCEPTED).agg(pl.len(), mean=pl.mean("share"), variance=pl.var("share") / pl.len())
    if len(sides.filter(pl.col("len") >= 2)) < 2:
        return None
    value, margin = sides.filter("side")["mean"].item(), Z * sqrt(sides["variance"].sum())
    return Estimate(value, max(0.0, value - margin), min(1.0, value + margin))
