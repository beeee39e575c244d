"""What is made from the archive for trainers and for people."""

import dagster as dg

from daydream_assets.corpus.export import stage as export_stage
from daydream_assets.corpus.options import ExportOptions, ReportOptions
from daydream_assets.corpus.report import stage as report_stage
from daydream_assets.defs.reviews import metadata
from daydream_assets.defs.reviews.resources import ArchiveResource
from daydream_assets.defs.reviews.sessions import corpus_asset, sync, training_record


class ExportConfig(dg.Config, ExportOptions):
    pass


class ReportConfig(dg.Config, ReportOptions):
    pass


@corpus_asset(deps=[training_record, sync])
def export(config: ExportConfig, archive: ArchiveResource) -> dg.MaterializeResult[None]:
    """Datasets that trainers load as they are: findings, sft, agent, kto, dpo and prompt, in splits."""
    built = export_stage.export(archive.open(), config)
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(built.path), **metadata.of_build(built)})


@corpus_asset(deps=[training_record, sync])
def report(config: ReportConfig, archive: ArchiveResource) -> dg.MaterializeResult[None]:
    """One HTML page: why runs were dropped, their outcomes, and whether the reward predicts acceptance."""
    made = report_stage.report(archive.open(), config)
    auc = {"reward_auc": made.auc.value} if made.auc else {}
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(made.path), "runs": made.runs, **auc})
