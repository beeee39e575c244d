"""The `vaults` key of the settings file."""

import os
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, Field

from daydreamd.core.options import Dream, read_yaml, validated


class Vault(Dream):
    at: str = Field("03:00", pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")
    """The time of day at which the schedule starts a night."""
    timezone: ZoneInfo = ZoneInfo("UTC")


def _own_mornings(vaults: dict[str, Vault]) -> dict[str, Vault]:
    placed = {
        name: vault
        if "out" in vault.model_fields_set
        else vault.model_copy(update={"out": Path(f"mornings/{name}.md")})
        for name, vault in vaults.items()
    }
    if len({vault.out for vault in placed.values()}) < len(placed):
        raise ValueError("two vaults have the same `out`, so one morning would replace the other")
    return placed


Vaults = Annotated[dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Vault], AfterValidator(_own_mornings)]


class _Settings(BaseModel):
    vaults: Vaults = {}


def load_vaults() -> Vaults:
    """Relative paths start from the settings file's folder."""
    named = os.environ.get("DAYDREAM_SETTINGS")
    file = Path(named or Path(os.environ.get("DAGSTER_HOME", ""), "settings.yaml")).absolute()
    vaults = validated(_Settings, read_yaml(file), file).vaults if named or file.exists() else {}
    return {name: vault.under(file.parent) for name, vault in vaults.items()}
