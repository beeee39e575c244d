"""A night's options, declared once for the command line, config files and Dagster."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from daydreamd.backends.budget import DEFAULT_UNPRICED_CALLS, DEFAULT_USD
from daydreamd.common.config_files import read_yaml, validated

DEFAULT_BACKEND = "claude-cli"
MODEL_OPTIONS = ("model", "critic_model", "cards_model")
NAMED_EMBEDDERS = ("minilm", "static", "none")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Patterns = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])]


def _checked_time(given: object) -> str | None:
    if given is not None:
        start_of(given := str(given))  # YAML reads a date as one
    return given


Since = Annotated[str | None, BeforeValidator(_checked_time)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)


class SourceOptions(Strict):
    kind: str = "markdown"
    """Adapter: markdown, obsidian, logseq, claude-memory, zotero, codebase, reviews, arxiv, synth, or a plugin's."""
    exclude: Patterns = []
    """A glob for any part of a note's path, in any case. Repeatable. Holds on later nights, until `unexclude`."""
    include: Patterns = []
    """A glob for notes to read although a built-in name rule, such as *secret*, matches. Lifts no other rule."""


class Source(SourceOptions):
    path: UserPath


class CallOptions(Strict):
    backend: str = DEFAULT_BACKEND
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
    """The model that writes a night's gists and an experiment's cards. Unset, the backend's cheap one."""


class NightOptions(Strict):
    out: UserPath = Path("morning.md")
    """Where to write the morning."""
    keep_in: UserPath | None = None
    """A folder in which each dream that you tick KEEP is written once, as a note."""
    n: int = Field(40, ge=1)
    """Pairs to ask about."""
    pairing: Literal["scout", "local"] = "scout"
    """scout has a model choose pairs, and sends it every note once. local sends only the notes that it pairs."""
    note: str | None = None
    """Pair this one note with the rest: its path, or its name."""
    since: Since = None
    """Favour notes changed within a time, such as 36h, 7d or 2w, or since a date, such as 2026-03-01."""
    about: str | None = Field(None, max_length=1000)
    """A question that the pairs should help to answer."""
    embedder: str = "none"
    """For the local ranking: none, minilm (a 90 MB download, once), static (30 MB), or the folder of a model."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Seeds the grouping of notes into subjects, and the scout's mixes."""
    critic: bool = True
    """Have a model weed the answers."""
    compact: bool = False
    """Fold away the morning's killed dreams."""
    anonymise: bool = False
    """Keep names, paths and note text out of the run's folder, and names and quotes out of the morning."""


class Options(NightOptions, BackendOptions, SourceOptions):
    pass


class Dream(Options):
    """One night."""

    path: UserPath
    """The notes: a folder, or the file that the adapter reads."""
    sources: list[Source] = []
    """More notes for the same night, each with a path, kind and exclusions of its own."""

    @model_validator(mode="before")
    @classmethod
    def _start_from_the_first_source(cls, given: Any) -> Any:
        match given:
            case {"sources": [{"path": path} as first, *_]} if "path" not in given:
                return {"path": path, "kind": first.get("kind", "markdown"), **given}
        return given

    def every_source(self) -> list[Source]:
        """`path` first. The night's exclusions hold in each, and one that is given twice has the rules of both."""
        found = {
            self.path.resolve(): Source(path=self.path, kind=self.kind, exclude=self.exclude, include=self.include)
        }
        for source in self.sources:
            earlier = found.get(source.path.resolve(), source)
            exclude = list(dict.fromkeys([*self.exclude, *earlier.exclude, *source.exclude]))
            include = list(dict.fromkeys([*earlier.include, *source.include]))
            found[source.path.resolve()] = source.model_copy(update={"exclude": exclude, "include": include})
        return list(found.values())

    def under(self, folder: Path) -> Self:
        """With relative paths taken from this folder."""
        sources = [source.model_copy(update={"path": folder / source.path}) for source in self.sources]
        paths = {"path": folder / self.path, "out": folder / self.out, "sources": sources}
        paths["keep_in"] = self.keep_in and folder / self.keep_in
        return self.model_copy(update=paths | {"embedder": embedder_under(folder, self.embedder)})

    def overridden(self, changes: dict[str, Any]) -> Self:
        """Exclusions add up, so that no override can send a note that a file holds back."""
        exclude = list(dict.fromkeys([*self.exclude, *changes.get("exclude", [])]))
        return validated(type(self), self.model_dump(exclude_unset=True) | changes | {"exclude": exclude}, "options")


def carried_over(earlier: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A run's earlier choices hold until one is changed. Exclusions add up, and models stay with their backend."""
    other_backend = given.get("backend", earlier.get("backend")) != earlier.get("backend")
    kept = {name: value for name, value in earlier.items() if not (other_backend and name in MODEL_OPTIONS)}
    exclude = list(dict.fromkeys([*earlier.get("exclude", []), *given.get("exclude", [])]))
    return {**kept, **given, **({"exclude": exclude} if exclude else {})}


def start_of(since: str) -> datetime:
    span = re.fullmatch(r"(\d{1,4}) ?(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)", since.strip().lower())
    if span:
        return datetime.now().astimezone() - timedelta(hours=int(span[1]) * _HOURS[span[2][0]])
    try:
        return datetime.fromisoformat(since.strip()).astimezone()
    except ValueError:
        raise ValueError(f"{since!r} is not a time such as 36h, 7d or 2w, or a date such as 2026-03-01") from None


def embedder_under(folder: Path, embedder: str) -> str:
    return embedder if embedder in NAMED_EMBEDDERS else str(folder / Path(embedder).expanduser())


def read_config(file: Path, path: Path | None = None) -> Dream:
    """Its relative paths start from its own folder, since cron starts anywhere."""
    data = read_yaml(file)
    if path and isinstance(data, dict):
        data["path"] = path.expanduser().absolute()
    return validated(Dream, data, file).under(file.absolute().parent)
