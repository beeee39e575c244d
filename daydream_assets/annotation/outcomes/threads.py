"""The outcome of one posted finding, from the strongest evidence there is."""

from collections.abc import Sequence
from typing import NamedTuple

from daydream_assets.annotation.judgements import Judgements, ThreadWithEdit, ThreadWithReplies
from daydream_assets.annotation.outcomes.changes import answers
from daydream_assets.annotation.outcomes.people import known_reactor, others_among
from daydream_assets.annotation.replies import Side, read_reply
from daydream_assets.annotation.values import EvidenceKind, Judgement, Label
from daydream_assets.harvest.evidence import Comment, PullRequest, Thread, ThreadFate


class Stance(NamedTuple):
    reply: Comment
    side: Side
    plain: bool
    judged: bool


class ThreadReading(NamedTuple):
    replies: Sequence[Comment]
    stances: list[Stance]  # of those that take a side
    ends_on_statement: bool
    judgement: Judgement | None


class CodeEvidence(NamedTuple):
    """What git shows of a finding."""

    fix_landed: bool | None  # None when the commits that would tell are gone
    fate: ThreadFate | None  # likewise
    has_fix: bool = False


class Decision(NamedTuple):
    outcome: Label | None
    evidence: EvidenceKind
    reply: Comment | None = None  # the one that decided
    judgement: Judgement | None = None  # of the change
    unclear: bool = False
    unknown_reactor: bool = False


def read_replies(case: ThreadWithReplies, judgements: Judgements, *, closed: bool) -> ThreadReading:
    """The rules go first. A judgement speaks only for the replies that they leave undecided."""
    by_rules = [read_reply(reply.body) for reply in case.replies]
    sides = [each.side for each in by_rules]
    judgement = judgements.of(case, needed=closed) if None in sides else None
    stances = [
        Stance(reply, side, ruled.plain, judged=ruled.side is None)
        for reply, ruled, judged in zip(case.replies, by_rules, judgement.sides if judgement else sides, strict=True)
        if (side := ruled.side or judged)
    ]
    return ThreadReading(case.replies, stances, bool(by_rules) and by_rules[-1].statement, judgement)


def decide(thread: Thread, reading: ThreadReading, pull: PullRequest, code: CodeEvidence, *, private: bool) -> Decision:
    if pull.state == "open":
        return Decision(None, "still_open")
    # A dispute that was only inferred is weaker than the fix itself.
    if stances := [each for each in reading.stances if each.plain or each.side == "agree" or not code.fix_landed]:
        return _by_replies(stances)
    if is_late(thread, pull):
        return Decision(None, "too_late")
    if code.fix_landed:
        return Decision("accepted", "fix_landed")
    if code.fix_landed is None:
        return Decision(None, "commits_gone")
    if by_reactions := _by_reactions(thread):
        return by_reactions._replace(unknown_reactor=not (private or known_reactor(thread, pull)))
    if code.fate is None and not code.has_fix and pull.state == "merged":
        return Decision(None, "commits_gone")
    return _by_code(thread, reading, pull, code.fate or ThreadFate(unclear=True))


def with_change_judged(decision: Decision, case: ThreadWithEdit, judgements: Judgements) -> Decision:
    if decision.evidence != "lines_changed" or not (judgement := judgements.of(case, needed=True)):
        return decision
    judged = Decision("accepted", "judged_change") if judgement.sides == ["agree"] else decision
    return judged._replace(judgement=judgement)


def unanimous(labels: Sequence[Label]) -> Label:
    return labels[0] if len(set(labels)) == 1 else "contested"


def is_late(thread: Thread, pull: PullRequest) -> bool:
    return pull.closed_at is not None and thread.opening.created_at > pull.closed_at


def _by_replies(stances: Sequence[Stance]) -> Decision:
    # Deleted accounts cannot be told apart, so each of their replies speaks for itself.
    last_words = {each.reply.author or n: each for n, each in enumerate(stances)}.values()
    deciding = max((each.reply for each in last_words), key=lambda reply: reply.created_at)
    outcome = unanimous(["accepted" if each.side == "agree" else "rejected" for each in last_words])
    return Decision(outcome, "judged_reply" if any(each.judged for each in last_words) else "reply", deciding)


def _by_reactions(thread: Thread) -> Decision | None:
    up, down = (bool(others_among(logins, thread)) for logins in (thread.thumbs_up, thread.thumbs_down))
    return Decision("accepted" if up else "rejected", "reaction") if up != down else None


def _by_code(thread: Thread, reading: ThreadReading, pull: PullRequest, fate: ThreadFate) -> Decision:
    if fate.edit and thread.resolved and others_among([thread.resolved_by], thread) and not reading.replies:
        return Decision("accepted", "resolved")
    if fate.edit and answers(fate.edit, thread.finding):
        return Decision("accepted", "change_matches")
    if pull.state != "merged":
        return Decision("rejected", "closed_unmerged")
    if fate.file_unchanged and reading.ends_on_statement:
        return Decision("rejected", "answered_unchanged", reading.replies[-1])
    if fate.edit:
        return Decision("contested", "lines_changed")
    # About half of the unread replies on a file that changed elsewhere are agreements.
    unread = bool(reading.replies) and not fate.file_unchanged
    return Decision("contested", "merged_unanswered", unclear=fate.unclear or unread)
