"""The asset that finds other reviewers' sessions on GitHub."""

from functools import partial

import dagster as dg

from daydream_assets.annotation.mining import annotating_miner
from daydream_assets.annotation.stage import Annotated
from daydream_assets.annotation.sweep import judge_for
from daydream_assets.archive import Archive
from daydream_assets.corpus.scorecard.stage import scorecard_of_mined
from daydream_assets.defs.deployment.sites import session_partitions_name
from daydream_assets.defs.reviews import metadata
from daydream_assets.defs.reviews.assets.sessions import corpus_asset, report_judge, through_every_stage
from daydream_assets.defs.reviews.launch import prefilled, step_options
from daydream_assets.defs.reviews.resources import ArchiveResource, ClonesResource, GitHubResource, JudgeResource
from daydream_assets.defs.settings import load_settings
from daydream_assets.errors import by_cause
from daydream_assets.harvest.rounds import Harvested
from daydream_assets.harvest.stage import Harvester
from daydream_assets.mining.result import Mined

NOTHING_TO_MINE = "There is nothing to mine: name `repositories` here at launch, or under `mine` in the settings file."


class MineConfig(prefilled(load_settings().mine)):  # type: ignore[misc]
    pass


@corpus_asset()
def mined(
    context: dg.AssetExecutionContext,
    config: MineConfig,
    archive: ArchiveResource,
    github: GitHubResource,
    clones: ClonesResource,
    judge: JudgeResource,
) -> dg.MaterializeResult[None]:
    """Every reviewer's findings on closed pull requests, and the scorecard. Shift-click Materialize to name where."""
    wanted = step_options(context, load_settings().mine, config)
    if not wanted.repositories:
        return dg.MaterializeResult(metadata={"skipped": NOTHING_TO_MINE})
    opened, reader = archive.open(create=True), judge_for(judge.options())
    harvester = Harvester(opened, github.options(), clones.options())
    result = annotating_miner(harvester, reader, partial(_report_round, context, opened)).mine(wanted)
    report_judge(context, reader)
    _report_trouble(context, result)
    card = scorecard_of_mined(opened, wanted, result)
    return dg.MaterializeResult(metadata=metadata.of_mined(result) | (metadata.of_scorecard(card) if card else {}))


def _report_round(
    context: dg.AssetExecutionContext, archive: Archive, harvested: Harvested, annotated: Annotated
) -> None:
    """At once, since a retry does not come back to the rounds that were finished."""
    if sessions := sorted({*harvested.summaries, *harvested.errors}):
        context.instance.add_dynamic_partitions(session_partitions_name(), sessions)
        for event in through_every_stage(archive, harvested, annotated, sessions):
            context.log_event(event)


def _report_trouble(context: dg.AssetExecutionContext, result: Mined) -> None:
    failures = list(by_cause(result.errors))
    for line in (*failures, *result.notices()):
        context.log.warning(line)
    if result.stopped:
        raise dg.Failure(f"Mining stopped early, and the next run goes on from here: {result.stopped}.")
    if result.found_only_errors:
        raise dg.Failure("\n".join(failures))
