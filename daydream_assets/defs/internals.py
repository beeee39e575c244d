"""Everything that leans on names outside Dagster's public API.

pyproject.toml bounds Dagster's version for the sake of this file, and tests/daydream_assets/defs guards it.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import dagster as dg
import sqlalchemy
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster_shared.record import replace

# One "planned" event for each asset of a ranged run, not one for each key.
SUBSET_EVENTS = "DAGSTER_EMIT_PARTITION_SUBSET_IN_PLANNED_EVENTS"
RANGE_START, RANGE_END = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"
_keys_in_range: dict[dg.PartitionKeyRange, Sequence[str]] = {}


class SessionPartitions(dg.DynamicPartitionsDefinition):
    def get_partition_keys_in_range(self, partition_key_range: dg.PartitionKeyRange) -> Sequence[str]:
        if partition_key_range in _keys_in_range:
            return _keys_in_range[partition_key_range]
        return super().get_partition_keys_in_range(partition_key_range)


@contextmanager
def range_held(context: dg.AssetExecutionContext) -> Iterator[None]:
    """Dagster loads every registered key again for each one that is given metadata, which is quadratic."""
    _keys_in_range[context.partition_key_range] = context.partition_keys
    try:
        yield
    finally:
        _keys_in_range.clear()


def with_keys(defs: Any, rename: Callable[[dg.AssetKey], dg.AssetKey]) -> dg.Definitions:
    """Unlike `key_prefix`, this leaves the steps' names, and so all run config, as they are."""
    keys = {key: rename(key) for asset in defs.assets for key in asset.keys}
    jobs = {
        job.name: replace(job, selection=dg.AssetSelection.assets(*map(rename, job.selection.resolve(defs.assets))))
        for job in defs.jobs
    }
    renamed: dg.Definitions = replace(
        defs,
        assets=[asset.with_attributes(asset_key_replacements=keys) for asset in defs.assets],
        asset_checks=[check.with_attributes(asset_key_replacements=keys) for check in defs.asset_checks],
        jobs=list(jobs.values()),
        sensors=[sensor.with_updated_jobs([jobs[job.name] for job in sensor.jobs]) for sensor in defs.sensors],
    )
    return renamed


class PooledSqliteEventLog(ConsolidatedSqliteEventLogStorage):
    """The stock log builds an engine and a connection for each event, which is most of a ranged run's time."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        os.environ.setdefault(SUBSET_EVENTS, "1")  # here it reaches every process that opens the instance
        super().__init__(*args, **kwargs)

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(self._conn_string, connect_args={"timeout": 60}, max_overflow=-1)
        # A power cut may lose the last events, but no label: those are in the archive.
        sqlalchemy.event.listen(engine, "connect", lambda db, _: db.execute("PRAGMA synchronous = NORMAL"))
        return engine

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def store_event(self, event: dg.EventLogEntry) -> None:
        super().store_event(event)
        os.utime(self.get_db_path())  # type: ignore[no-untyped-call]  # the UI's live log watches this file

    def dispose(self) -> None:
        super().dispose()  # type: ignore[no-untyped-call]
        self._engine.dispose()
