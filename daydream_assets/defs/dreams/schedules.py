"""One nightly schedule for each vault. Missed nights are not made up."""

import dagster as dg

from daydream_assets.defs.dreams.resources import run_config
from daydream_assets.defs.settings import load_settings
from daydream_assets.defs.vaults import Vault


def nightly(name: str, vault: Vault, job_name: str) -> dg.ScheduleDefinition:
    hour, minute = map(int, vault.at.split(":"))

    @dg.schedule(
        f"{minute} {hour} * * *",
        name=f"nightly_{name}".replace("-", "_"),
        job_name=job_name,
        execution_timezone=vault.timezone.key,
    )
    def tonight(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if not (current := load_settings().vaults.get(name)):
            return dg.SkipReason(f"The settings file no longer has a vault named {name}.")
        key = dg.MultiPartitionKey({"date": f"{context.scheduled_execution_time:%Y-%m-%d}", "vault": name})
        return dg.RunRequest(run_key=key, partition_key=key, run_config=run_config(current))

    return tonight
