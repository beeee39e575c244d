"""The jobs, the sensor and the schedule. Both start stopped, and build only to the `out` in the settings file."""

from typing import Any

import dagster as dg
from pydantic import BaseModel

from daydream_assets.defs.corpus import corpus, lineage
from daydream_assets.defs.instance import register_sessions
from daydream_assets.defs.internals import RANGE_END, RANGE_START
from daydream_assets.defs.resources import ArchiveResource
from daydream_assets.defs.sessions import annotation, harvest, label, sync, training_record
from daydream_assets.defs.settings import load_settings

SESSIONS_A_TICK = 2_000
STAGES = [harvest, annotation, label, training_record]

refresh = dg.define_asset_job(
    "refresh", [sync, corpus, lineage], description="Bring every run that can still change up to date, then build."
)
sessions = dg.define_asset_job(
    "sessions", [*STAGES, corpus, lineage], description="Harvest and label the chosen sessions, then build."
)


class Cursor(BaseModel):
    last_session: str | None = None
    last_label: int = 0


@dg.sensor(jobs=[sessions, refresh], minimum_interval_seconds=30)
def new_runs_and_labels(context: dg.SensorEvaluationContext, archive: ArchiveResource) -> dg.SensorResult:
    """Harvests newly archived runs, and builds again when a person labels one."""
    opened, cursor = archive.open(), Cursor.model_validate_json(context.cursor or "{}")
    keys, requests = register_sessions(context.instance, opened, SESSIONS_A_TICK), []
    start = keys.index(cursor.last_session) + 1 if cursor.last_session in keys else 0
    if new := keys[start : start + SESSIONS_A_TICK]:
        requests.append(_request(sessions.name, STAGES, {}, tags={RANGE_START: new[0], RANGE_END: new[-1]}))
        cursor.last_session = new[-1]
    if labelled := opened.people_labelled_since(cursor.last_label):
        requests.append(_request(refresh.name, [sync], {"sync": {"config": {"sessions": sorted(labelled)}}}))
        cursor.last_label = max(labelled.values())
    skip_reason = None if requests else "There is no new run or label."
    return dg.SensorResult(run_requests=requests, skip_reason=skip_reason, cursor=cursor.model_dump_json())


@dg.schedule(job=refresh, cron_schedule="0 */6 * * *")
def refresh_every_six_hours() -> dg.RunRequest:
    """Looks again at runs that are open, not visible, newly closed or without a pull request."""
    return _request(None, [sync], {})


def _request(
    job: str | None, stages: list[dg.AssetsDefinition], ops: dict[str, Any], tags: dict[str, str] | None = None
) -> dg.RunRequest:
    build = load_settings().automatic_build
    return dg.RunRequest(
        job_name=job,
        tags=tags,
        run_config={"ops": ops | ({"corpus": {"config": build.model_dump(exclude_none=True)}} if build else {})},
        asset_selection=None if build else [stage.key for stage in stages],
    )
