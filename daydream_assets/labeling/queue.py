"""The runs where a person's label would help most."""

from collections.abc import Collection
from typing import NamedTuple

from daydream_assets.annotation.values import Annotation, FindingOutcome
from daydream_assets.archive import Archive
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.harvest.evidence import Thread
from daydream_assets.harvest.store import open_store
from daydream_assets.labeling.standing import standings

# Most pressing first: a wrong "accepted" reaches the default corpus, and a wrong "contested" only misses it.
DOUBTS = (
    "it is accepted on the reaction of someone who may be a passer-by",
    "it is accepted, but a reply could not be read",
    "it is accepted on a model's reading of a reply",
    "a reply that could not be read might decide it",
    "people disagree about a finding",
    "a model read the reply that decided it",
)


class QueuedRun(NamedTuple):
    rank: int
    session_id: str
    annotation: Annotation

    @property
    def why(self) -> str:
        return DOUBTS[self.rank]


def review_queue(archive: Archive) -> list[QueuedRun]:
    doubts = []
    for key, standing in standings(archive.observations()).items():
        annotation = Annotation.from_row(standing.outcome) if standing.outcome and not standing.person else None
        if annotation and annotation.has_posterior:
            ranks = [rank for each in annotation.rubric.findings for rank in _ranks(each, annotation.label)]
            doubts += [QueuedRun(min(ranks), key, annotation)] if ranks else []
    return sorted(doubts, key=lambda doubt: (doubt.rank, doubt.session_id))


@again_if_cache_cleared
def cached_threads(archive: Archive, session_id: str, urls: Collection[str | None]) -> dict[str, Thread]:
    """By the link to any of their comments. The index has no reply's text, but harvest's cache may."""
    with open_store(archive) as store:
        evidence = store.evidence.get(session_id)
    threads = evidence.pull.threads if evidence and evidence.pull else []
    return {each.url: thread for thread in threads for each in (thread.opening, *thread.replies) if each.url in urls}


def _ranks(finding: FindingOutcome, label: str | None) -> list[int]:
    unread, judged, accepted = finding.undecided_replies > 0, finding.evidence == "judged_reply", label == "accepted"
    disputed = finding.outcome == "contested" and finding.evidence == "reply"
    doubts = [accepted and finding.unknown_reactor, accepted and unread, accepted and judged, unread, disputed, judged]
    return [rank for rank, holds in enumerate(doubts) if holds]
