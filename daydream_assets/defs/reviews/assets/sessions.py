"""The assets that are partitioned by session, and `sync`, which runs them for any scattered set."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import partial

import dagster as dg
from pydantic import Field

from daydream_assets.annotation.judge import Judge
from daydream_assets.annotation.stage import Annotated, annotate
from daydream_assets.annotation.sweep import Sweep, judge_for
from daydream_assets.archive import Archive
from daydream_assets.defs.deployment.instance import register_sessions
from daydream_assets.defs.deployment.sites import at_site, session_partitions_name
from daydream_assets.defs.internals import SessionPartitions, range_held
from daydream_assets.defs.reviews import metadata
from daydream_assets.defs.reviews.resources import ArchiveResource, ClonesResource, GitHubResource, JudgeResource
from daydream_assets.errors import by_cause
from daydream_assets.harvest.rounds import Harvested
from daydream_assets.harvest.stage import Harvester
from daydream_assets.labeling import PersonsOutcome
from daydream_assets.labeling.person import record_label
from daydream_assets.options import SweepOptions

GROUP = "review_corpus"
LAST_LABEL = "daydream/last_label"  # a tag: how far `sync` has reported people's labels
SESSION = SessionPartitions(name=session_partitions_name())
# Dagster takes a range only if every asset in the run has this policy, unpartitioned ones too.
corpus_asset = partial(dg.asset, group_name=GROUP, backfill_policy=dg.BackfillPolicy.single_run())
session_asset = partial(corpus_asset, partitions_def=SESSION)


class HarvestConfig(dg.Config, SweepOptions):
    pass


class SyncConfig(HarvestConfig):
    sessions: list[str] | None = Field(None, description="Only these session ids. Default: all that can still change.")


# A word in place of None, since the Launchpad pre-fills only options that have a value.
Outcome = StrEnum("Outcome", ["unchanged", *map(str, PersonsOutcome)])  # type: ignore[misc]


class LabelConfig(dg.Config):
    outcome: Outcome = Field(Outcome["unchanged"], description="Your own label, for one session. It wins over others.")


@corpus_asset(deps=["mined"])
def sync(
    context: dg.AssetExecutionContext,
    config: SyncConfig,
    archive: ArchiveResource,
    github: GitHubResource,
    clones: ClonesResource,
    judge: JudgeResource,
) -> Iterator[dg.AssetMaterialization | dg.MaterializeResult[None]]:
    """Registers new runs, then harvests, annotates and labels all that can still change."""
    opened = archive.open()
    keys = set(register_sessions(context.instance, opened))
    harvester = Harvester(opened, github.options(), clones.options(), config.refresh)
    sweep = Sweep(
        harvester, opened.session_ids() if config.sessions is None else config.sessions, judge_for(judge.options())
    ).run()
    report_judge(context, sweep.judge)
    last_label = _last_label_reported(context.instance)
    labelled = opened.people_labelled_since(last_label)
    yield from _touched_sessions(opened, sweep, {*labelled, *(config.sessions or ())}, keys)
    _report_trouble(context, sweep.harvested)
    tags = {LAST_LABEL: str(max(labelled.values(), default=last_label))}
    yield dg.MaterializeResult(metadata=metadata.of_counts(sweep.counts(), "sessions"), tags=tags)


@session_asset(deps=[sync])
def harvest(
    context: dg.AssetExecutionContext,
    config: HarvestConfig,
    archive: ArchiveResource,
    github: GitHubResource,
    clones: ClonesResource,
) -> None:
    """What became of the review: its pull request, threads and later commits, from GitHub and git."""
    harvester = Harvester(archive.open(), github.options(), clones.options(), config.refresh)
    harvested = harvester.harvest(context.partition_keys)
    _report_trouble(context, harvested)
    harvester.end_sweep(harvested)
    _describe(context, metadata.of_harvest(harvested))


@session_asset(deps=[harvest])
def annotation(context: dg.AssetExecutionContext, archive: ArchiveResource, judge: JudgeResource) -> None:
    """The automatic outcome and the reward, appended to the archive when they change."""
    reader = judge_for(judge.options())
    opened = archive.open()
    annotated = annotate(opened, context.partition_keys, reader)
    report_judge(context, reader)
    outcomes = metadata.of_annotation(annotated, annotated.errors, annotated.annotations)
    _describe(context, outcomes)
    # Others change with these, as when a new run takes over an older one's threads.
    registered = context.instance.get_dynamic_partitions(session_partitions_name())
    others = sorted(set(annotated.changed).intersection(registered).difference(context.partition_keys))
    for event in _materializations({"annotation": outcomes, "label": metadata.of_label(opened, others)}, others):
        context.log_event(event)


@session_asset(deps=[annotation])
def label(context: dg.AssetExecutionContext, config: LabelConfig, archive: ArchiveResource) -> None:
    """The outcome that stands. To overrule it, shift-click Materialize, pick the session and set `outcome`."""
    opened, keys = archive.open(), context.partition_keys
    if config.outcome != "unchanged":
        if len(keys) != 1:
            raise dg.Failure(
                f"A person's outcome is for one session, but {len(keys)} are selected.", allow_retries=False
            )
        record_label(opened, opened.find(keys[0]), PersonsOutcome(config.outcome))
    _describe(context, metadata.of_label(opened, keys))


@session_asset(deps=[label])
def training_record(context: dg.AssetExecutionContext, archive: ArchiveResource) -> None:
    """The costly part of the session's record (context, review and spans), kept ready for builds."""
    _describe(context, metadata.of_training_record(archive.open(), context.partition_keys))


def _touched_sessions(
    archive: Archive, sweep: Sweep, also: set[str], registered: set[str]
) -> Iterator[dg.AssetMaterialization]:
    """An event costs more than the work on a session, so the untouched ones get none."""
    touched = {*sweep.harvested.asked, *sweep.annotated.changed, *sweep.errors, *also}
    sessions = sorted(touched.intersection(registered).difference(sweep.harvested.unreached))
    return through_every_stage(archive, sweep.harvested, sweep.annotated, sessions)


def through_every_stage(
    archive: Archive, harvested: Harvested, annotated: Annotated, sessions: Sequence[str]
) -> Iterator[dg.AssetMaterialization]:
    stages = {
        "harvest": metadata.of_harvest(harvested),
        "annotation": metadata.of_annotation(annotated, harvested.errors | annotated.errors, sessions),
        "label": metadata.of_label(archive, sessions),
        "training_record": metadata.of_training_record(archive, sessions),
    }
    return _materializations(stages, sessions)


def _materializations(
    stages: Mapping[str, metadata.BySession], sessions: Sequence[str]
) -> Iterator[dg.AssetMaterialization]:
    for stage, by_session in stages.items():
        asset = at_site(dg.AssetKey(stage))
        for key in (key for key in sessions if key in by_session):
            yield dg.AssetMaterialization(asset, partition=key, metadata=by_session[key])


def _last_label_reported(instance: dg.DagsterInstance) -> int:
    event = instance.get_latest_materialization_event(at_site(sync.key))
    made = event.asset_materialization if event else None
    return int((made.tags or {}).get(LAST_LABEL, 0)) if made else 0


def _describe(context: dg.AssetExecutionContext, by_session: metadata.BySession) -> None:
    with range_held(context):
        for key in context.partition_keys:
            context.add_asset_metadata(by_session[key], partition_key=key)


def _report_trouble(context: dg.AssetExecutionContext, harvested: Harvested) -> None:
    for line in (*by_cause(harvested.errors), *harvested.notices()):
        context.log.warning(line)
    if harvested.stopped:
        raise dg.Failure(f"{len(harvested.unreached)} sessions were not reached: {harvested.stopped}.")


def report_judge(context: dg.AssetExecutionContext, judge: Judge | None) -> None:
    for remark in judge.remarks() if judge else ():
        context.log.info(remark)
