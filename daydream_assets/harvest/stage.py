"""The harvest stage."""

from collections.abc import Collection
from dataclasses import dataclass

from daydream_assets.archive import Archive
from daydream_assets.cache import CacheTable, again_if_cache_cleared
from daydream_assets.harvest.github.lookups import SavedAnswer
from daydream_assets.harvest.rounds import Harvested, Rounds
from daydream_assets.harvest.sources import open_sources
from daydream_assets.harvest.store import open_store
from daydream_assets.options import CloneOptions, GitHubOptions
from daydreamd.common.progress import Progress, unreported


@dataclass(frozen=True)
class Harvester:
    archive: Archive
    github: GitHubOptions
    clones: CloneOptions
    refresh: bool = False
    dry_run: bool = False
    progress: Progress = unreported

    @again_if_cache_cleared
    def harvest(self, sessions: Collection[str] | None) -> Harvested:
        """Call `end_sweep` once the result is used: until then, a new sweep goes on from this one."""
        listing = self.archive.listing(sessions)
        with open_store(self.archive) as store:
            # A refresh goes on only from a stopped refresh.
            saved = [CacheTable(store.db, name, SavedAnswer) for name in ("answers", "refresh_answers")]
            with open_sources(self.archive, self.github, self.clones, saved[self.refresh], self.dry_run) as sources:
                sweep = Rounds(self.archive, store, sources, saved, refresh=self.refresh, dry_run=self.dry_run)
                sweep.gather(sweep.plan(listing), self.progress)
            return sweep.finish(listing)

    def end_sweep(self, result: Harvested) -> None:
        if not result.stopped and not self.dry_run:
            with open_store(self.archive) as store:
                store.swept.discard([*result.summaries, *result.errors])
