"""The one file that gives every launch its defaults, whether a person, a sensor or a schedule starts it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from daydream_assets.corpus.options import BuildOptions, ExportOptions, ReportOptions
from daydream_assets.defs.vaults import Vaults, placed
from daydream_assets.evaluation.options import EvaluateOptions
from daydream_assets.mining.options import MiningOptions
from daydream_assets.options import ArchiveOptions, CloneOptions, GitHubOptions, JudgeOptions, Options
from daydreamd.common.config_files import read_yaml, validated

T = TypeVar("T", bound=Options)
FILE, VARIABLE = "settings.yaml", "DAYDREAM_SETTINGS"
PATHS = ("archive_dir", "cache_dir", "github_recording", "repo_clone_root", "out", "from_lineage", "answers", "against")
# An option that a launch gives takes the place of the one that it conflicts with.
RIVALS = {"label": "include_all_labels", "include_all_labels": "label", "backend": "answers", "answers": "backend"}


class Settings(Options):
    """Paths are relative to this file."""

    archive: ArchiveOptions = ArchiveOptions()
    github: GitHubOptions = GitHubOptions()
    clones: CloneOptions = CloneOptions()
    judge: JudgeOptions = JudgeOptions()
    mine: MiningOptions = Field(MiningOptions(), description="The repositories whose reviewers are scored.")
    build: BuildOptions = Field(BuildOptions(), description="The corpus. Automatic runs build only if this has `out`.")
    export: ExportOptions = Field(ExportOptions(), description="The datasets. By default they go beside the corpus.")
    report: ReportOptions = Field(ReportOptions(), description="The report. By default it goes beside the corpus.")
    evaluate: EvaluateOptions = Field(EvaluateOptions(), description="The reviewer that `evaluation` scores, if any.")
    vaults: Vaults = Field({}, description="The folders of notes that are dreamed over each night, by name.")
    site: str | None = Field(
        None,
        pattern=r"^[a-z][a-z0-9_]*$",
        description="This file's name on a team's shared instance. Its steps then go to the Celery queue of that name.",
    )

    @property
    def builds_automatically(self) -> bool:
        return "out" in self.build.model_fields_set

    def beside_corpus(self, section: T) -> T:
        out = Path(self.build.out).with_name(Path(type(section).model_fields["out"].default).name)
        return section if "out" in section.model_fields_set else section.model_copy(update={"out": str(out)})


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
    vaults = placed(settings.vaults, folder)
    export, report = settings.beside_corpus(settings.export), settings.beside_corpus(settings.report)
    return settings.model_copy(update={"vaults": vaults, "export": export, "report": report})


def overridden(section: T, given: Mapping[str, Any]) -> T:
    """A given None stands for the built-in default."""
    displaced = {RIVALS[name] for name in RIVALS if given.get(name)}
    if given.get("from_lineage"):
        displaced = section.model_fields_set - {"out"}
    values = section.model_dump(exclude_unset=True, exclude=displaced) | dict(given)
    return section.model_validate({name: value for name, value in values.items() if value is not None})


def _anchored(document: Any, folder: Path) -> Any:
    """A vault places its own paths, and an empty section is one that is left out."""
    if not isinstance(document, dict):
        return document
    sections = {name: section for name, section in document.items() if section is not None}
    for section in (each for each in sections.values() if isinstance(each, dict)):
        paths = {key: value for key, value in section.items() if key in PATHS and isinstance(value, str)}
        section.update({key: str(folder / Path(value).expanduser()) for key, value in paths.items()})
    return sections
