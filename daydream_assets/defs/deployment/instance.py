"""A lasting Dagster instance for one archive."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import dagster as dg
from platformdirs import user_data_path
from ruamel.yaml import YAML

from daydream_assets.archive import Archive
from daydream_assets.archive.rows import SESSION_ID
from daydream_assets.cache import short_hash
from daydream_assets.defs import settings
from daydream_assets.defs.deployment.sites import require_team_extra, session_partitions_name
from daydream_assets.defs.internals import PooledSqliteEventLog
from daydream_assets.errors import DaydreamError
from daydream_assets.options import Options, absolute
from daydreamd.common.batches import batched
from daydreamd.common.config_files import read_yaml
from daydreamd.common.files import replacing

KEYS_A_STATEMENT = 10_000  # each is a variable, and SQLite allows 32,766 by default
INSTANCE = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},  # the newsletter form that would cover the first page
    "concurrency": {"runs": {"max_concurrent_runs": 1}},
    # A run that a power cut left "started" would hold the queue for good.
    "run_monitoring": {"enabled": True, "max_runtime_seconds": 6 * 3600},
    "event_log_storage": {
        "module": PooledSqliteEventLog.__module__,
        "class": PooledSqliteEventLog.__name__,
        "config": {"base_dir": {"env": "DAGSTER_HOME"}},
    },
}


def usual_home(archive_root: Path) -> Path:
    return user_data_path("daydream-assets") / "instances" / f"{archive_root.name}-{short_hash(str(archive_root))[:8]}"


def enter_home(home: Path, chosen: Mapping[str, Options], defaults: Mapping[str, Any]) -> dg.DagsterInstance:
    """Make the home if need be, put `chosen` into its settings, and point this process and its children at it.

    A new settings file starts from `defaults`.
    """
    home.mkdir(parents=True, exist_ok=True)
    if not (home / "dagster.yaml").exists():
        _write_yaml(home / "dagster.yaml", INSTANCE)
    if "postgres" in (read_yaml(home / "dagster.yaml").get("storage") or {}):
        require_team_extra("PostgreSQL storage")
    _update_settings(home / settings.FILE, {section: _given(each) for section, each in chosen.items()}, defaults)
    os.environ.update(DAGSTER_HOME=str(home), DAGSTER_DISABLE_TELEMETRY="1")
    return dg.DagsterInstance.from_config(str(home))


def _given(options: Options) -> dict[str, Any]:
    given = options.model_dump(exclude_unset=True)
    return {name: str(absolute(value)) if name in settings.PATHS else value for name, value in given.items()}


def _update_settings(path: Path, chosen: Mapping[str, Mapping[str, Any]], defaults: Mapping[str, Any]) -> None:
    if path.exists():
        held, wanted = settings.load_settings(path).archive.archive_dir, chosen["archive"].get("archive_dir")
        if held and wanted and Path(held).exists() and Path(held).resolve() != Path(wanted):
            raise DaydreamError(f"The instance in {path.parent} belongs to the archive {held}; name another --home.")
    document = (YAML().load(path) if path.exists() else None) or dict(defaults)
    for section, given in chosen.items():
        if given:
            document[section] = document.get(section) or {}
            document[section].update(given)
    _write_yaml(path, document)


def _write_yaml(path: Path, document: object) -> None:
    with replacing(path) as file:
        YAML().dump(document, file)  # it keeps a person's comments


def register_sessions(instance: dg.DagsterInstance, archive: Archive, most: int | None = None) -> list[str]:
    """Returns every key, in the order of registration."""
    name = session_partitions_name()
    known = set(instance.get_dynamic_partitions(name))
    new = [key for key in archive.session_ids() if key not in known and SESSION_ID.fullmatch(key)]
    for keys in batched(new[:most], KEYS_A_STATEMENT):
        instance.add_dynamic_partitions(name, list(keys))
    return list(instance.get_dynamic_partitions(name))
