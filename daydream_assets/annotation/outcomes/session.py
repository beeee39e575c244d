"""One run's outcome, from its evidence."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from daydream_assets.annotation.judgements import Judgements, ThreadWithEdit, ThreadWithReplies
from daydream_assets.annotation.outcomes.edits_by_finding import all_landed, fixes_by_finding, hunks_of, parts_of_fix
from daydream_assets.annotation.outcomes.findings import is_finding
from daydream_assets.annotation.outcomes.people import peoples_replies
from daydream_assets.annotation.outcomes.threads import (
    CodeEvidence,
    Decision,
    ThreadReading,
    decide,
    is_late,
    read_replies,
    unanimous,
    with_change_judged,
)
from daydream_assets.annotation.values import (
    Annotation,
    CommentResolution,
    FindingOutcome,
    FixApplied,
    Label,
    LocalCommit,
    Merge,
    PullLink,
    Reward,
    Rubric,
)
from daydream_assets.archive import MinedReview
from daydream_assets.archive.findings import Finding, others, place
from daydream_assets.harvest.claims import Review, own_threads
from daydream_assets.harvest.evidence import DAYDREAM, Commits, EditFate, Evidence, PullRequest, Thread, ThreadFate


class Posted(NamedTuple):
    finding: Finding
    archived: bool  # the run's folder has the finding too
    thread: Thread
    reading: ThreadReading
    decision: Decision
    late: bool


class Ruling(NamedTuple):
    label: Label | None
    reason: str
    blind: bool = False  # something could not be seen, so an earlier label stands


def assess(
    review: Review,
    rivals: Sequence[Review],
    evidence: Evidence,
    reward: Reward | None,
    earlier: Annotation | None,
    judgements: Judgements,
) -> Annotation:
    pull, commits = evidence.pull, evidence.commits or Commits()
    threads = [each for each in own_threads(review, rivals, pull.threads) if is_finding(each, pull)] if pull else []
    findings, unposted = _match(threads, review.findings)
    posted = _decide_each(findings, unposted, threads, evidence, pull, judgements) if pull else []
    ruling, mined = _ruling(posted, evidence, review), review.run if isinstance(review.run, MinedReview) else None
    rubric = Rubric(
        posterior_source="pr_review" if posted else "none" if evidence.hidden or mined else "local_branch",
        pr_merge=Merge(True, pull.closed_at.isoformat())
        if pull and pull.state == "merged" and pull.closed_at
        else Merge(),
        fix_applied=_fix_applied(commits, review.findings),
        comment_resolution=_resolution(posted),
        local_commit_applied=None if posted or mined else _local_commit(ruling.label),
        per_finding_outcomes=[each.decision.outcome for each in posted if each.decision.outcome],
        reason=ruling.reason,
        findings=[*map(_outcome, posted), *map(_unposted, unposted)],
        pull_request=PullLink(pull.repository, pull.number, pull.url, pull.title) if pull else None,
        reviewed_commit=commits.reviewed or review.run.head,
        reviewer=mined.reviewer if mined else DAYDREAM,
        clean=bool(pull and pull.unopposed and (pull.approved_commit == mined.head if mined else review.found_nothing)),
    )
    if ruling.blind and earlier and earlier.label and (not pull or earlier.has_posterior == bool(posted)):
        return replace(earlier, reward=reward)  # what cannot be seen now does not undo what was seen
    times = [pull.closed_at if pull else None, *(reply.created_at for each in posted if (reply := each.decision.reply))]
    return Annotation(
        label=ruling.label,
        pr_state=pull.state if pull else None,
        valid_at=max(filter(None, times), default=None) if posted and ruling.label else None,
        reviewers=_reviewers(pull, posted) if pull else [],
        rubric=rubric,
        reward=reward,
        evidence_sha=review.run.head_sha,
    )


def _match(threads: Sequence[Thread], archived: Sequence[Finding]) -> tuple[list[Finding | None], list[Finding]]:
    """Each thread's finding in the archive, if there is exactly one; and the findings that no thread has."""
    matches = [_findings_of(thread, archived) for thread in threads]
    taken = {id(finding) for found in matches for finding in found}
    return [found[0] if len(found) == 1 else None for found in matches], [f for f in archived if id(f) not in taken]


def _findings_of(thread: Thread, archived: Sequence[Finding]) -> list[Finding]:
    fingerprint, where = thread.fingerprint, place(thread.path, thread.finding.title)
    same = [each for each in archived if fingerprint and each.fingerprint == fingerprint]
    return same or [each for each in archived if each.place == where]


def _decide_each(
    matched: Sequence[Finding | None],
    unposted: Sequence[Finding],
    threads: Sequence[Thread],
    evidence: Evidence,
    pull: PullRequest,
    judgements: Judgements,
) -> list[Posted]:
    findings = [found or _as_finding(thread) for found, thread in zip(matched, threads, strict=True)]
    # Unposted findings compete for hunks too, or their fixes would be credited to a posted neighbour.
    neighbours = others(unposted, [each for each, found in zip(findings, matched, strict=True) if not found])
    commits = evidence.commits or Commits()
    fixes = fixes_by_finding([*findings, *neighbours], commits.edits)
    posted = []
    for finding, found, thread, fix in zip(findings, matched, threads, fixes, strict=False):
        case = ThreadWithReplies(thread, peoples_replies(thread, pull, private=evidence.private))
        reading = read_replies(case, judgements, closed=pull.state != "open")
        code = _code(thread, fix, commits, pull)
        decision = decide(thread, reading, pull, code, private=evidence.private)
        if code.fate and code.fate.edit:
            decision = with_change_judged(decision, ThreadWithEdit(thread, code.fate.edit), judgements)
        posted.append(Posted(finding, bool(found), thread, reading, decision, is_late(thread, pull)))
    return posted


def _code(thread: Thread, fix: Sequence[EditFate], commits: Commits, pull: PullRequest) -> CodeEvidence:
    fate = commits.threads.get(thread.opening.url)
    if commits.reviewed and pull.state != "merged":
        return CodeEvidence(False, ThreadFate())  # Daydream made the change itself, and nobody took it
    if fate and fate.suggestion_landed:
        return CodeEvidence(True, fate)
    if not fate and not fix and thread.finding.suggestion is not None:
        return CodeEvidence(None, None)
    return CodeEvidence(all_landed(fix), fate, has_fix=bool(fix))


def _as_finding(thread: Thread) -> Finding:
    title, text, severity, *_ = thread.finding
    return Finding(
        path=thread.path, line=thread.line, title=title, body=text, severity=severity, fingerprint=thread.fingerprint
    )


def _ruling(posted: Sequence[Posted], evidence: Evidence, review: Review) -> Ruling:
    if evidence.hidden:
        return Ruling(None, f"GitHub shows nothing for it in {evidence.hidden}", blind=True)
    if evidence.pull and evidence.pull.state == "open":
        return Ruling(None, "its pull request is still open")
    if not posted and (review.found_nothing or isinstance(review.run, MinedReview)):
        return Ruling(None, "it has no findings")
    if not posted:
        return _ruling_by_commits(evidence.commits or Commits(), review.findings, evidence.pull)
    in_time = [each.decision for each in posted if each.decision.evidence != "too_late"]
    outcomes = [each.outcome for each in in_time if each.outcome]
    if not in_time:
        return Ruling(None, "its findings came after the pull request closed")
    if len(outcomes) < len(in_time) and not (outcomes and unanimous(outcomes) == "contested"):
        return Ruling(None, "the commits that would show what became of its findings are gone", blind=True)
    tally = ", ".join(f"{count} {label}" for label, count in sorted(Counter(outcomes).items()))
    seen = evidence.commits.threads if evidence.commits else {}
    unseen = any(
        each.decision.evidence == "merged_unanswered" and each.thread.opening.url not in seen for each in posted
    )
    return Ruling(unanimous(outcomes), f"of its posted findings, {tally}", blind=unseen)


def _ruling_by_commits(commits: Commits, findings: Sequence[Finding], pull: PullRequest | None) -> Ruling:
    if not commits.edits:
        return Ruling(None, "nothing was posted, and there is no fix or no repository to look in", blind=True)
    if commits.later == []:
        return Ruling(None, "nothing was posted, and no commit has followed the review")
    if commits.reviewed and pull and pull.state != "merged":
        return Ruling(None, "nothing was posted, and the pull request with Daydream's own fix was closed unmerged")
    fates = {all_landed(part) for part in parts_of_fix(findings, commits.edits)}
    if fates == {True}:
        return Ruling("accepted", "nothing was posted, and its fix landed in later commits")
    if fates >= {True, False}:
        return Ruling("contested", "nothing was posted, and later commits took the fixes of only some findings")
    if None in fates or commits.later is None:
        return Ruling(None, "nothing was posted, and the commits that followed cannot be seen", blind=True)
    return Ruling("rejected", "nothing was posted, and later commits left its fix out")


def _fix_applied(commits: Commits, findings: Sequence[Finding]) -> FixApplied:
    hunks = hunks_of(commits.edits)
    landed = all_landed(edit for part in parts_of_fix(findings, commits.edits) for edit in part) if hunks else None
    return FixApplied(
        verdict="unknown" if landed is None else "applied" if landed else "not_applied",
        hunks_applied=sum(bool(all_landed(hunk)) for hunk in hunks),
        hunks_total=len(hunks),
        window_commits=(commits.later or []) if hunks else [],
    )


def _local_commit(label: Label | None) -> LocalCommit:
    return LocalCommit("applied" if label == "accepted" else "rejected" if label == "rejected" else "unknown")


def _resolution(posted: Sequence[Posted]) -> CommentResolution:
    replied = sum(bool(each.reading.replies) for each in posted)
    return CommentResolution(
        len(posted), replied, sum(not (each.reading.replies or each.thread.resolved) for each in posted)
    )


def _reviewers(pull: PullRequest, posted: Sequence[Posted]) -> list[str]:
    repliers = {reply.author for each in posted for reply in each.reading.replies if reply.author}
    return sorted((repliers | set(pull.reviewers)) - {thread.opening.author for thread in pull.threads})


def _unposted(finding: Finding) -> FindingOutcome:
    return FindingOutcome(
        path=finding.path,
        line=finding.line,
        title=finding.title,
        fingerprint=finding.fingerprint,
        severity=finding.severity,
        verdict=finding.verdict,
        outcome="not_posted",
        evidence="not_posted",
        url=None,
    )


def _outcome(posted: Posted) -> FindingOutcome:
    finding, archived, thread, reading, decision, late = posted
    return replace(
        _unposted(finding),
        body=UNSET if archived else finding.body,
        suggestion=UNSET if thread.finding.suggestion is None else thread.finding.suggestion,
        first_line=thread.first_line or UNSET,
        on_removed_lines=thread.on_removed_lines or UNSET,
        fingerprint=finding.fingerprint or thread.fingerprint,
        outcome=decision.outcome,
        evidence=decision.evidence,
        url=(decision.reply or thread.opening).url,
        comment_url=thread.opening.url,
        late=late or UNSET,
        unclear=decision.unclear or UNSET,
        unknown_reactor=decision.unknown_reactor or UNSET,
        undecided_replies=len(reading.replies) - len(reading.stances),
        judgement=reading.judgement or UNSET,
        change_judgement=decision.judgement or UNSET,
    )
