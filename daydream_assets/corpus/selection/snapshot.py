"""The archive as one build sees it."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property
from zlib import crc32

import msgspec
from msgspec.structs import replace

from daydream_assets.archive import Archive, MinedReview, Observation, Run
from daydream_assets.corpus.options import Filters
from daydream_assets.corpus.selection.clearance import BarredRepositories, Clearance
from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.evidence import DAYDREAM, Repository
from daydream_assets.harvest.remembered.accounts import accounts_of
from daydream_assets.harvest.remembered.repositories import Repositories
from daydream_assets.labeling.standing import Standing, standings
from daydream_assets.privacy import Logins
from daydream_assets.slugs import slug_key
from daydream_assets.times import now, parse_time
from daydreamd.common.batches import batched


class _RubricFacts(msgspec.Struct, gc=False):
    repositories: list[Repository] = []
    clean: bool = False
    reviewed_commit: str | None = None


_rubric_facts = msgspec.json.Decoder(_RubricFacts).decode
RUNS_A_READ = 500


def reviewer_of(run: Run) -> str:
    return run.reviewer if isinstance(run, MinedReview) else DAYDREAM


class Snapshot:
    def __init__(self, archive: Archive, filters: Filters, sessions: Collection[str] | None = None) -> None:
        """Of Daydream's runs, or of the sessions of either kind that are named."""
        self.archive, self.filters, self.pinned = archive, filters, filters.pinned_time()
        self._taken_at = now()
        self._observed_repositories: dict[Repository, str] = {}
        self._rubrics: dict[tuple[str, str], tuple[bool, str | None]] = {}  # clean, and the reviewed commit
        self._checksums: dict[tuple[str, str], int] = {}  # of the columns that are left out
        self.runs, self.damaged, _ = archive.listing(sessions)
        observations = self._slimmed(archive.observations(self.runs))
        self.standings = standings(observations, self.pinned, any_labeler=filters.any_labeler)
        observed = [(parse_time(at), facts) for facts, at in self._observed_repositories.items()]
        # Licences and parents are the newest known, even in a pinned build.
        self.known = Repositories.of(archive, observed)
        self.barred = BarredRepositories(archive, self.known, filters.allow_copyleft)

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
        return self.barred.clearance(run.repository_names)

    def is_clean(self, run: Run) -> bool:
        """It was reviewed and merged, and nobody left a finding."""
        return self._rubric(run)[0]

    def reviewed_commit(self, run: Run) -> str | None:
        """A run that committed its own fix has that commit as its head."""
        return self._rubric(run)[1] or run.head

    def _rubric(self, run: Run) -> tuple[bool, str | None]:
        row = self.standings[run.session_id].outcome
        return self._rubrics.get((run.session_id, row.observed_at if row else ""), (False, None))

    def logins(self, run: Run, standing: Standing, others: Iterable[tuple[Run, Standing]] = ()) -> Logins:
        """`others` are further sessions on the same pull request."""
        sessions, names = [(run, standing), *others], run.repository_names
        people = [name for each, its in sessions for name in (*its.reviewers, *self._accounts.get(each.session_id, ()))]
        return Logins(people, [*names, *map(self.known.current_name, names)], (run.branch, run.base_branch))

    def inputs(self, session_id: str) -> object:
        """A small value that changes whenever `in_full` or `logins` would give something else for this run."""
        run, standing = self.runs[session_id], self.standings[session_id]
        checksum = standing.automatic and self._checksums[session_id, standing.automatic.observed_at]
        names = list(map(self.known.current_name, run.repository_names))
        return msgspec.json.encode(run), standing, checksum, names, self._accounts.get(session_id)

    @cached_property
    def _accounts(self) -> dict[str, list[str]]:
        return accounts_of(self.archive)

    def linked_pull(self, run: Run) -> tuple[str, int] | None:
        """Under the archive's own name for its repository, if the observation in force knew of it."""
        row = self.standings[run.session_id].automatic
        return run.pull if row and (row.pr_state or row.has_posterior) else None

    def selectable_names(self, run: Run) -> set[str]:
        pull = self.linked_pull(run)
        names = {slug_key(name) for name in (run.repo_slug, pull and pull[0]) if name}
        return names | set(map(self.known.current_name, names))

    def refuse_unknown_repositories(self) -> None:
        """A mistyped name would pass for an empty selection, and replace good files with it."""
        known = set().union(*map(self.selectable_names, self.runs.values())) if self.filters.repo else set()
        self._refuse_unknown("--repo", self.filters.repo, known)

    def refuse_unknown_reviewers(self) -> None:
        self._refuse_unknown("--reviewer", self.filters.reviewers(), set(map(reviewer_of, self.runs.values())))

    def _refuse_unknown(self, option: str, names: Iterable[str], known: Collection[str]) -> None:
        for name in (name for name in names if name not in known):
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, n=1))
            raise DaydreamError(f"{option} {name} matches no run in {self.archive.root}, so nothing was written.{hint}")

    def in_full(self, sessions: Iterable[str]) -> Iterator[tuple[Run, Standing]]:
        """With the JSON columns that `standings` leaves out, so that they are never all in memory."""
        for batch in batched(sessions, RUNS_A_READ):
            times = {key: row.observed_at for key in batch if (row := self.standings[key].automatic)}
            rows = self.archive.observations_at(times)
            for key in batch:
                yield self.runs[key], replace(self.standings[key], automatic=rows.get(key))

    def _slimmed(self, observations: Iterable[Observation]) -> Iterator[Observation]:
        """Notes what each row knew of its repositories on the way."""
        newest = self._observed_repositories
        for row in observations:
            if row.ours and row.rubric_json:
                try:
                    seen = _rubric_facts(row.rubric_json)
                except ValueError as error:
                    raise DaydreamError(f"The rubric stored for {row.session_id} does not parse: {error}") from error
                for facts in seen.repositories:
                    newest[facts] = max(row.observed_at, newest.get(facts, ""))
                self._rubrics[row.session_id, row.observed_at] = seen.clean, seen.reviewed_commit
            left_out = f"{row.rubric_json}{row.reward_json}{row.reviewer_logins}"
            self._checksums[row.session_id, row.observed_at] = crc32(left_out.encode())
            row.rubric_json = row.reward_json = row.reviewer_logins = None
            yield row
