"""Mining and annotation in one call, as the command line and the `mined` asset run them."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from daydream_assets.annotation.outcomes.findings import is_finding
from daydream_assets.annotation.stage import Annotated, annotate
from daydream_assets.annotation.values import LABELER_VERSION
from daydream_assets.cache import short_hash
from daydream_assets.harvest.rounds import Harvested
from daydream_assets.harvest.stage import Harvester
from daydream_assets.mining.stage import Miner

if TYPE_CHECKING:
    from daydream_assets.annotation.judge import Judge

AfterRound = Callable[[Harvested, Annotated], None]


def annotating_miner(harvester: Harvester, judge: "Judge | None", after_round: AfterRound | None = None) -> Miner:
    """A round's annotations are handed to `after_round` and then let go, so that memory does not grow."""

    def annotate_round(harvested: Harvested) -> Mapping[str, str]:
        failures = len(judge.failures) if judge else 0
        annotated = annotate(harvester.archive, harvested.summaries, judge) if harvested.summaries else Annotated()
        if after_round:
            after_round(harvested, annotated)
        if judge and len(judge.failures) > failures:  # or the round would count as done, and never be judged
            return annotated.errors | dict.fromkeys(_unjudged(annotated), f"not judged: {judge.failures[-1]}")
        return annotated.errors

    return Miner(harvester, is_finding, annotate_round, short_hash(LABELER_VERSION, judge and judge.backend))


def _unjudged(annotated: Annotated) -> list[str]:
    return [key for key, each in annotated.annotations.items() if any(f.awaits_judge for f in each.rubric.findings)]
