"""The `vaults` key of the settings file. A fault in one vault stops that vault alone."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, PlainValidator, field_validator

from daydreamd.common.config_files import validated
from daydreamd.common.errors import DaydreamError
from daydreamd.core.options import Dream

NAME = r"^[A-Za-z0-9_-]+$"
_TIME = r"^([01]?\d|2[0-3]):[0-5]\d$"


class Vault(Dream):
    at: str = Field("03:00", pattern=_TIME)
    """The time of day at which the schedule starts a night."""
    timezone: ZoneInfo = ZoneInfo("UTC")

    @field_validator("at", mode="before")
    @classmethod
    def _time_of_day(cls, given: object) -> object:
        if not (isinstance(given, str) and re.fullmatch(_TIME, given)):
            raise ValueError(f'{given} is not a time of day. Write hours and minutes, such as "03:00" or "22:30"')
        return given

    @field_validator("timezone", mode="before")
    @classmethod
    def _time_zone(cls, given: object) -> object:
        if not isinstance(given, ZoneInfo) and str(given) not in available_timezones():
            raise ValueError(f"{given} is not a time zone. Write one such as UTC, Europe/Lisbon or Asia/Tokyo")
        return given


@dataclass(frozen=True)
class FaultyVault:
    why: str


def _each_on_its_own(given: Any) -> dict[str, Vault | FaultyVault]:
    if not isinstance(given, dict):
        return {"": FaultyVault("`vaults` must give each vault a name, as in `vaults: {work: {path: ~/notes}}`.")}
    return {str(name): _checked(str(name), options) for name, options in given.items()}


Vaults = Annotated[
    Mapping[str, Vault | FaultyVault],
    PlainValidator(_each_on_its_own, json_schema_input_type=dict[Annotated[str, Field(pattern=NAME)], Vault]),
]


def placed(vaults: Vaults, folder: Path) -> Vaults:
    """With paths taken from the settings file's folder, and no morning shared."""
    anchored = {name: each.under(folder) if isinstance(each, Vault) else each for name, each in vaults.items()}
    clashes = {name: out_clash(name, each.out, anchored) for name, each in anchored.items() if isinstance(each, Vault)}
    return anchored | {name: FaultyVault(why) for name, why in clashes.items() if why}


def out_clash(name: str, out: Path, vaults: Vaults) -> str | None:
    """Letter case does not tell two files apart on most Macs or on Windows."""
    for other, vault in vaults.items():
        if other != name and isinstance(vault, Vault) and _spelling(vault.out) == _spelling(out):
            return f"The vaults {name} and {other} have the same `out`, {out}, so one morning would replace the other."
    return None


def _checked(name: str, options: object) -> Vault | FaultyVault:
    if not re.fullmatch(NAME, name):
        return FaultyVault(f"{name!r} cannot be a vault's name. Use only the letters A to Z, digits, - and _.")
    if not isinstance(options, dict) or "path" not in options:
        return FaultyVault(f"The vault {name} needs the `path` of its notes, as in `{name}: {{path: ~/notes}}`.")
    try:
        return validated(Vault, {"out": f"mornings/{name}.md"} | options, f"the settings of the vault {name}")
    except DaydreamError as error:
        return FaultyVault(str(error))


def _spelling(file: Path) -> str:
    return os.path.realpath(file).casefold()
