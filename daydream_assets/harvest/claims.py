"""Which run posted a thread."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from daydream_assets.archive import MinedReview, Run, RunFolder
from daydream_assets.archive.findings import Finding, place
from daydream_assets.archive.folder import FINDINGS, ITEMS
from daydream_assets.harvest.evidence import DAYDREAM, Thread

POSTING_LAG = timedelta(minutes=5)  # a run posts before it is archived, or just after


class Review(NamedTuple):
    run: Run
    findings: Sequence[Finding]
    found_nothing: bool = False  # as against a run that did not list its findings
    reviewed: str | None = None  # the commit, where it is not the run's own

    @classmethod
    def read(cls, run: Run, folder: RunFolder, reviewed: str | None = None) -> "Review":
        findings = folder.findings()
        return cls(run, findings, not findings and (folder.has(FINDINGS) or folder.has(ITEMS)), reviewed)


def claim(review: Review, thread: Thread) -> tuple[bool, bool, bool]:
    """The signs that this run posted the thread, strongest first."""
    fingerprint, fingerprints = thread.fingerprint, {each.fingerprint for each in review.findings} - {None}
    if review.found_nothing or (fingerprint and fingerprints and fingerprint not in fingerprints):
        return False, False, False
    where = place(thread.path, thread.finding.title)
    return (
        fingerprint in fingerprints,
        thread.commit is not None and thread.commit == (review.reviewed or review.run.head),
        any(each.place == where for each in review.findings),
    )


def archived_thread(runs: Sequence[Review], thread: Thread) -> bool:
    return thread.reviewer == DAYDREAM and any(any(claim(run, thread)) for run in runs)


def threads_for(run: Run, threads: Sequence[Thread]) -> list[Thread]:
    """Those that may be the session's own."""
    if isinstance(run, MinedReview):
        return [each for each in threads if each.reviewer == run.reviewer and each.commit == run.head]
    return [each for each in threads if each.reviewer == DAYDREAM]


def own_threads(review: Review, rivals: Sequence[Review], threads: Sequence[Thread]) -> list[Thread]:
    """`rivals` are the other runs on the same pull request. Of equal claims, the nearest in time wins."""
    if isinstance(review.run, MinedReview):
        return [thread for thread in threads if not archived_thread(rivals, thread)]

    def rank(claimant: Review, thread: Thread) -> tuple[object, ...]:
        lag = thread.opening.created_at - claimant.run.archived_at
        return claim(claimant, thread), lag <= POSTING_LAG, -abs(lag), claimant.run.session_id

    claimed = (thread for thread in threads if any(claim(review, thread)))
    return [thread for thread in claimed if all(rank(review, thread) > rank(rival, thread) for rival in rivals)]
