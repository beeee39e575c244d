"""Checks on the written corpus, and on the sessions that ended in an error."""

from collections.abc import Mapping

import dagster as dg

from daydream_assets.corpus import audit
from daydream_assets.defs.reviews.assets.corpus import corpus, corpus_metadata, last_build
from daydream_assets.defs.reviews.resources import ArchiveResource
from daydream_assets.errors import by_cause
from daydream_assets.harvest.store import session_errors


@dg.asset_check(asset=corpus, blocking=True)
def records_match_schema(context: dg.AssetCheckExecutionContext) -> dg.AssetCheckResult:
    """Every record is valid under the schema.json beside it."""
    made = last_build(context.instance, context.run.run_id)
    return _result(audit.schema_faults(made[0].path, made[0].schema) if made else None)


@dg.asset_check(asset=corpus, blocking=True)
def no_excluded_repository(context: dg.AssetCheckExecutionContext, archive: ArchiveResource) -> dg.AssetCheckResult:
    """No record is from an excluded repository, or from a copyleft one that was not allowed."""
    made = last_build(context.instance, context.run.run_id)
    return _result(audit.exclusion_faults(made[0].path, archive.open(), made[1].filters()) if made else None)


@dg.asset_check(asset=corpus, blocking=True)
def no_outcome_after_as_of(context: dg.AssetCheckExecutionContext, archive: ArchiveResource) -> dg.AssetCheckResult:
    """No record shows an outcome that was observed, or became valid, after the build's time."""
    made = last_build(context.instance, context.run.run_id)
    return _result(audit.time_faults(made[0].path, archive.open(), made[1]) if made else None)


@dg.asset_check(asset=corpus)
def sessions_without_errors(context: dg.AssetCheckExecutionContext, archive: ArchiveResource) -> dg.AssetCheckResult:
    """Warns of sessions that could not be harvested, annotated or read, and so may be missing from the corpus."""
    made = corpus_metadata(context.instance, context.run.run_id)
    if not made or "schema" in made:
        return _result(None)
    return _result(session_errors(archive.open()) | made.get("damaged", {}), dg.AssetCheckSeverity.WARN)


def _result(
    faults: Mapping[str, str] | None, severity: dg.AssetCheckSeverity = dg.AssetCheckSeverity.ERROR
) -> dg.AssetCheckResult:
    if faults is None:
        return dg.AssetCheckResult(passed=True, description="The last build wrote no records to check.")
    description = "\n".join(by_cause(faults)) or None
    return dg.AssetCheckResult(
        passed=not faults, severity=severity, description=description, metadata={"faults": len(faults)}
    )
