"""Harvest and annotation in one call, as the command line and the `sync` asset run them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from daydream_assets.annotation.stage import Annotated, annotate
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.harvest.rounds import Harvested
from daydream_assets.harvest.stage import Harvester
from daydream_assets.options import JudgeOptions

if TYPE_CHECKING:
    from daydream_assets.annotation.judge import Judge


def judge_for(options: JudgeOptions) -> "Judge | None":
    if not options.judge:
        return None
    from daydream_assets.annotation.judge import Judge

    return Judge(options.judge, options)


@dataclass
class Sweep:
    harvester: Harvester
    sessions: Collection[str]
    judge: "Judge | None" = None
    harvested: Harvested = field(default_factory=Harvested)
    annotated: Annotated = field(default_factory=Annotated)

    @again_if_cache_cleared
    def run(self) -> "Sweep":
        harvester = self.harvester
        self.harvested = harvester.harvest(self.sessions)
        self.annotated = annotate(
            harvester.archive,
            self.harvested.summaries,
            self.judge,
            dry_run=harvester.dry_run,
            progress=harvester.progress,
        )
        harvester.end_sweep(self.harvested)
        return self

    @property
    def errors(self) -> dict[str, str]:
        return self.harvested.errors | self.annotated.errors

    def counts(self) -> dict[str, int]:
        done = self.harvested.summaries.keys() & self.annotated.annotations.keys()
        changed, dry_run = len(done.intersection(self.annotated.changed)), self.harvester.dry_run
        return {
            "considered": len(self.sessions),
            "annotated": 0 if dry_run else changed,
            "would_annotate": changed if dry_run else 0,
            "skipped": len(done) - changed,
            "errors": len(self.errors),
            "aborted": int(self.harvested.stopped is not None),
            "not_visible": self.harvested.not_visible.total(),
            "not_reached": len(self.sessions) - len(done) - len(self.errors),
            "others_updated": len(self.annotated.changed) - changed,
        } | ({"threads_to_judge": self.annotated.threads_to_judge, "judged": self.judge.judged} if self.judge else {})
