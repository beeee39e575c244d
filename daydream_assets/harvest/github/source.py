from collections.abc import Collection, Mapping
from typing import Protocol, TypeAlias, TypeVar

from daydream_assets.harvest.evidence import Candidate, CouldNotLook, PullKey, PullPage, PullRequest, Repository

T = TypeVar("T")
Found: TypeAlias = T | CouldNotLook | None  # None: it does not exist, or cannot be seen
RefKey = tuple[str, str]  # repository and SHA
BranchKey = tuple[str, str, str]  # repository, branch, and the SHA to look for


class GitHubSource(Protocol):
    """The questions that harvest and mining ask, each about many things at once."""

    def repositories(self, slugs: Collection[str]) -> Mapping[str, Found[Repository]]: ...

    def repositories_of(self, owners: Collection[str]) -> Mapping[str, Found[list[str]]]: ...

    def pulls_with_commit(self, commits: Collection[RefKey]) -> Mapping[RefKey, Found[list[Candidate]]]: ...

    def pulls_from_branch(self, branches: Collection[BranchKey]) -> Mapping[BranchKey, Found[list[Candidate]]]: ...

    def pull_pages(self, cursors: Mapping[str, str | None], size: int) -> Mapping[str, Found[PullPage]]: ...

    def pulls(
        self, keys: Collection[PullKey], every_thread: Collection[PullKey] = ()
    ) -> Mapping[PullKey, Found[PullRequest]]:
        """With only the threads that Daydream opened, except for those in `every_thread`."""
