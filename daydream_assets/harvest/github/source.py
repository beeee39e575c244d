from collections.abc import Collection, Mapping
from typing import Protocol, TypeAlias, TypeVar

from daydream_assets.harvest.evidence import Candidate, CouldNotLook, PullKey, PullRequest, Repository

T = TypeVar("T")
Found: TypeAlias = T | CouldNotLook | None  # None: it does not exist, or cannot be seen
CommitKey = tuple[str, str]  # repository and SHA


class GitHubSource(Protocol):
    """The three questions that harvest asks, each about many things at once."""

    def repositories(self, slugs: Collection[str]) -> Mapping[str, Found[Repository]]: ...

    def candidates(self, commits: Collection[CommitKey]) -> Mapping[CommitKey, Found[list[Candidate]]]: ...

    def pulls(self, keys: Collection[PullKey]) -> Mapping[PullKey, Found[PullRequest]]: ...
