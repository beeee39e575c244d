from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from msgspec import json

from daydream_assets.archive import Observation
from daydream_assets.archive.tables.precedence import Winners
from daydream_assets.times import parse_time

_logins = json.Decoder(list[str]).decode


class Standing(Winners, gc=False):
    """What is known of one run at some time. `automatic` gives the reward even when its outcome does not count."""

    premature: bool = False  # the outcome was not yet valid

    @property
    def outcome(self) -> Observation | None:
        """The automatic observation, if its outcome counts."""
        return None if self.foreign or self.premature else self.automatic

    @property
    def label(self) -> str | None:
        winner = self.person or self.outcome
        return winner.label if winner else None

    @property
    def decided_by(self) -> Literal["person", "pull request", "later commits"] | None:
        if self.person:
            return "person"
        if not self.outcome or not self.outcome.label:
            return None
        return "pull request" if self.outcome.has_posterior else "later commits"

    @property
    def reviewers(self) -> list[str]:
        return _logins(self.automatic.reviewer_logins or "[]") if self.automatic else []

    @property
    def pull_request_label(self) -> str | None:
        return self.outcome.label if self.outcome and self.outcome.has_posterior else None


def standings(
    observations: Iterable[Observation], as_of: datetime | None = None, *, any_labeler: bool = False
) -> defaultdict[str, Standing]:
    """Each session's observations come oldest first."""
    found = defaultdict[str, Standing](Standing)
    for row in observations:
        if as_of and parse_time(row.observed_at) > as_of:
            continue
        standing, premature = found[row.session_id], bool(as_of and row.valid_at and parse_time(row.valid_at) > as_of)
        if not (row.by_person and premature):
            standing.add(row, any_labeler=any_labeler)
        if standing.automatic is row:
            standing.premature = premature
    return found
