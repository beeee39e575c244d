"""A site is one settings file on a team's shared instance: its own asset keys, session keys and Celery queue."""

from importlib.util import find_spec

import dagster as dg

from daydream_assets.defs.internals import with_keys
from daydream_assets.defs.settings import load_settings
from daydream_assets.errors import DaydreamError

TEAM_MODULES = ("dagster_celery", "dagster_postgres", "redis")


def at_site(key: dg.AssetKey) -> dg.AssetKey:
    site = load_settings().site
    return key.with_prefix(site) if site else key


def session_partitions_name() -> str:
    site = load_settings().site
    return f"session_{site}" if site else "session"


def placed(defs: dg.Definitions) -> dg.Definitions:
    """On this machine alone, unless the settings name a site."""
    if site := load_settings().site:
        return dg.Definitions.merge(with_keys(defs, at_site), dg.Definitions(executor=_celery_executor(site)))
    # A process for each step would cost more than most steps do.
    return dg.Definitions.merge(defs, dg.Definitions(executor=dg.in_process_executor))


def require_team_extra(needed_by: str) -> None:
    if not all(map(find_spec, TEAM_MODULES)):
        raise DaydreamError(
            f'{needed_by} needs the `team` extra. In a clone, run `uv sync --extra team` or `pip install ".[team]"`.'
        )


def _celery_executor(queue: str) -> dg.ExecutorDefinition:
    require_team_extra("`site` in the settings file")
    from dagster_celery import celery_executor

    # By name, since the addresses may hold a password. The workers read the same two variables.
    servers = {"broker": {"env": "CELERY_BROKER_URL"}, "backend": {"env": "CELERY_RESULT_BACKEND"}}
    return celery_executor.configured(servers | {"config_source": {"task_default_queue": queue}})
