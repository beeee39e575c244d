"""What one launch hands to the next, when the stages of a night or an experiment are materialized apart.

A stage finds the run's folder in an earlier one's metadata. The assets return nothing, so no IO manager
adds a `path` of its own.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import dagster as dg

from daydream_assets.defs.deployment.sites import at_site
from daydreamd.common.errors import DaydreamError

T = TypeVar("T")
Metadata = dict[str, Any]
CHOSEN = "launch_options"


def last_metadata(context: dg.AssetExecutionContext, asset: str, partition: str | None = None) -> Metadata:
    """Of this run's own materialization, else of the latest."""
    wanted = dg.AssetRecordsFilter(at_site(dg.AssetKey(asset)), asset_partitions=[partition] if partition else None)
    records = context.instance.fetch_materializations(wanted, limit=20).records
    last = max(records, key=lambda record: record.run_id == context.run.run_id, default=None)
    made = last.asset_materialization if last else None
    return {name: entry.value for name, entry in made.metadata.items()} if made else {}


def in_plain_words(work: Callable[[], T]) -> T:
    """Dagster shows an error with all its causes, each with a traceback. A fault of the user's needs one sentence."""
    try:
        return work()
    except (DaydreamError, OSError) as error:
        message = str(error)
    raise dg.Failure(message, allow_retries=False)
