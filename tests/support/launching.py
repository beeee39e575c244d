"""Launches the review assets, and reads what they report."""

import dagster as dg
from ruamel.yaml import YAML

from daydream_assets.definitions import defs
from daydream_assets.defs.internals import RANGE_END, RANGE_START
from daydream_assets.defs.reviews.sensor import new_runs_and_labels
from tests.support.team import read_jsonl

STAGES = ["harvest", "annotation", "label", "training_record"]


def materialize(instance, assets, keys=None, *, check=True, resources=None, **config):
    return defs.resolve_implicit_global_asset_job_def().execute_in_process(
        instance=instance,
        asset_selection=[dg.AssetKey(name) for name in assets],
        tags={RANGE_START: keys[0], RANGE_END: keys[-1]} if keys else None,
        run_config={"ops": {op: {"config": values} for op, values in config.items()}, "resources": resources or {}},
        raise_on_error=check,
    )


def shown(instance, asset, key=None):
    wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), asset_partitions=[key] if key else None)
    (record,) = instance.fetch_materializations(wanted, limit=1).records
    return {name: entry.value for name, entry in record.asset_materialization.metadata.items()}


def checks(result):
    return {each.check_name: each.passed for each in result.get_asset_check_evaluations()}


def shell(team, select, *options):
    command = ("asset", "materialize", "-m", "daydream_assets.definitions", "--select", select, *options)
    result = team.finish(*command, module="dagster")
    assert result.status == 0, result.err


def execute(instance, request, job=None):
    return defs.resolve_job_def(job or request.job_name).execute_in_process(
        request.run_config,
        instance=instance,
        tags=request.tags,
        asset_selection=request.asset_selection,
        raise_on_error=False,
    )


class Sensor:
    """Keeps the cursor from tick to tick, as the daemon does."""

    def __init__(self, instance, out):
        self.instance, self.out, self.cursor = instance, out, None

    def requests(self):
        context = dg.build_sensor_context(
            instance=self.instance, cursor=self.cursor, definitions=defs, resources=defs.resources
        )
        data = new_runs_and_labels.evaluate_tick(context)
        self.cursor, self.skipped = data.cursor, data.skip_message
        return data.run_requests

    def tick(self):
        """Whether each run that it asked for succeeded."""
        return [execute(self.instance, request).success for request in self.requests()]

    def built(self):
        return {record["session_id"] for record in read_jsonl(self.out)}


def set_section(home, **sections):
    YAML().dump(YAML().load(home / "settings.yaml") | sections, home / "settings.yaml")
