"""Which run posted a thread."""

from collections.abc import Sequence
from typing import NamedTuple

from daydream_assets.archive import Run
from daydream_assets.archive.findings import Finding, place
from daydream_assets.harvest.evidence import Thread


class Review(NamedTuple):
    run: Run
    findings: Sequence[Finding]


def claim(review: Review, thread: Thread) -> tuple[bool, bool, bool]:
    """The signs that this run posted the thread, strongest first."""
    fingerprint, fingerprints = thread.fingerprint, {each.fingerprint for each in review.findings} - {None}
    if fingerprint and fingerprints and fingerprint not in fingerprints:
        return False, False, False
    where = place(thread.path, thread.title)
    return (
        fingerprint in fingerprints,
        thread.commit is not None and thread.commit == review.run.head,
        any(each.place == where for each in review.findings),
    )


def own_threads(review: Review, rivals: Sequence[Review], threads: Sequence[Thread]) -> list[Thread]:
    """`rivals` are the other runs on the same pull request. Of equal claims, the nearest in time wins."""

    def rank(claimant: Review, thread: Thread) -> tuple[object, ...]:
        return (
            claim(claimant, thread),
            -abs(claimant.run.archived_at - thread.opening.created_at),
            claimant.run.session_id,
        )

    claimed = (thread for thread in threads if any(claim(review, thread)))
    return [thread for thread in claimed if all(rank(review, thread) > rank(rival, thread) for rival in rivals)]
