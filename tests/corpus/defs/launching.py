import dagster as dg

from daydream_assets.definitions import defs
from daydream_assets.defs.internals import RANGE_END, RANGE_START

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
