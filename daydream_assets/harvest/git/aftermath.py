"""Where the work went after it was reviewed: the commits whose text counts."""

from enum import Enum, auto
from typing import NamedTuple

from daydream_assets.archive import Run
from daydream_assets.harvest.evidence import PullRequest
from daydream_assets.harvest.git.repository.history import History


class FollowsReview(Enum):
    """Whether a commit descends from the reviewed work. That decides whether a missing fix was left out."""

    CERTAINLY = auto()
    IF_WORK_IS_THERE = auto()  # the branch is gone, and may have been squashed into this one
    UNKNOWN = auto()  # the branch was rewritten, and its name may have been used again for other work


class Aftermath(NamedTuple):
    last: str | None  # the last commit of the branch
    merged: str | None  # what its merge made of that, else the same
    later: list[str] | None
    follows_review: FollowsReview = FollowsReview.CERTAINLY


def in_pull(history: History, reviewed: str | None, pull: PullRequest) -> Aftermath:
    present = [sha for sha in (pull.head, pull.merge_commit) if sha and history.has(sha)]
    if not present:
        return Aftermath(None, None, None)
    return Aftermath(present[0], present[-1], _later_in_pull(history, reviewed, pull))


def base_before_merge(history: History, reviewed: str, pull: PullRequest) -> str | None:
    """A base that was recorded after the merge holds the reviewed commit itself. The merge's first parent does not."""
    merged = history.commit(pull.merge_commit) if pull.merge_commit and history.has(pull.merge_commit) else None
    bases = (pull.base, *(each.decode() for each in (merged.parents[:1] if merged else ())))
    return next((b for b in bases if history.has(b) and history.merge_base(reviewed, b) not in (None, reviewed)), None)


def without_pull(history: History, reviewed: str | None, run: Run) -> list[Aftermath]:
    """The places to look, likeliest first."""
    if not (tips := history.tips(run.branch or "")):
        bases = history.base_tips(run.base_branch)
        squashed = [Aftermath(tip, tip, [tip], FollowsReview.IF_WORK_IS_THERE) for tip in bases[:1]]
        return _descending(history, reviewed, bases) or squashed + _descending(history, reviewed, history.recent_tips())
    if descending := _descending(history, reviewed, tips):
        return descending
    rewritten = reviewed and history.commit(tips[0]).commit_time >= history.commit(reviewed).commit_time
    return [Aftermath(tips[0], tips[0], tips[:1], FollowsReview.UNKNOWN)] if rewritten else []


def _descending(history: History, reviewed: str | None, tips: list[str]) -> list[Aftermath]:
    """The first of the tips that descends from the reviewed commit, if any does."""
    for tip in tips:
        if reviewed and (later := history.commits_after(reviewed, tip)) is not None:
            return [Aftermath(tip, tip, later)]
    return []


def _later_in_pull(history: History, reviewed: str | None, pull: PullRequest) -> list[str] | None:
    if not reviewed or not history.has(pull.head):
        return None
    if (later := history.commits_after(reviewed, pull.head)) is not None:
        return later
    return [pull.head] if history.commit(pull.head).commit_time >= history.commit(reviewed).commit_time else []
