"""The corpus and its lineage."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from daydream_assets.corpus.build import build, write_schema_only
from daydream_assets.corpus.lineage import Lineage
from daydream_assets.corpus.output import Output, changed_files
from daydream_assets.defs.deployment.sites import at_site
from daydream_assets.defs.reviews import metadata
from daydream_assets.defs.reviews.assets.sessions import corpus_asset, sync, training_record
from daydream_assets.defs.reviews.launch import prefilled, step_options
from daydream_assets.defs.reviews.resources import ArchiveResource
from daydream_assets.defs.settings import load_settings
from daydream_assets.errors import by_cause


class BuildConfig(prefilled(load_settings().build)):  # type: ignore[misc]
    pass


@corpus_asset(deps=[training_record, sync])
def corpus(
    context: dg.AssetExecutionContext, config: BuildConfig, archive: ArchiveResource
) -> Iterator[dg.MaterializeResult[None] | dg.AssetMaterialization]:
    """The selected runs as JSONL, with schema.json. By default, those that a pull request shows were accepted.

    To choose others, or another file, shift-click Materialize.
    """
    options = step_options(context, load_settings().build, config)
    if options.emit_schema_only:
        yield dg.MaterializeResult(metadata={"schema": dg.MetadataValue.path(write_schema_only(options))})
        return
    opened = archive.open()
    built = build(opened, options, with_lineage=False)
    for line in by_cause(built.damaged):
        context.log.warning(line)
    written = {} if options.dry_run else {"path": dg.MetadataValue.path(built.path)}
    version = dg.DataVersion(built.lineage.files[0].sha256) if built.lineage else None
    yield dg.MaterializeResult(metadata=written | metadata.of_build(opened, built, "runs"), data_version=version)
    if built.lineage and not _will_run(context, lineage):
        yield dg.AssetMaterialization(at_site(lineage.key), metadata=_write_lineage(context))


@corpus_asset(deps=[corpus])
def lineage(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
    """Where the corpus came from, written from the metadata of its materialization. It follows every build."""
    return dg.MaterializeResult(metadata=_write_lineage(context))


def _will_run(context: dg.AssetExecutionContext, asset: dg.AssetsDefinition) -> bool:
    return asset.op.name in (context.run.step_keys_to_execute or [node.name for node in context.job_def.nodes])


def _write_lineage(context: dg.AssetExecutionContext) -> metadata.Metadata:
    made = last_build(context.instance, context.run.run_id)
    if not made:
        return {"skipped": "The last build wrote no records, or there has been none."}
    output, described = made
    with output.lock():
        if changed := changed_files(output.path.parent, described):
            raise dg.Failure(f"{', '.join(changed)} changed after the build; materialize corpus again.")
        output.write_lineage(described)
    # Not lineage.json, which the next build into the same folder takes over.
    return {"path": dg.MetadataValue.path(output.own_lineage), "trajectory_set_hash": described.trajectory_set_hash}


def corpus_metadata(instance: dg.DagsterInstance, run_id: str) -> dict[str, Any]:
    """Of that run's own build, else of the latest."""
    records = instance.fetch_materializations(at_site(corpus.key), limit=100).records
    record = next((each for each in records if each.run_id == run_id), records[0] if records else None)
    entries = record.asset_materialization.metadata if record and record.asset_materialization else {}
    return {name: entry.value for name, entry in entries.items()}


def last_build(instance: dg.DagsterInstance, run_id: str) -> tuple[Output, Lineage] | None:
    """None if it wrote no records."""
    made = corpus_metadata(instance, run_id)
    return (Output(made["path"]), Lineage.model_validate(made["lineage"])) if "lineage" in made else None
