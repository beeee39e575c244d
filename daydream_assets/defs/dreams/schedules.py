"""One nightly schedule for each vault. Missed nights are not made up."""

from pathlib import Path

import dagster as dg

from daydream_assets.defs.dreams.partitions import night_key
from daydream_assets.defs.settings import load_settings
from daydream_assets.defs.vaults import FaultyVault, Vault, Vaults
from daydreamd.common.storage import digest


def nightly_schedules(vaults: Vaults, job_name: str) -> list[dg.ScheduleDefinition]:
    schedules: dict[str, dg.ScheduleDefinition] = {}
    for name, vault in vaults.items():
        title = f"nightly_{name}".replace("-", "_")
        if title in schedules:  # a-b and a_b: Dagster allows no hyphen
            title += f"_{digest(name)[:6]}"
        schedules[title] = _nightly(title, name, vault, job_name)
    return list(schedules.values())


def _nightly(title: str, name: str, vault: Vault | FaultyVault, job_name: str) -> dg.ScheduleDefinition:
    """A faulty vault keeps its schedule, so that its nights fail in sight and do not just stop."""
    timing = vault if isinstance(vault, Vault) else Vault(path=Path())  # the default time
    hour, minute = map(int, timing.at.split(":"))

    @dg.schedule(
        f"{minute} {hour} * * *",
        name=title,
        job_name=job_name,
        execution_timezone=timing.timezone.key,
        description=vault.why if isinstance(vault, FaultyVault) else f"A night for the vault {name}.",
    )
    def tonight(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if name not in load_settings().vaults:
            return dg.SkipReason(f"The settings file no longer has a vault named {name}.")
        key = night_key(context.scheduled_execution_time, name)
        return dg.RunRequest(run_key=key, partition_key=key)  # no config, so that a re-execution sees mended settings

    return tonight
