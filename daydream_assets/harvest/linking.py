"""Which pull request is that of a run that names none."""

from collections.abc import Sequence

from daydream_assets.archive import Run
from daydream_assets.harvest.claims import POSTING_LAG, Review, claim
from daydream_assets.harvest.evidence import Candidate, PullRequest


def branch_to_try(run: Run, candidates: Sequence[Candidate]) -> str | None:
    """GitHub does not associate a commit with a pull request that was closed unmerged, or that rebased it away."""
    if any(each.has_commit for each in candidates) or run.branch in (run.base_branch, "HEAD"):
        return None
    return run.branch


def worth_reading(run: Run, candidate: Candidate) -> bool:
    """A branch's name is used again, and a pull request that closed before the run has none of its threads."""
    over = candidate.closed_at is not None and candidate.closed_at < run.archived_at - POSTING_LAG
    return candidate.has_commit or not (candidate.same_branch and over)


def choose(review: Review, seen: Sequence[tuple[Candidate, PullRequest]]) -> PullRequest | None:
    """Of those that contain the reviewed commit or once did, the one with this run's threads, else the earliest."""

    def strongest_claim(pull: PullRequest) -> tuple[bool, ...]:
        return max((claim(review, thread) for thread in pull.threads), default=(False,) * 3)

    def belongs(candidate: Candidate, pull: PullRequest) -> bool:
        on_its_commit = any(thread.commit == review.run.head for thread in pull.threads)
        return candidate.has_commit or on_its_commit or (candidate.same_branch and any(strongest_claim(pull)))

    pulls = sorted(
        (pull for each, pull in seen if belongs(each, pull)), key=lambda each: (each.created_at, each.number)
    )
    return max(pulls, key=strongest_claim, default=None)
