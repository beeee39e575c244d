"""The archive's own Daydream runs on a pull request, whose threads belong to no mined session."""

from collections import defaultdict

import msgspec

from daydream_assets.archive import Archive, Run
from daydream_assets.errors import DamagedRun
from daydream_assets.harvest.claims import Review
from daydream_assets.harvest.evidence import DAYDREAM, PullRequest
from daydream_assets.harvest.remembered.repositories import Repositories
from daydream_assets.harvest.store import Store


class _Rubric(msgspec.Struct):
    reviewed_commit: str | None = None


class ArchivedRuns:
    """The archive is listed only if a pull request has one of Daydream's threads."""

    def __init__(self, archive: Archive, store: Store) -> None:
        self._archive, self._store = archive, store
        self._by_place: dict[object, list[Run]] | None = None

    def on(self, pull: PullRequest) -> list[Review]:
        """A run that names no pull request is known by its commit or its branch."""
        if not (commits := {thread.commit for thread in pull.threads if thread.reviewer == DAYDREAM}):
            return []
        if self._by_place is None:
            self._by_place = self._list()
        places = [(pull.repository, pull.number), (pull.repository, pull.branch), *commits]
        runs = {run.session_id: run for place in places for run in self._by_place.get(place, ())}
        return list(map(self._review, runs.values()))

    def _list(self) -> dict[object, list[Run]]:
        known, by_place = Repositories.of(self._archive), defaultdict[object, list[Run]](list)
        for run in self._archive.listing().runs.values():
            names = [known.current_name(name) for name in run.repository_names]
            places = [(names[0], run.pr_number)] if run.pull else [run.head, *((name, run.branch) for name in names)]
            for place in filter(None, places):
                by_place[place].append(run)
        return by_place

    def _review(self, run: Run) -> Review:
        summary = self._store.summaries.get(run.session_id)
        try:
            return Review.read(run, self._archive.folder(run), summary.reviewed if summary else self._reviewed(run))
        except DamagedRun:
            return Review(run, [])

    def _reviewed(self, run: Run) -> str | None:
        """The commit, as the last harvest stored it. That outlives the cache."""
        rubrics = [
            row.rubric_json for row in self._archive.observations([run.session_id]) if row.ours and row.rubric_json
        ]
        try:
            return msgspec.json.decode(rubrics[-1], type=_Rubric).reviewed_commit if rubrics else None
        except ValueError:
            return None
