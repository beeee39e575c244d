"""The demo's run through Dagster."""

import dagster as dg

from daydream_assets.archive import Archive
from daydream_assets.corpus.lineage import Lineage
from daydream_assets.definitions import defs
from daydream_assets.defs.corpus import last_build
from daydream_assets.defs.instance import register_sessions
from daydream_assets.defs.internals import RANGE_END, RANGE_START


def materialize_everything(instance: dg.DagsterInstance, archive: Archive, out: str) -> Lineage | None:
    keys = register_sessions(instance, archive)
    result = defs.resolve_job_def("sessions").execute_in_process(
        instance=instance,
        tags={RANGE_START: keys[0], RANGE_END: keys[-1]},
        run_config={
            "ops": {"corpus": {"config": {"out": out}}},
            "loggers": {"console": {"config": {"log_level": "ERROR"}}},
        },
    )
    made = last_build(instance, result.run_id)
    return made[1] if made else None
