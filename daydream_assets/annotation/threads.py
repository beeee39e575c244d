"""The outcome of one posted finding, from the strongest evidence there is."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from daydream_assets.annotation.replies import side_of
from daydream_assets.annotation.values import EvidenceKind, Label
from daydream_assets.harvest.evidence import Comment, PullRequest, Thread, is_daydreams

OUTSIDERS = ("NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR")


class Decision(NamedTuple):
    outcome: Label | None
    evidence: EvidenceKind
    url: str
    at: datetime | None = None  # when the deciding reply was written


def peoples_replies(thread: Thread, pull: PullRequest, *, private: bool) -> list[Comment]:
    def passer_by(reply: Comment) -> bool:
        known = reply.author is not None and reply.author in (pull.author, thread.opening.author)
        return not private and reply.association in OUTSIDERS and not known

    return [reply for reply in thread.replies if not (reply.by_bot or is_daydreams(reply.body) or passer_by(reply))]


def decide(thread: Thread, replies: Sequence[Comment], pull: PullRequest, fix_landed: bool | None) -> Decision:
    """`fix_landed` is None when the commits that would tell are gone."""
    url = thread.opening.url
    if pull.state == "open":
        return Decision(None, "still_open", url)
    if decision := _by_replies(replies):
        return decision
    if fix_landed:
        return Decision("accepted", "fix_landed", url)
    if fix_landed is None:
        return Decision(None, "commits_gone", url)
    if bool(thread.thumbs_up) != bool(thread.thumbs_down):
        return Decision("accepted" if thread.thumbs_up else "rejected", "reaction", url)
    if thread.resolved and thread.outdated and not replies:
        return Decision("accepted", "resolved", url)
    if pull.state == "merged":
        return Decision("contested", "merged_unanswered", url)
    return Decision("rejected", "closed_unmerged", url)


def unanimous(labels: Sequence[Label]) -> Label:
    return labels[0] if len(set(labels)) == 1 else "contested"


def _by_replies(replies: Sequence[Comment]) -> Decision | None:
    last_word = {reply.author: (side, reply) for reply in replies if (side := side_of(reply.body))}
    if not last_word:
        return None
    deciding = max((reply for _, reply in last_word.values()), key=lambda reply: reply.created_at)
    outcome = unanimous(["accepted" if side == "agree" else "rejected" for side, _ in last_word.values()])
    return Decision(outcome, "reply", deciding.url, deciding.created_at)
