"""A pull request's sessions."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from daydream_assets.archive import MinedReview
from daydream_assets.harvest.claims import Review, archived_thread
from daydream_assets.harvest.evidence import PullRequest, Thread
from daydream_assets.reviewers import PERSON

IsFinding = Callable[[Thread, PullRequest], bool]


class Session(NamedTuple):
    review: MinedReview
    pull: PullRequest
    threads: list[Thread]


def sessions_of(pull: PullRequest, runs: Sequence[Review], is_finding: IsFinding) -> Iterator[Session]:
    """`runs` are the archive's own on this pull request. An approved one that nobody commented on is a session too."""
    groups = defaultdict[tuple[str, str | None], list[Thread]](list)
    for thread in pull.threads:
        if is_finding(thread, pull) and not archived_thread(runs, thread):
            groups[thread.reviewer, thread.commit].append(thread)
    for (reviewer, commit), threads in groups.items():
        first = min(thread.opening.created_at for thread in threads)
        yield Session(_review(pull, reviewer, commit, first), pull, threads)
    if pull.unopposed and pull.approved_commit and pull.closed_at:
        yield Session(_review(pull, PERSON, pull.approved_commit, pull.closed_at), pull, [])


def mined_id(pull: PullRequest, reviewer: str, commit: str | None) -> str:
    """Not by the repository's name, which can change."""
    identity = f"{pull.created_at.timestamp():.0f}/{pull.number}/{commit}/{reviewer}"
    return str(uuid.uuid5(uuid.NAMESPACE_URL, identity))


def _review(pull: PullRequest, reviewer: str, commit: str | None, made_at: datetime) -> MinedReview:
    return MinedReview(
        session_id=mined_id(pull, reviewer, commit),
        archived_at=made_at,
        reviewer=reviewer,
        repo_slug=pull.repository,
        branch=pull.branch,
        base_branch=pull.base_branch,
        head_sha=commit,
        pr_repo=pull.repository,
        pr_number=pull.number,
    )
