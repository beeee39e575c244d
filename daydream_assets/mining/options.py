"""What to mine. Each option serves the command line, the Launchpad and the settings file."""

import re
from datetime import datetime

from pydantic import Field, field_validator

from daydream_assets.options import Options
from daydream_assets.slugs import checked_slug, slug_key
from daydream_assets.times import parse_moment

USUAL_LIMIT = 5_000  # each costs under one of the 5,000 points that GitHub allows a user in an hour
OWNER = re.compile(r"[a-z0-9][\w-]*", re.ASCII)


class ClosedSince(Options):
    since: str | None = Field(
        None, description="Only pull requests that were closed since this date, such as 2026-01-31, or 90d ago."
    )

    @field_validator("since", mode="before")
    @classmethod
    def _is_a_time(cls, given: object) -> str | None:
        """YAML reads a bare date as a date."""
        if given is not None:
            parse_moment(str(given))
        return None if given is None else str(given)

    def earliest(self) -> datetime | None:
        return parse_moment(self.since) if self.since else None


class MiningWindow(ClosedSince):
    limit: int | None = Field(
        None,
        ge=1,
        description=f"The most pull requests, newest first, over all repositories. Default: {USUAL_LIMIT:,}, "
        "or no limit if `since` is given.",
    )

    def most(self) -> int | None:
        return self.limit or (None if self.since else USUAL_LIMIT)


class MiningOptions(MiningWindow):
    repositories: list[str] = Field([], description="OWNER/REPO, or OWNER for all of an account's repositories.")

    @field_validator("repositories")
    @classmethod
    def _are_names(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(key if OWNER.fullmatch(key := slug_key(n)) else checked_slug(n) for n in names))
