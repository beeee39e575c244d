"""The mining stage: list closed pull requests, keep their sessions in the archive, and gather their evidence."""

import gc
from collections.abc import Callable, Iterable, Mapping, Sequence

from daydream_assets.cache import CacheTable, again_if_cache_cleared, short_hash
from daydream_assets.harvest.archived_runs import ArchivedRuns
from daydream_assets.harvest.evidence import EVIDENCE_VERSION, CouldNotLook, PullKey, PullPage, PullRequest, RateLimited
from daydream_assets.harvest.github.lookups import SavedAnswer
from daydream_assets.harvest.rounds import RUNS_A_ROUND, Harvested, Rounds
from daydream_assets.harvest.sources import Sources, open_sources
from daydream_assets.harvest.stage import Harvester
from daydream_assets.harvest.store import Store, open_store
from daydream_assets.mining.folders import keep_sessions
from daydream_assets.mining.listing import PullLists
from daydream_assets.mining.options import MiningOptions
from daydream_assets.mining.progress import MinedPulls
from daydream_assets.mining.result import Mined
from daydream_assets.mining.sessions import IsFinding, Session, sessions_of

# Annotates a round's sessions, and returns why some could not be.
Annotate = Callable[[Harvested], Mapping[str, str]]


class Miner:
    """A round of pull requests is finished before the next is read, which bounds memory."""

    def __init__(self, harvester: Harvester, is_finding: IsFinding, annotate: Annotate, labeler_version: str) -> None:
        self._harvester, self._archive, self._progress = harvester, harvester.archive, harvester.progress
        self._is_finding, self._annotate, self._labeler_version = is_finding, annotate, labeler_version
        self.result = Mined()

    @again_if_cache_cleared
    def mine(self, options: MiningOptions) -> Mined:
        harvester = self._harvester
        with open_store(self._archive) as store:
            answers = CacheTable(store.db, "mining_answers", SavedAnswer)  # what a stopped call had already been told
            self._archived_runs = ArchivedRuns(self._archive, store)
            with open_sources(self._archive, harvester.github, harvester.clones, answers, harvester.dry_run) as sources:
                try:
                    self._mine(options, store, sources, answers)
                except RateLimited as limit:
                    self.result.stopped = str(limit)
        return self.result

    def _mine(self, options: MiningOptions, store: Store, sources: Sources, answers: CacheTable[SavedAnswer]) -> None:
        mined = MinedPulls(
            store, sources.server, short_hash(EVIDENCE_VERSION, self._labeler_version, sorted(sources.bots))
        )
        if self._harvester.refresh and not self._harvester.dry_run and mined.begin_refresh():
            answers.clear()
        pending = self._pending(options, PullLists(sources, CacheTable(store.db, "pull_lists", PullPage)), mined)
        for done in range(0, 0 if self._harvester.dry_run else len(pending), RUNS_A_ROUND):
            self._progress("Mining pull requests", done, len(pending))
            self._round(pending[done : done + RUNS_A_ROUND], Rounds(self._archive, store, sources, []), sources, mined)
            answers.clear()
            gc.collect()  # dulwich's caches of closed packs are cycles, and commands seldom collect those
        answers.clear()
        if not self._harvester.dry_run:
            mined.end_refresh()
        self._progress("Mining pull requests", len(pending), len(pending))

    def _pending(self, options: MiningOptions, lists: PullLists, mined: MinedPulls) -> list[PullKey]:
        result, refresh = self.result, self._harvester.refresh and self._harvester.dry_run
        self._progress("Listing pull requests", 0, 1)
        result.errors, result.repositories = lists.errors, lists.repositories(options.repositories)
        chosen = lists.choose(result.repositories, options)
        pending = list(mined.pending([*chosen.pulls, *chosen.reopened], self._archive.mined_ids(), refresh=refresh))
        result.pull_requests, result.pending, result.more = len(chosen.pulls), len(pending), chosen.more
        self._progress("Listing pull requests", 1, 1)
        return pending

    def _round(self, keys: Sequence[PullKey], rounds: Rounds, sources: Sources, mined: MinedPulls) -> None:
        answers = rounds.read_pulls(keys)
        pulls = {key: each for key, each in answers.items() if isinstance(each, PullRequest)}
        sessions = {key: self._sessions_of(pull) for key, pull in pulls.items()}
        diffs, failed = keep_sessions(self._archive, sources.remotes, (s for each in sessions.values() for s in each))
        failed |= {key: each for key, each in answers.items() if isinstance(each, CouldNotLook)}
        failed |= {key: CouldNotLook("GitHub no longer shows it") for key, each in answers.items() if each is None}
        ids = {key: self._kept_ids(each, mined.sessions(key)) for key, each in sessions.items() if key not in failed}
        failed |= self._label(ids, pulls, rounds)
        done = {key: each for key, each in ids.items() if key not in failed}
        mined.record(done, pulls)
        self.result.add_round(done.values(), diffs, failed)
        if limit := next((each for each in failed.values() if isinstance(each, RateLimited)), None):
            raise limit

    def _sessions_of(self, pull: PullRequest) -> list[Session]:
        return list(sessions_of(pull, self._archived_runs.on(pull), self._is_finding))

    def _kept_ids(self, sessions: Iterable[Session], earlier: Iterable[str]) -> list[str]:
        """With those of an earlier reading, whose comments may since have been deleted."""
        return sorted(filter(self._archive.is_mined, {each.review.session_id for each in sessions}.union(earlier)))

    def _label(
        self, ids: Mapping[PullKey, list[str]], pulls: Mapping[PullKey, PullRequest], rounds: Rounds
    ) -> dict[PullKey, CouldNotLook]:
        """Harvest and annotate the sessions. Returns the pull requests that have one that failed."""
        harvested = rounds.gather_mined(self._archive.listing({s for each in ids.values() for s in each}), pulls)
        errors = {key: CouldNotLook(cause) for key, cause in {**harvested.errors, **self._annotate(harvested)}.items()}
        errors |= dict.fromkeys(harvested.unreached, RateLimited(harvested.stopped))
        return {key: errors[session] for key, each in ids.items() for session in each if session in errors}
