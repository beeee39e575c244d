"""The archive's posted findings, one closed pull request at a time, so that they are never all in memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, TypeVar

import msgspec

from daydream_assets.annotation.values import FindingOutcome, PullLink, Rubric
from daydream_assets.archive import Archive, Observation
from daydream_assets.archive.findings import Place, place
from daydream_assets.corpus.scorecard.fates import Fate, fate_of
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.harvest.evidence import PullKey
from daydream_assets.harvest.remembered.repositories import Repositories
from daydream_assets.labeling.standing import standings
from daydream_assets.reviewers.severity import LEVELS
from daydream_assets.slugs import slug_key
from daydream_assets.times import parse_time
from daydreamd.common.batches import batched

T = TypeVar("T")
AT_ONCE = 500
UNSTATED = "unstated"


class Finding(NamedTuple):
    session_id: str
    reviewer: str
    fate: Fate
    severity: str
    url: str | None
    path: str | None
    line: int | None
    title: str
    body: str


class ClosedPull(NamedTuple):
    repository: str
    number: int
    closed_at: datetime
    findings: list[Finding]


class _Link(msgspec.Struct, gc=False):
    pull_request: PullLink | None = None


class _Session(NamedTuple):
    row: Observation
    rubric: Rubric
    persons_label: str | None


class ClosedPulls:
    def __init__(self, archive: Archive, as_of: datetime | None) -> None:
        self._archive, self._as_of, self.known = archive, as_of, Repositories.of(archive)
        self.sessions = defaultdict[PullKey, list[str]](list)
        for batch in batched(archive.session_ids(), AT_ONCE):
            for row, _ in self._closed(batch):
                if link := _decoded(row, _Link).pull_request:
                    self.sessions[self.known.current_name(slug_key(link.repository)), link.number] += [row.session_id]

    def read(self, keys: Iterable[PullKey]) -> Iterator[ClosedPull]:
        for batch in batched(keys, AT_ONCE):
            closed = self._closed([each for key in batch for each in self.sessions[key]])
            found = {row.session_id: _Session(row, _decoded(row, Rubric), label) for row, label in closed}
            for key in batch:
                if sessions := [found[each] for each in self.sessions[key] if each in found]:
                    yield ClosedPull(*key, min(map(_closed_at, sessions)), self._findings(sessions))

    def _closed(self, sessions: Collection[str]) -> Iterator[tuple[Observation, str | None]]:
        """The observation in force, with a person's label."""
        for standing in standings(self._archive.observations(sessions), self._as_of).values():
            if (row := standing.outcome) and row.pr_state in ("merged", "closed"):
                yield row, standing.person.label if standing.person else None

    def _findings(self, sessions: Sequence[_Session]) -> list[Finding]:
        """A thread that was mined before its own run was archived is in two sessions, and counts once."""
        shared = len({each.rubric.reviewer for each in sessions}) > 1
        by_comment: dict[object, Finding] = {}
        for session in sessions:
            posted = [each for each in session.rubric.findings if each.evidence != "not_posted"]
            archived = self._archived_texts(session) if shared and any(not each.body for each in posted) else {}
            by_comment |= {each.comment_url or id(each): _finding(session, each, archived) for each in posted}
        return list(by_comment.values())

    def _archived_texts(self, session: _Session) -> dict[Place, str]:
        """Daydream's own findings have their text in the run's folder. Without it they are matched by title."""
        runs = self._archive.listing([session.row.session_id]).runs.values()
        try:
            return {each.place: each.body for run in runs for each in self._archive.folder(run).findings()}
        except DamagedRun:
            return {}


def _finding(session: _Session, finding: FindingOutcome, archived: dict[Place, str]) -> Finding:
    return Finding(
        session_id=session.row.session_id,
        reviewer=session.rubric.reviewer,
        fate=fate_of(finding, session.persons_label, merged=session.row.pr_state == "merged"),
        severity=LEVELS.get((finding.severity or "").lower()) or UNSTATED,
        url=finding.comment_url or finding.url,
        path=finding.path,
        line=finding.line,
        title=finding.title,
        body=finding.body or archived.get(place(finding.path, finding.title), ""),
    )


def _closed_at(session: _Session) -> datetime:
    row, rubric, _ = session
    return parse_time(rubric.pr_merge.merged_at or row.valid_at or row.observed_at)


def _decoded(row: Observation, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(row.rubric_json or "", type=kind)
    except ValueError as error:
        raise DaydreamError(f"The rubric stored for {row.session_id} does not parse: {error}") from error
