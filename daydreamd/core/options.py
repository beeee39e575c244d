"""A night's options, declared once for the command line, config files and Dagster."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from daydreamd.backends.budget import DEFAULT_UNPRICED_CALLS, DEFAULT_USD
from daydreamd.common.config_files import read_yaml, validated

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Patterns = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)


class SourceOptions(Strict):
    kind: str = "markdown"
    """The adapter: markdown, obsidian, claude-memory, zotero, codebase, reviews, arxiv, synth, or a plugin's."""
    exclude: Patterns = []
    """A glob for any part of a note's path, in any letter case. Repeatable; adds to the built-in ones."""


class CallOptions(Strict):
    backend: str = "claude-cli"
    """The provider: claude-cli, anthropic, openai, openrouter, ollama, fake, or a plugin's."""
    budget_usd: float = Field(DEFAULT_USD, ge=0)
    """Stop before spending more than this."""
    unpriced_calls: int = Field(DEFAULT_UNPRICED_CALLS, ge=1)
    """The most calls to a paid model whose price is unknown."""
    concurrency: int = Field(4, ge=1, le=64)
    """Calls at a time."""


class BackendOptions(CallOptions):
    model: str | None = None
    """The model for every role that is given no other. Unset, the backend chooses."""
    critic_model: str | None = None
    """The critic's model."""
    cards_model: str | None = None
    """The model that makes an experiment's cards. A night makes none."""


class NightOptions(Strict):
    out: UserPath = Path("morning.md")
    """Where to write the morning."""
    n: int = Field(40, ge=1)
    """Pairs to ask about."""
    embedder: str = "minilm"
    """minilm (a 90 MB download, once), static (30 MB), none (no download), or the folder of a model."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Seeds the grouping of notes into subjects."""
    critic: bool = True
    """Have a model weed the answers."""
    compact: bool = False
    """Fold away the morning's killed dreams."""
    anonymise: bool = False
    """Keep names, paths and note text out of the run's folder, and names and quotes out of the morning."""


class Options(NightOptions, BackendOptions, SourceOptions):
    pass


class Dream(Options):
    """One night over one source."""

    path: UserPath
    """The notes: a folder, or the file that the adapter reads."""

    def under(self, folder: Path) -> Self:
        """With relative paths taken from this folder."""
        embedder = embedder_under(folder, self.embedder)
        return self.model_copy(update={"path": folder / self.path, "out": folder / self.out, "embedder": embedder})

    def overridden(self, changes: dict[str, Any]) -> Self:
        """Exclusions add up, so that no override can send a note that a file holds back."""
        exclude = list(dict.fromkeys([*self.exclude, *changes.get("exclude", [])]))
        return validated(type(self), self.model_dump() | changes | {"exclude": exclude}, "options")


def embedder_under(folder: Path, embedder: str) -> str:
    return embedder if embedder in ("minilm", "static", "none") else str(folder / Path(embedder).expanduser())


def read_config(file: Path, path: Path | None = None) -> Dream:
    """Its relative paths start from its own folder, since cron starts anywhere."""
    data = read_yaml(file)
    if path and isinstance(data, dict):
        data["path"] = path.expanduser().absolute()
    return validated(Dream, data, file).under(file.absolute().parent)
