"""The one file that sensors and schedules read, and that gives the resources their defaults."""

import os
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from daydream_assets.corpus.options import BuildOptions
from daydream_assets.defs.vaults import Vaults
from daydream_assets.options import ArchiveOptions, CloneOptions, GitHubOptions, JudgeOptions, Options
from daydreamd.common.config_files import read_yaml, validated

T = TypeVar("T", bound=Options)
FILE, VARIABLE = "settings.yaml", "DAYDREAM_SETTINGS"
PATHS = ("archive_dir", "cache_dir", "github_recording", "repo_clone_root", "out")


class Settings(Options):
    """Paths are relative to this file."""

    archive: ArchiveOptions = ArchiveOptions()
    github: GitHubOptions = GitHubOptions()
    clones: CloneOptions = CloneOptions()
    judge: JudgeOptions = JudgeOptions()
    build: BuildOptions | None = Field(None, description="The automatic build. There is none unless this names `out`.")
    vaults: Vaults = Field({}, description="The folders of notes that are dreamed over each night, by name.")
    site: str | None = Field(
        None,
        pattern=r"^[a-z][a-z0-9_]*$",
        description="This file's name on a team's shared instance. Its steps then go to the Celery queue of that name.",
    )

    @property
    def automatic_build(self) -> BuildOptions | None:
        return self.build if self.build and "out" in self.build.model_fields_set else None


def settings_path() -> Path | None:
    if named := os.environ.get(VARIABLE):
        return Path(named).expanduser()
    home = os.environ.get("DAGSTER_HOME")
    return path if home and (path := Path(home, FILE).expanduser()).exists() else None


def load_settings(path: Path | None = None) -> Settings:
    if not (path := path or settings_path()):
        return Settings()
    folder = path.resolve().parent
    settings = validated(Settings, _anchored(read_yaml(path), folder), path)
    return settings.model_copy(update={"vaults": {name: each.under(folder) for name, each in settings.vaults.items()}})


def overridden(base: T, chosen: T) -> T:
    """`base`, with whatever `chosen` has other than its default."""
    fields = type(base).model_fields
    changes = {name: value for name, field in fields.items() if (value := getattr(chosen, name)) != field.default}
    return base.model_copy(update=changes)


def _anchored(document: Any, folder: Path) -> Any:
    """A vault places its own paths, and an empty section is one that is left out."""
    if not isinstance(document, dict):
        return document
    sections = {name: section for name, section in document.items() if section is not None}
    for section in (each for each in sections.values() if isinstance(each, dict)):
        paths = {key: value for key, value in section.items() if key in PATHS and isinstance(value, str)}
        section.update({key: str(folder / Path(value).expanduser()) for key, value in paths.items()})
    return sections
