"""A run and an observation, as typed values."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, Self

import msgspec

from daydream_assets.errors import DamagedRun
from daydream_assets.slugs import slug_key
from daydream_assets.times import utc

DiffExtent = Literal["whole", "commented files", "none"]  # how much of a mined review's diff could be kept
HUMAN = "human"
OUR_LABELER = "daydream-assets/"
NO_VALUE = (None, "", "[REDACTED]")
SHA = re.compile(r"[0-9a-f]{40}")
# A session id names a folder and a Dagster partition, where "..." means a range.
SESSION_ID = re.compile(r"(?!\.|.*\.\.\.)[^/\\:\x00-\x1f\ud800-\udfff]{1,200}")
_labels = msgspec.json.Decoder(list[str]).decode


class Run(msgspec.Struct, kw_only=True, gc=False):
    session_id: str
    archived_at: datetime
    status: str = "complete"
    pipeline_status: str = "unknown"
    skill: str | None = None
    source_path: str | None = None
    remote_url: str | None = None
    repo_slug: str | None = None
    branch: str | None = None
    base_branch: str | None = None
    head_sha: str | None = None
    base_sha: str | None = None
    pr_repo: str | None = None
    pr_number: int | None = None
    grounding_rate: float | None = None
    archive_path: str | None = None
    fixes_declined: bool = False  # the only reason that its pipeline status is partial

    def __post_init__(self) -> None:
        self.archived_at = utc(self.archived_at)
        if self.grounding_rate is not None and not 0 <= self.grounding_rate <= 1:
            self.grounding_rate = None

    @classmethod
    def from_columns(cls, columns: Iterable[tuple[str, Any]]) -> Self:
        try:
            run = msgspec.convert({name: value for name, value in columns if value not in NO_VALUE}, cls, strict=False)
        except msgspec.ValidationError as error:
            raise DamagedRun(f"its index row or manifest is not valid: {error}") from error
        if not SESSION_ID.fullmatch(run.session_id):
            raise DamagedRun(f"the session id {run.session_id!r} is not a plain folder name")
        return run

    @property
    def head(self) -> str | None:
        """`head_sha`, when it names a commit."""
        return sha if SHA.fullmatch(sha := (self.head_sha or "").lower()) else None

    @property
    def repository_names(self) -> tuple[str, ...]:
        """Every name under which the run knows its repository, the pull request's first."""
        return _distinct_slugs(self.pr_repo, self.repo_slug, self.remote_url)

    @property
    def pull(self) -> tuple[str, int] | None:
        return (names[0], self.pr_number) if self.pr_number and (names := self.repository_names) else None


@lru_cache(maxsize=4096)
def _distinct_slugs(*names: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(slug_key(name) for name in names if name))


RUN_COLUMNS = tuple(name for name in Run.__struct_fields__ if name != "fixes_declined")


class MinedReview(Run, kw_only=True, gc=False):
    """One reviewer's inline findings on one commit of a pull request. It was archived when they were made."""

    reviewer: str
    diff_extent: DiffExtent = "whole"


class Observation(msgspec.Struct, kw_only=True, gc=False):
    """A row of `label_observations`. The JSON columns stay text until someone needs them."""

    session_id: str
    observed_at: str = ""  # set when the row is appended
    labels: str = "[]"
    pr_state: str | None = None
    labeler_version: str = ""
    evidence_sha: str | None = None
    rubric_json: str | None = None
    valid_at: str | None = None
    reward_version: str | None = None
    reward_json: str | None = None
    composite_reward: float | None = None
    reviewer_logins: str | None = None
    has_posterior: bool = False
    source: str = "auto"

    def __post_init__(self) -> None:
        """Other tools write these rows too, so a bad one is refused where it is read."""
        _labels(self.labels)
        for time in filter(None, (self.observed_at, self.valid_at)):
            datetime.fromisoformat(time)

    @property
    def label(self) -> str | None:
        return next(iter(_labels(self.labels)), None)

    @property
    def by_person(self) -> bool:
        return HUMAN in (self.source, self.labeler_version)

    @property
    def ours(self) -> bool:
        return self.labeler_version.startswith(OUR_LABELER)
