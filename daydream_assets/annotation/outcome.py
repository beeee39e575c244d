"""One run's outcome, from its evidence."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from daydream_assets.annotation.fixes import fix_landed, hunks_by_finding
from daydream_assets.annotation.judgements import Case, Judgements
from daydream_assets.annotation.threads import Decision, Reading, decide, peoples_replies, read_replies, unanimous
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
from daydream_assets.archive.findings import Finding, others, place
from daydream_assets.harvest.claims import Review, own_threads
from daydream_assets.harvest.evidence import Commits, Evidence, PullRequest, Thread


class Posted(NamedTuple):
    finding: Finding
    archived: bool  # the run's folder has the finding too
    thread: Thread
    reading: Reading
    decision: Decision


class Ruling(NamedTuple):
    label: Label | None
    reason: str
    blind: bool = False  # there is no label because something could not be seen


def assess(
    review: Review,
    rivals: Sequence[Review],
    evidence: Evidence,
    reward: Reward,
    earlier: Annotation | None,
    judgements: Judgements,
) -> Annotation:
    pull, commits = evidence.pull, evidence.commits or Commits()
    threads = own_threads(review, rivals, pull.threads) if pull else []
    findings, unposted = _match(threads, review.findings)
    posted = _decide_each(findings, unposted, threads, evidence, pull, judgements) if pull else []
    ruling = _ruling(posted, evidence)
    rubric = Rubric(
        posterior_source="pr_review" if posted else "none" if evidence.hidden else "local_branch",
        pr_merge=Merge(True, pull.closed_at.isoformat())
        if pull and pull.state == "merged" and pull.closed_at
        else Merge(),
        fix_applied=_fix_applied(commits),
        comment_resolution=_resolution(posted),
        local_commit_applied=None if posted else _local_commit(ruling.label),
        per_finding_outcomes=[each.decision.outcome for each in posted if each.decision.outcome],
        reason=ruling.reason,
        findings=[_outcome(each.finding, each) for each in posted] + [_outcome(each, None) for each in unposted],
        pull_request=PullLink(pull.repository, pull.number, pull.url) if pull else None,
    )
    if ruling.blind and earlier and earlier.label and (not pull or earlier.has_posterior == bool(posted)):
        return replace(earlier, reward=reward)  # what cannot be seen now does not undo what was seen
    times = [pull.closed_at if pull else None, *(each.decision.at for each in posted)]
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
    fingerprint, where = thread.fingerprint, place(thread.path, thread.title)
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
    hunks = hunks_by_finding([*findings, *neighbours], evidence.commits.hunks if evidence.commits else [])
    posted = []
    for finding, found, thread, own_hunks in zip(findings, matched, threads, hunks, strict=False):
        case = Case(thread, peoples_replies(thread, pull, private=evidence.private))
        reading = read_replies(case, judgements, closed=pull.state != "open")
        posted.append(
            Posted(finding, bool(found), thread, reading, decide(thread, reading, pull, fix_landed(own_hunks)))
        )
    return posted


def _as_finding(thread: Thread) -> Finding:
    return Finding(
        path=thread.path, line=thread.line, title=thread.title, body=thread.text, fingerprint=thread.fingerprint
    )


def _ruling(posted: Sequence[Posted], evidence: Evidence) -> Ruling:
    if evidence.hidden:
        return Ruling(None, f"GitHub shows nothing for it in {evidence.hidden}", blind=True)
    if evidence.pull and evidence.pull.state == "open":
        return Ruling(None, "its pull request is still open")
    if not posted:
        return _ruling_by_commits(evidence.commits)
    outcomes = [each.decision.outcome for each in posted if each.decision.outcome]
    if len(outcomes) < len(posted) and not (outcomes and unanimous(outcomes) == "contested"):
        return Ruling(None, "the commits that would show whether its fix landed are gone", blind=True)
    tally = ", ".join(f"{count} {label}" for label, count in sorted(Counter(outcomes).items()))
    return Ruling(unanimous(outcomes), f"of its posted findings, {tally}")


def _ruling_by_commits(commits: Commits | None) -> Ruling:
    if commits is None or not commits.hunks:
        return Ruling(None, "nothing was posted, and there is no fix or no repository to look in", blind=True)
    landed = fix_landed(commits.hunks)
    if commits.later == []:
        return Ruling(None, "nothing was posted, and no commit has followed the review")
    if landed:
        return Ruling("accepted", "nothing was posted, and its fix landed in later commits")
    if landed is None or commits.later is None:
        return Ruling(None, "nothing was posted, and the commits that followed cannot be seen", blind=True)
    return Ruling("rejected", "nothing was posted, and later commits left its fix out")


def _fix_applied(commits: Commits) -> FixApplied:
    landed = fix_landed(commits.hunks) if commits.hunks else None
    return FixApplied(
        verdict="unknown" if landed is None else "applied" if landed else "not_applied",
        hunks_applied=sum(bool(hunk.landed) for hunk in commits.hunks),
        hunks_total=len(commits.hunks),
        window_commits=(commits.later or []) if commits.hunks else [],
    )


def _local_commit(label: Label | None) -> LocalCommit:
    return LocalCommit("unknown" if label is None else "applied" if label == "accepted" else "rejected")


def _resolution(posted: Sequence[Posted]) -> CommentResolution:
    replied = sum(bool(each.reading.replies) for each in posted)
    return CommentResolution(
        len(posted), replied, sum(not (each.reading.replies or each.thread.resolved) for each in posted)
    )


def _reviewers(pull: PullRequest, posted: Sequence[Posted]) -> list[str]:
    repliers = {reply.author for each in posted for reply in each.reading.replies if reply.author}
    return sorted((repliers | set(pull.reviewers)) - {thread.opening.author for thread in pull.threads})


def _outcome(finding: Finding, posted: Posted | None) -> FindingOutcome:
    return FindingOutcome(
        path=finding.path,
        line=finding.line,
        title=finding.title,
        body=finding.body if posted and not posted.archived else UNSET,
        fingerprint=finding.fingerprint or (posted.thread.fingerprint if posted else None),
        severity=finding.severity,
        verdict=finding.verdict,
        outcome=posted.decision.outcome if posted else "not_posted",
        evidence=posted.decision.evidence if posted else "not_posted",
        url=posted.decision.url if posted else None,
        undecided_replies=len(posted.reading.replies) - len(posted.reading.stances) if posted else 0,
        judgement=(posted.reading.judgement if posted else None) or UNSET,
    )
