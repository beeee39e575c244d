"""daydreamd's two graphs: a night, and an experiment."""

import logging
import re

import dagster as dg

from daydream_assets.defs.dreams.assets import night_assets
from daydream_assets.defs.dreams.experiments import ASSETS
from daydream_assets.defs.dreams.partitions import night_partitions
from daydream_assets.defs.dreams.resources import Adapter, Backend, Experiment, Night
from daydream_assets.defs.dreams.schedules import nightly_schedules
from daydream_assets.defs.settings import load_settings
from daydream_assets.defs.vaults import NAME, FaultyVault, Vaults


def dream_definitions(vaults: Vaults) -> dg.Definitions:
    named = {name: vault for name, vault in vaults.items() if re.fullmatch(NAME, name)}
    faults = [f"Cannot run: {vault.why}" for vault in vaults.values() if isinstance(vault, FaultyVault)]
    for fault in faults:
        logging.getLogger(__name__).warning(fault)
    assets = night_assets(night_partitions(named))
    description = (
        "One vault's night, from its notes to its morning. To choose a source or a provider in the Launchpad, add "
        "`resources: {adapter: {config: {kind: markdown, path: ~/notes}}, backend: {config: {kind: fake}}}`."
    )
    job = dg.define_asset_job("dream", assets, description="\n\n".join([*faults, description]))
    return dg.Definitions(
        assets=[*assets, *ASSETS],
        jobs=[
            job,
            dg.define_asset_job("experiment", ASSETS, description="One experiment, from its corpus to its tables."),
        ],
        schedules=nightly_schedules(named, job.name),
        resources={"adapter": Adapter(), "backend": Backend(), "night": Night(), "experiment": Experiment()},
    )


defs = dream_definitions(load_settings().vaults)
