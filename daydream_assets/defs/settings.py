"""The one file that sensors and schedules read, and that gives the resources their defaults."""

import os
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import Field, ValidationError

from daydream_assets.corpus.options import BuildOptions
from daydream_assets.errors import DaydreamError
from daydream_assets.options import ArchiveOptions, CloneOptions, GitHubOptions, Options, problems

T = TypeVar("T", bound=Options)
FILE = "settings.yaml"
PATHS = ("archive_dir", "cache_dir", "github_recording", "repo_clone_root", "out")


class Settings(Options):
    """Paths are relative to this file."""

    archive: ArchiveOptions = ArchiveOptions()
    github: GitHubOptions = GitHubOptions()
    clones: CloneOptions = CloneOptions()
    build: BuildOptions | None = Field(None, description="The automatic build. There is none unless this names `out`.")

    @property
    def automatic_build(self) -> BuildOptions | None:
        return self.build if self.build and "out" in self.build.model_fields_set else None


def settings_path() -> Path | None:
    if named := os.environ.get("DAYDREAM_SETTINGS"):
        return Path(named).expanduser()
    home = os.environ.get("DAGSTER_HOME")
    return path if home and (path := Path(home, FILE).expanduser()).exists() else None


def load_settings(path: Path | None = None) -> Settings:
    if not (path := path or settings_path()):
        return Settings()
    try:
        return Settings.model_validate(_anchored(yaml.safe_load(path.read_bytes()) or {}, path.resolve().parent))
    except ValidationError as error:
        raise DaydreamError(f"{path} is not valid: {problems(error)}") from None
    except (OSError, yaml.YAMLError) as error:
        raise DaydreamError(f"{path} cannot be read: {error}") from None


def overridden(base: T, chosen: T) -> T:
    """`base`, with whatever `chosen` has other than its default."""
    fields = type(base).model_fields
    changes = {name: value for name, field in fields.items() if (value := getattr(chosen, name)) != field.default}
    return base.model_copy(update=changes)


def _anchored(value: Any, folder: Path) -> Any:
    if not isinstance(value, dict):
        return value
    return {
        key: str(folder / Path(item).expanduser())
        if key in PATHS and isinstance(item, str)
        else _anchored(item, folder)
        for key, item in value.items()
        if item is not None
    }
