"""Options in the Launchpad. Whatever is left unset comes from the vault's settings, or the experiment's config."""

from enum import Enum
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import dagster as dg
from pydantic import BaseModel, Field, create_model

from daydream_assets.defs.choices import one_of
from daydream_assets.defs.settings import load_settings
from daydream_assets.defs.vaults import FaultyVault, out_clash
from daydreamd.common.config_files import validated
from daydreamd.common.errors import DaydreamError
from daydreamd.core.options import BackendOptions, Dream, NightOptions, SourceOptions, UserPath
from daydreamd.experiments.flags import PlaceFlags

# Each resource's fields, and the option that each one sets.
FIELDS = {
    "adapter": {name: name for name in ["path", *SourceOptions.model_fields]},
    "backend": {"kind" if name == "backend" else name: name for name in BackendOptions.model_fields},
    "night": {name: name for name in NightOptions.model_fields},
    "experiment": {name: name for name in ["config", *PlaceFlags.model_fields]},
}
_PATHS = ("path", "out", "keep_in", "config", "corpus", "run_root")
_EXAMPLE = "resources: {adapter: {config: {path: ~/notes}}}"


def _overrides(resource: str, options: type[BaseModel] = Dream) -> Any:
    fields: dict[str, Any] = {}
    for field, option in FIELDS[resource].items():
        if not (declared := options.model_fields.get(option)):
            continue
        kind: Any = str if declared.annotation in (Path, UserPath | None) else declared.annotation
        if get_origin(kind) is Literal:
            kind = one_of(option, *get_args(kind))
        fields[field] = (kind | None, Field(None, description=declared.description))
    return create_model(f"{resource.title()}Overrides", __base__=dg.ConfigurableResource, **fields)


class Adapter(_overrides("adapter")):  # type: ignore[misc]
    """Where the notes come from, chosen by `kind`."""


class Backend(_overrides("backend")):  # type: ignore[misc]
    """Which model is asked, chosen by `kind`. Keys come from the environment, never from config."""


class Night(_overrides("night")):  # type: ignore[misc]
    """How many pairs, how they are ranked, and where the morning goes."""


class Experiment(_overrides("experiment", PlaceFlags)):  # type: ignore[misc]
    """Which experiment to run. Whatever is left unset comes from its config."""

    # No default, so that materializing everything never starts a paid run.
    config: str | None = Field(None, description="The experiment's config.yaml.")


def given(**resources: BaseModel) -> dict[str, Any]:
    """The options that these resources set."""
    return {
        option: _as_stored(option, value)
        for name, resource in resources.items()
        for field, option in FIELDS[name].items()
        if (value := getattr(resource, field)) is not None
    }


def _as_stored(option: str, value: Any) -> Any:
    """Paths are made absolute, since a later launch may start elsewhere."""
    if option in _PATHS:
        return str(Path(value).expanduser().absolute())
    return value.value if isinstance(value, Enum) else value


def dream_options(name: str, changes: dict[str, Any]) -> Dream:
    vaults = load_settings().vaults
    if isinstance(vault := vaults.get(name), FaultyVault):
        raise DaydreamError(vault.why)
    if not vault and "path" not in changes:
        raise DaydreamError(
            f"Say where your notes are: shift-click Materialize and add `{_EXAMPLE}`, or list a vault in settings.yaml."
        )
    options = vault.overridden(changes) if vault else validated(Dream, changes, "the launch's config")
    if clash := out_clash(name, options.out, vaults):
        raise DaydreamError(clash)
    return options
