"""The night graph: notes, pairs, connections, morning."""

import dagster as dg

from daydream_assets.defs.dreams.assets import night_assets
from daydream_assets.defs.dreams.partitions import night_partitions
from daydream_assets.defs.dreams.resources import Adapter, Backend, Night
from daydream_assets.defs.dreams.schedules import nightly
from daydream_assets.defs.settings import load_settings
from daydream_assets.defs.vaults import Vaults


def night_definitions(vaults: Vaults) -> dg.Definitions:
    assets = night_assets(night_partitions(vaults))
    job = dg.define_asset_job("dream", assets, description="One vault's night, from its notes to its morning.")
    return dg.Definitions(
        assets=assets,
        jobs=[job],
        schedules=[nightly(name, vault, job.name) for name, vault in vaults.items()],
        resources={"adapter": Adapter(), "backend": Backend(), "night": Night()},
    )


defs = night_definitions(load_settings().vaults)
