"""The outcome of one posted finding, from the strongest evidence there is."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from daydream_assets.annotation.judgements import Case, Judgements
from daydream_assets.annotation.replies import Side, side_of
from daydream_assets.annotation.values import EvidenceKind, Judgement, Label
from daydream_assets.harvest.evidence import Comment, PullRequest, Thread, is_daydreams


class Stance(NamedTuple):
    reply: Comment
    side: Side
    judged: bool


class Reading(NamedTuple):
    replies: Sequence[Comment]
    stances: list[Stance]  # of those that take a side
    judgement: Judgement | None


class Decision(NamedTuple):
    outcome: Label | None
    evidence: EvidenceKind
    url: str
    at: datetime | None = None  # when the deciding reply was written


def peoples_replies(thread: Thread, pull: PullRequest, *, private: bool) -> list[Comment]:
    def passer_by(reply: Comment) -> bool:
        known = reply.author is not None and reply.author in (pull.author, thread.opening.author)
        return not private and reply.association == "NONE" and not known

    return [reply for reply in thread.replies if not (reply.by_bot or is_daydreams(reply.body) or passer_by(reply))]


def read_replies(case: Case, judgements: Judgements, *, closed: bool) -> Reading:
    """The rules go first. A judgement speaks only for the replies that they leave undecided."""
    by_rules = [side_of(reply.body) for reply in case.replies]
    judgement = judgements.of(case, needed=closed) if None in by_rules else None
    by_judge = judgement.sides if judgement else by_rules
    stances = [
        Stance(reply, side, judged=ruled is None)
        for reply, ruled, judged in zip(case.replies, by_rules, by_judge, strict=True)
        if (side := ruled or judged)
    ]
    return Reading(case.replies, stances, judgement)


def decide(thread: Thread, reading: Reading, pull: PullRequest, fix_landed: bool | None) -> Decision:
    """`fix_landed` is None when the commits that would tell are gone."""
    url = thread.opening.url
    if pull.state == "open":
        return Decision(None, "still_open", url)
    if reading.stances:
        return _by_replies(reading.stances)
    if fix_landed:
        return Decision("accepted", "fix_landed", url)
    if fix_landed is None:
        return Decision(None, "commits_gone", url)
    if bool(thread.thumbs_up) != bool(thread.thumbs_down):
        return Decision("accepted" if thread.thumbs_up else "rejected", "reaction", url)
    if thread.resolved and thread.outdated and not reading.replies:
        return Decision("accepted", "resolved", url)
    if pull.state == "merged":
        return Decision("contested", "merged_unanswered", url)
    return Decision("rejected", "closed_unmerged", url)


def unanimous(labels: Sequence[Label]) -> Label:
    return labels[0] if len(set(labels)) == 1 else "contested"


def _by_replies(stances: Sequence[Stance]) -> Decision:
    # Deleted accounts cannot be told apart, so each of their replies speaks for itself.
    last_words = {each.reply.author or n: each for n, each in enumerate(stances)}.values()
    deciding = max((each.reply for each in last_words), key=lambda reply: reply.created_at)
    outcome = unanimous(["accepted" if each.side == "agree" else "rejected" for each in last_words])
    evidence: EvidenceKind = "judged_reply" if any(each.judged for each in last_words) else "reply"
    return Decision(outcome, evidence, deciding.url, deciding.created_at)
