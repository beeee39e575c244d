"""The demo's run through Dagster."""

import dagster as dg

from daydream_assets.archive import Archive
from daydream_assets.corpus.lineage import Lineage
from daydream_assets.definitions import defs
from daydream_assets.defs.deployment.instance import register_sessions
from daydream_assets.defs.internals import RANGE_END, RANGE_START
from daydream_assets.defs.reviews.assets.corpus import last_build
from daydream_assets.defs.reviews.assets.mining import mined
from daydream_assets.defs.reviews.assets.sessions import GROUP


def materialize_everything(instance: dg.DagsterInstance, archive: Archive) -> Lineage | None:
    """`sync` too, with nothing to do: the UI warns before each launch below an asset that has never run."""
    job, quiet = defs.resolve_implicit_global_asset_job_def(), {"console": {"config": {"log_level": "ERROR"}}}
    job.execute_in_process(instance=instance, asset_selection=[mined.key], run_config={"loggers": quiet})
    keys = [key for key in register_sessions(instance, archive) if not archive.is_mined(key)]
    result = job.execute_in_process(
        instance=instance,
        asset_selection=list(defs.resolve_asset_graph().asset_keys_for_group(GROUP) - {mined.key}),
        tags={RANGE_START: keys[0], RANGE_END: keys[-1]},
        run_config={"ops": {"sync": {"config": {"sessions": []}}}, "loggers": quiet},
    )
    made = last_build(instance, result.run_id)
    return made[1] if made else None
