"""The archive as one build sees it."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec

from daydream_assets.annotation.repositories import Repositories
from daydream_assets.annotation.values import PullLink
from daydream_assets.archive import Archive, Observation, Run
from daydream_assets.corpus.bars import Bars, Clearance
from daydream_assets.corpus.options import Filters
from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.evidence import Repository
from daydream_assets.labeling.standing import standings
from daydream_assets.slugs import slug_key
from daydream_assets.times import now, parse_time


class _Whereabouts(msgspec.Struct, gc=False):
    pull_request: PullLink | None = None
    repositories: list[Repository] = []


_whereabouts = msgspec.json.Decoder(_Whereabouts).decode


class Snapshot:
    def __init__(self, archive: Archive, filters: Filters) -> None:
        self.archive, self.filters, self.pinned = archive, filters, filters.pinned_time()
        self._taken_at = now()
        self._sightings: dict[Repository, str] = {}
        self._pulls: dict[tuple[str, str], PullLink] = {}
        observations = self._noting_repositories(archive.observations())
        self.standings = standings(observations, self.pinned, any_labeler=filters.any_labeler)
        self.runs, self.damaged, _ = archive.listing()
        # Licences and parents are the newest known, even in a pinned build.
        known = Repositories((parse_time(at), facts) for facts, at in self._sightings.items())
        self.bars = Bars(archive, known, filters.allow_copyleft)

    @property
    def as_of(self) -> datetime:
        """A pin that gives this same build. Another machine's clock may have run ahead of ours."""
        if self.pinned:
            return self.pinned
        rows = [row for each in self.standings.values() for row in (each.person, each.automatic) if row]
        latest = max((time for row in rows for time in (row.observed_at, row.valid_at) if time), default=None)
        return max(
            [self._taken_at, *(run.archived_at for run in self.runs.values()), *map(parse_time, filter(None, [latest]))]
        )

    def clearance(self, run: Run) -> Clearance:
        return self.bars.clearance(run.repository_names)

    def pull(self, run: Run) -> PullLink | None:
        """As the observation in force knew it: the index's own link can be made after the pinned time."""
        row = self.standings[run.session_id].automatic
        return self._pulls.get((row.session_id, row.observed_at)) if row else None

    def selectable_names(self, run: Run) -> set[str]:
        pull = self.pull(run)
        return {slug_key(name) for name in (run.repo_slug, pull and pull.repository) if name}

    def _noting_repositories(self, observations: Iterable[Observation]) -> Iterator[Observation]:
        for row in observations:
            if row.ours and row.rubric_json:
                try:
                    where = _whereabouts(row.rubric_json)
                except ValueError as error:
                    raise DaydreamError(f"The rubric stored for {row.session_id} does not parse: {error}") from error
                self._sightings.update(dict.fromkeys(where.repositories, row.observed_at))
                if where.pull_request:
                    self._pulls[row.session_id, row.observed_at] = where.pull_request
            yield row
