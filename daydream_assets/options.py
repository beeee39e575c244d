"""Where the archive, GitHub and the clones are. Each option serves the command line and the Launchpad."""

import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, field_validator

NO_JUDGE = "none"


def backend_or_none(backend: str | None) -> str | None:
    return None if (backend or "").strip().lower() in ("", NO_JUDGE, "null", "off") else backend


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class ArchiveOptions(Options):
    archive_dir: str | None = Field(
        None, description="The archive's root. Default: $DAYDREAM_ARCHIVE_DIR, else ~/.daydream/archive."
    )
    cache_dir: str | None = Field(
        None, description="The cache of evidence, progress and records. Default: ~/.daydream/harvest-cache."
    )

    def archive_root(self) -> Path:
        return absolute(self.archive_dir or os.environ.get("DAYDREAM_ARCHIVE_DIR") or "~/.daydream/archive")

    def cache_root(self) -> Path:
        return absolute(self.cache_dir or "~/.daydream/harvest-cache")


class GitHubOptions(Options):
    github_api_url: str | None = Field(
        None, description="The GitHub server's API. Default: $GITHUB_API_URL, else https://api.github.com."
    )
    gh_spacing_sec: float = Field(
        0.8, ge=0, le=3600, description="Seconds between GitHub requests, each of which covers many runs."
    )
    github_recording: str | None = Field(
        None, description="A folder of recorded evidence to read in place of GitHub, as the demo makes."
    )
    bot_users: list[str] = Field(
        [], description="An ordinary account that a bot posts from. Repeatable. The archive remembers it in bots.txt."
    )


class CloneOptions(Options):
    repo_clone_root: str | None = Field(None, description="Where clones are kept. Default: CACHE_DIR/repos.")


class SweepOptions(Options):
    refresh: bool = Field(False, description="Ask GitHub about every run, and not only those that can still change.")


class JudgeOptions(Options):
    judge: str | None = Field(
        None,
        description="Send the replies and changed lines of code that the rules leave undecided to this model backend: "
        "claude-cli, anthropic, "
        "openai, openrouter or ollama. Off by default.",
    )
    judge_model: str | None = Field(None, description="The judge's model. Default: the backend's small one.")
    judge_budget_usd: float = Field(5.0, ge=0, description="The most that one harvest may spend on the judge.")

    _none_in_words = field_validator("judge")(backend_or_none)


def absolute(path: str) -> Path:
    return Path(path).expanduser().resolve()


def among(words: list[str], known: Sequence[str]) -> list[str]:
    """The words in lower case, if each is a known one."""
    if unknown := [word for word in words if word.lower() not in known]:
        raise ValueError(f"{unknown[0]!r} is not one of {', '.join(known)}")
    return [word.lower() for word in words]
