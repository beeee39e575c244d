"""The `vaults` key of the settings file."""

from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field

from daydreamd.core.options import Dream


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
