"""What is made from the archive for trainers and for people."""

import dagster as dg

from daydream_assets.corpus.export import stage as export_stage
from daydream_assets.corpus.report import stage as report_stage
from daydream_assets.defs.reviews import metadata
from daydream_assets.defs.reviews.assets.mining import mined
from daydream_assets.defs.reviews.assets.sessions import corpus_asset, sync, training_record
from daydream_assets.defs.reviews.launch import prefilled, step_options
from daydream_assets.defs.reviews.resources import ArchiveResource
from daydream_assets.defs.settings import load_settings


class ExportConfig(prefilled(load_settings().export)):  # type: ignore[misc]
    pass


class ReportConfig(prefilled(load_settings().report)):  # type: ignore[misc]
    pass


@corpus_asset(deps=[training_record, sync, mined])
def export(
    context: dg.AssetExecutionContext, config: ExportConfig, archive: ArchiveResource
) -> dg.MaterializeResult[None]:
    """Datasets that trainers load as they are, each split into train, validation and test."""
    opened = archive.open()
    built = export_stage.export(opened, step_options(context, load_settings().export, config))
    return dg.MaterializeResult(
        metadata={"path": dg.MetadataValue.path(built.path), **metadata.of_build(opened, built, "sessions")}
    )


@corpus_asset(deps=[training_record, sync, mined])
def report(
    context: dg.AssetExecutionContext, config: ReportConfig, archive: ArchiveResource
) -> dg.MaterializeResult[None]:
    """One HTML page: the scorecard, outcomes, why runs were dropped, and whether the reward is of use."""
    made = report_stage.report(archive.open(), step_options(context, load_settings().report, config))
    auc = {"reward_auc": round(made.auc.value, 2)} if made.auc else {}
    shown: metadata.Metadata = {"path": dg.MetadataValue.path(made.path), "runs": made.runs, **auc}
    return dg.MaterializeResult(metadata=shown | metadata.of_scorecard(made.scorecard))
