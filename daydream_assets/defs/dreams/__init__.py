"""daydreamd's two graphs: a night, and an experiment."""

import dagster as dg

from daydream_assets.defs.dreams.assets import night_assets
from daydream_assets.defs.dreams.experiments import ASSETS
from daydream_assets.defs.dreams.partitions import night_partitions
from daydream_assets.defs.dreams.resources import Adapter, Backend, Experiment, Night
from daydream_assets.defs.dreams.schedules import nightly
from daydream_assets.defs.settings import load_settings
from daydream_assets.defs.vaults import Vaults


def dream_definitions(vaults: Vaults) -> dg.Definitions:
    assets = night_assets(night_partitions(vaults))
    description = (
        "One vault's night, from its notes to its morning. To choose a source or a provider in the Launchpad, add "
        "`resources: {adapter: {config: {kind: markdown, path: ~/notes}}, backend: {config: {kind: fake}}}`."
    )
    job = dg.define_asset_job("dream", assets, description=description)
    return dg.Definitions(
        assets=[*assets, *ASSETS],
        jobs=[
            job,
            dg.define_asset_job("experiment", ASSETS, description="One experiment, from its corpus to its tables."),
        ],
        schedules=[nightly(name, vault, job.name) for name, vault in vaults.items()],
        resources={"adapter": Adapter(), "backend": Backend(), "night": Night(), "experiment": Experiment()},
    )


defs = dream_definitions(load_settings().vaults)
