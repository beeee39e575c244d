"""Which runs a build keeps, and the rule that dropped each of the others."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

import polars as pl

from daydream_assets.archive import MinedReview, Run
from daydream_assets.corpus.options import Filters
from daydream_assets.corpus.selection.snapshot import Snapshot, reviewer_of

RULES = {
    "archived_later": "it was archived after the time that the build is pinned to",
    "excluded": "the repository is on the exclusion list",
    "copyleft": "the repository has a copyleft licence, and was not allowed by name",
    "repo": "it is from another repository than those asked for",
    "reviewer": "it is by another reviewer than those asked for",
    "skill": "it was made with another skill than the one asked for",
    "status": "it has another status than the one asked for",
    "pipeline_status": "its pipeline ended in another way than those asked for",
    "grounding": "its grounding rate is missing, or below the least asked for",
    "not_harvested": "it had not been harvested yet",
    "other_labeler": "only Daydream's own harvest has labelled it, and ours has not",
    "no_label": "it has no outcome yet",
    "label": "its outcome is not one of those asked for",
    "no_pull_request_evidence": "its label comes from a person or from later commits, and no pull request confirms it",
    "mined": "it was mined, so exports have its findings, but a build holds only Daydream's own runs",
    "damaged": "its files cannot be read",
    "clean_share": "it has no finding, and its split already has its full share of such changes",
    "stack_cap": "its stack already has its full share of the records",
}
LABEL_RULES = ("not_harvested", "other_labeler", "no_label", "label", "no_pull_request_evidence")
COLUMNS = {
    **dict.fromkeys(("session_id", "status", "pipeline_status", "skill", "label", "pull_request_label"), pl.String),
    **dict.fromkeys(("grounding", "reward"), pl.Float64),
    **dict.fromkeys(("archived_later", "excluded", "copyleft", "in_repos", "annotated", "foreign"), pl.Boolean),
    **dict.fromkeys(("fixes_declined", "needs_no_label"), pl.Boolean),
    "reviewer": pl.String,
}


def dropping_rules(snapshot: Snapshot, runs: Collection[Run], ignoring: Collection[str] = ()) -> dict[str, str | None]:
    """The first rule that drops each run, or None if it is kept."""
    frame = pl.DataFrame([_row(snapshot, run) for run in runs], schema=COLUMNS, orient="row")
    reasons = [
        pl.when(drops).then(pl.lit(rule))
        for rule, drops in _conditions(snapshot.filters).items()
        if rule not in ignoring
    ]
    return dict(frame.select("session_id", rule=pl.coalesce(reasons)).iter_rows())


def over_stack_cap(stacks: Mapping[str, str | None], share: float) -> list[str]:
    cap = max(1, int(len(stacks) * Decimal(str(share))))  # in floats, 100 * 0.29 falls short of 29
    frame = pl.DataFrame(
        [list(stacks), list(stacks.values())], {"session_id": pl.String, "stack": pl.String}, orient="col"
    )
    return frame.sort("session_id").filter(pl.int_range(pl.len()).over("stack") >= cap)["session_id"].to_list()


def _row(snapshot: Snapshot, run: Run) -> tuple[Any, ...]:
    standing, clearance, repos = snapshot.standings[run.session_id], snapshot.clearance(run), snapshot.filters.repo
    return (
        *(run.session_id, run.status, run.pipeline_status, run.skill, standing.label, standing.pull_request_label),
        run.grounding_rate,
        standing.automatic and standing.automatic.composite_reward,
        snapshot.pinned is not None and run.archived_at > snapshot.pinned,
        clearance.excluded,
        clearance.copyleft,
        not repos or not snapshot.selectable_names(run).isdisjoint(repos),
        standing.automatic is not None,
        standing.foreign,
        run.fixes_declined,
        _needs_no_label(snapshot, run),
        None if snapshot.is_clean(run) else reviewer_of(run),  # silence is no one reviewer's
    )


def _needs_no_label(snapshot: Snapshot, run: Run) -> bool:
    """A clean review has no label, nor has one whose findings all came too late, though its pull request has ended."""
    outcome = snapshot.standings[run.session_id].outcome
    ended = outcome is not None and outcome.pr_state in ("merged", "closed")
    return snapshot.is_clean(run) or (ended and isinstance(run, MinedReview))


def _conditions(filters: Filters) -> dict[str, pl.Expr]:
    label, statuses = pl.col("label"), filters.pipeline_statuses()
    needs_label = ~(_at_least("reward", filters.min_reward, unset=False) | filters.include_all_labels)
    whole_review = pl.col("fixes_declined") & (not filters.pipeline_status)
    labels, by_pull = filters.labels(), pl.col("pull_request_label")
    needs_label &= ~pl.col("needs_no_label") | bool(labels)
    unsupported = (label == "accepted") & by_pull.ne_missing(label) if labels else by_pull.is_null()
    return {
        "archived_later": pl.col("archived_later"),
        "excluded": pl.col("excluded"),
        "copyleft": pl.col("copyleft"),
        "repo": ~pl.col("in_repos"),
        "reviewer": ~pl.col("reviewer").is_in(filters.reviewers()) & bool(filters.reviewers()),
        "skill": pl.col("skill").ne_missing(filters.skill) & (filters.skill is not None),
        "status": pl.col("status") != filters.status,
        "pipeline_status": ~(pl.col("pipeline_status").is_in(statuses) | whole_review) & bool(statuses),
        "grounding": ~_at_least("grounding", filters.min_grounding, unset=True),
        "not_harvested": needs_label & label.is_null() & ~pl.col("annotated"),
        "other_labeler": needs_label & label.is_null() & pl.col("foreign"),
        "no_label": needs_label & label.is_null(),
        "label": needs_label & ~label.is_in(labels) & bool(labels),
        "no_pull_request_evidence": needs_label & unsupported,
    }


def _at_least(column: str, least: float | None, *, unset: bool) -> pl.Expr:
    return pl.lit(unset) if least is None else (pl.col(column) >= least).fill_null(value=False)
