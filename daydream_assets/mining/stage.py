"""The mining stage: list closed pull requests, keep their sessions in the archive, and gather their evidence."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property, partial

from msgspec import Struct
from msgspec.structs import replace

from daydream_assets.cache import CacheTable, again_if_cache_cleared, digest
from daydream_assets.errors import DamagedRun
from daydream_assets.harvest.archived_runs import ArchivedRuns
from daydream_assets.harvest.evidence import EVIDENCE_VERSION, CouldNotLook, PullKey, PullPage, PullRequest, RateLimited
from daydream_assets.harvest.gathering import RUNS_A_ROUND, Gathering, Harvested
from daydream_assets.harvest.git.diffs import DiffRequest, reviewed_diffs
from daydream_assets.harvest.git.history import History
from daydream_assets.harvest.github.lookups import SavedAnswer
from daydream_assets.harvest.sources import Sources, open_sources
from daydream_assets.harvest.stage import Harvester
from daydream_assets.harvest.store import Store, open_store
from daydream_assets.mining.listing import Listed, PullLists
from daydream_assets.mining.options import MiningOptions
from daydream_assets.mining.result import Mined
from daydream_assets.mining.sessions import IsFinding, Session, sessions_of
from daydreamd.common.batches import batched

# Annotates a round's sessions, and returns why some could not be.
Annotate = Callable[[Harvested], Mapping[str, str]]


class _Done(Struct, array_like=True, gc=False):
    updated_at: datetime
    version: str
    sessions: list[str]


class Miner:
    """One call's work. A round of pull requests is finished before the next is read, which bounds memory."""

    def __init__(self, harvester: Harvester, is_finding: IsFinding, annotate: Annotate, labeler_version: str) -> None:
        self._harvester, self._archive = harvester, harvester.archive
        self._is_finding, self._annotate, self._labeler_version = is_finding, annotate, labeler_version
        self.result = Mined()

    @again_if_cache_cleared
    def mine(self, options: MiningOptions) -> Mined:
        harvester = self._harvester
        with open_store(self._archive) as store:
            # A refresh does not use what a stopped call saved.
            answers = CacheTable(store.db, "mining_answers", SavedAnswer)
            if harvester.refresh:
                answers.clear()
            with open_sources(harvester.archive, harvester.github, harvester.clones, answers, harvester.dry_run) as at:
                self._store, self._sources, self._answers = store, at, answers
                self._done = CacheTable(store.db, f"mined_{store.suffix}", _Done)
                try:
                    self._mine(options, store, at)
                except RateLimited as limit:
                    self.result.stopped = str(limit)
        return self.result

    def _mine(self, options: MiningOptions, store: Store, sources: Sources) -> None:
        result, lists = self.result, PullLists(sources, CacheTable(store.db, "pull_lists", PullPage))
        result.errors = lists.errors
        self._harvester.progress("Listing pull requests", 0, 1)
        result.repositories = lists.repositories(options.repositories)
        chosen = lists.choose(result.repositories, options)
        self._harvester.progress("Listing pull requests", 1, 1)
        pending = self._pending(chosen.pulls, chosen.reopened)
        result.pull_requests, result.pending, result.more = len(chosen.pulls), len(pending), chosen.more
        for done in range(0, 0 if self._harvester.dry_run else len(pending), RUNS_A_ROUND):
            self._harvester.progress("Mining pull requests", done, len(pending))
            self._round(pending[done : done + RUNS_A_ROUND])
            self._answers.clear()
        self._answers.clear()
        self._harvester.progress("Mining pull requests", len(pending), len(pending))

    def _pending(self, closed: Sequence[Listed], reopened: Sequence[Listed]) -> list[PullKey]:
        in_archive, pending = self._archive.mined_ids(), []
        for batch in batched([*closed, *reopened], RUNS_A_ROUND):
            marks = self._done.some(self._mark(each.key) for each in batch)
            for pull in batch:
                done = marks.get(self._mark(pull.key))
                current = done and done.version == self._version and done.updated_at >= pull.updated_at
                finished = done and current and in_archive.issuperset(done.sessions) and not self._harvester.refresh
                pending += [pull.key] if not finished and (pull.closed_at or done) else []
        return pending

    def _round(self, keys: Sequence[PullKey]) -> None:
        gathering = Gathering(self._archive, self._store, self._sources, [])
        answers = gathering.read_pulls(keys)
        failures = {key: each or CouldNotLook("GitHub no longer shows it") for key, each in answers.items()}
        pulls = {key: each for key, each in answers.items() if isinstance(each, PullRequest)}
        sessions = {
            key: list(sessions_of(pull, self._archived.on(pull), self._is_finding)) for key, pull in pulls.items()
        }
        failed = {key: each for key, each in failures.items() if isinstance(each, CouldNotLook)} | self._keep(sessions)
        ids = {key: self._session_ids(key, found) for key, found in sessions.items() if key not in failed}
        listing = self._archive.listing({each for found in ids.values() for each in found})
        harvested = gathering.gather_mined(listing, pulls)
        errors = (
            harvested.errors
            | dict.fromkeys(harvested.unreached, harvested.stopped or "")
            | {**self._annotate(harvested)}
        )
        self._record(pulls, ids, errors, failed)
        limit = next((each for each in failed.values() if isinstance(each, RateLimited)), None)
        if limit or harvested.stopped:
            raise limit or RateLimited(harvested.stopped)

    def _session_ids(self, key: PullKey, sessions: Iterable[Session]) -> list[str]:
        """With those of an earlier reading, whose comments may since have been deleted."""
        earlier = self._done.get(self._mark(key))
        ids = {each.review.session_id for each in sessions}.union(earlier.sessions if earlier else ())
        return sorted(filter(self._archive.is_mined, ids))

    def _record(
        self,
        pulls: Mapping[PullKey, PullRequest],
        ids: Mapping[PullKey, list[str]],
        errors: Mapping[str, str],
        failed: Mapping[PullKey, CouldNotLook],
    ) -> None:
        causes = {key: str(each) for key, each in failed.items() if not isinstance(each, RateLimited)}
        causes |= {key: errors[each] for key, found in ids.items() for each in found if each in errors}
        done = {key: found for key, found in ids.items() if key not in causes}
        self._done.put(
            {
                self._mark(key): _Done(pulls[key].updated_at or pulls[key].created_at, self._version, found)
                for key, found in done.items()
            }
        )
        self.result.errors |= {f"{slug}#{number}": cause for (slug, number), cause in causes.items()}
        self.result.read += len(done)
        self.result.sessions += sum(map(len, done.values()))

    def _keep(self, sessions: Mapping[PullKey, list[Session]]) -> dict[PullKey, CouldNotLook]:
        """Write the folders of those that are new. Returns the pull requests whose repository cannot be fetched."""
        by_repository, failed = defaultdict[str, list[tuple[PullKey, Session]]](list), dict[PullKey, CouldNotLook]()
        for key, found in sessions.items():
            by_repository[key[0]] += [(key, each) for each in found if not self._is_kept(each.review.session_id)]
        for slug, new in by_repository.items():
            try:
                if new:
                    self._sources.remotes.on_history(slug, partial(self._write, [each for _, each in new]))
            except CouldNotLook as failure:
                failed |= {key: failure for key, _ in new}
        return failed

    def _is_kept(self, session_id: str) -> bool:
        """A commit's diff never changes, so a folder that can be read and has one is left as it is."""
        try:
            return self._archive.is_mined(session_id) and self._archive.mined(session_id).diff_extent != "none"
        except DamagedRun:
            return False

    def _write(self, sessions: Collection[Session], history: History) -> None:
        by_id = {each.review.session_id: each for each in sessions}
        requests = {
            key: DiffRequest(each.pull, each.review.head_sha or "", {thread.path for thread in each.threads})
            for key, each in by_id.items()
        }
        for key, diff in reviewed_diffs(history, requests):
            if by_id[key].threads or diff.extent == "whole":
                review = replace(by_id[key].review, base_sha=diff.base, diff_extent=diff.extent)
                self._archive.add_mined(review, diff.patch, diff.files)
                self.result.diffs[diff.extent] += 1

    @cached_property
    def _archived(self) -> ArchivedRuns:
        return ArchivedRuns(self._archive)

    @cached_property
    def _version(self) -> str:
        return digest(EVIDENCE_VERSION, self._labeler_version, sorted(self._sources.bots))

    def _mark(self, key: PullKey) -> str:
        return f"{self._sources.server} {key[0]}#{key[1]}"
