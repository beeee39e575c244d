"""The jobs. A run that the schedule or the sensor starts builds only to the `out` in the settings file."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from daydream_assets.defs.deployment.sites import at_site
from daydream_assets.defs.reviews.assets.corpus import corpus, lineage
from daydream_assets.defs.reviews.assets.mining import mined
from daydream_assets.defs.reviews.assets.sessions import annotation, harvest, label, sync, training_record
from daydream_assets.defs.settings import load_settings

STAGES = [harvest, annotation, label, training_record]

refresh = dg.define_asset_job(
    "refresh",
    [mined, sync, corpus, lineage],
    description="Start here: Materialize all mines, brings up to date every run that can still change, and builds.",
)
sessions = dg.define_asset_job(
    "sessions", [*STAGES, corpus, lineage], description="Harvest and label the chosen sessions, then build."
)


def automatic_run(
    job: str | None, stages: Sequence[dg.AssetsDefinition], ops: dict[str, Any], tags: Mapping[str, str]
) -> dg.RunRequest:
    """Of `stages`, and then of a build if the settings ask for one."""
    assets = [*stages, *([corpus, lineage] if load_settings().builds_automatically else [])]
    return dg.RunRequest(
        job_name=job,
        tags=tags,
        run_config={"ops": ops},
        asset_selection=[at_site(each.key) for each in assets],
    )
