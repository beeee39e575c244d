"""The jobs and the schedule. An automatic run builds only to the `out` in the settings file."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from daydream_assets.defs.deployment.sites import at_site
from daydream_assets.defs.reviews.corpus import corpus, lineage
from daydream_assets.defs.reviews.sessions import annotation, harvest, label, sync, training_record
from daydream_assets.defs.settings import load_settings

STAGES = [harvest, annotation, label, training_record]

refresh = dg.define_asset_job(
    "refresh",
    [sync, corpus, lineage],
    description="Start here: Materialize all brings every run that can still change up to date, and builds.",
)
sessions = dg.define_asset_job(
    "sessions", [*STAGES, corpus, lineage], description="Harvest and label the chosen sessions, then build."
)


@dg.schedule(job_name=refresh.name, cron_schedule="0 */6 * * *")
def refresh_every_six_hours() -> dg.RunRequest:
    """Looks again at runs that are open, not visible, newly closed or without a pull request."""
    return automatic_run(None, [sync], {}, {})


def automatic_run(
    job: str | None, stages: Sequence[dg.AssetsDefinition], ops: dict[str, Any], tags: Mapping[str, str]
) -> dg.RunRequest:
    """Of the whole job if the settings ask for a build, else of `stages` alone."""
    return dg.RunRequest(
        job_name=job,
        tags=tags,
        run_config={"ops": ops},
        asset_selection=None if load_settings().builds_automatically else [at_site(stage.key) for stage in stages],
    )
