"""What harvest finds out about a run. Annotation needs nothing else from outside the archive."""

import re
from datetime import datetime
from typing import Literal

from msgspec import Struct

from daydream_assets.errors import DaydreamError

FOOTER = "<sub>🧙 Posted by [daydream v"
FINGERPRINT = re.compile(r"<!-- daydream-finding: ([0-9a-f]{64}) -->")
BOLD = re.compile(r"\*\*(.+)\*\*")
PullKey = tuple[str, int]


class CouldNotLook(DaydreamError):
    """A request failed. This is never an answer, and is never cached."""


class NoAccess(CouldNotLook):
    """GitHub refuses the token."""


class NoToken(NoAccess):
    pass


class RateLimited(CouldNotLook):
    """The sweep has to stop."""


def is_daydreams(body: str) -> bool:
    """A person who quotes Daydream's comment quotes its footer too."""
    return any(FOOTER in line and not line.lstrip().startswith(">") for line in body.split("\n"))


class Repository(Struct, frozen=True, gc=False):
    slug: str  # as the archive knows it
    name: str  # as GitHub knows it today
    licence: str | None = None
    parent: str | None = None
    private: bool = False


class Comment(Struct, kw_only=True, gc=False):
    author: str | None  # None for a deleted account
    body: str
    created_at: datetime
    url: str = ""
    by_bot: bool = False
    association: str = "MEMBER"


class Thread(Struct, kw_only=True, gc=False):
    path: str
    line: int | None
    commit: str | None  # where the thread was first made
    opening: Comment
    replies: list[Comment] = []
    resolved: bool = False
    outdated: bool = False
    thumbs_up: list[str] = []  # the people who reacted so to the opening comment
    thumbs_down: list[str] = []

    @property
    def fingerprint(self) -> str | None:
        return match[1] if (match := FINGERPRINT.search(self.opening.body)) else None

    @property
    def title(self) -> str:
        first_line = self.opening.body.strip().partition("\n")[0]
        return match[1] if (match := BOLD.search(first_line)) else first_line.partition(FOOTER)[0]

    @property
    def text(self) -> str:
        """The finding's words, between its title and the footer."""
        return self.opening.body.partition(FOOTER)[0].strip().partition("\n")[2].strip()


class PullRequest(Struct, kw_only=True, gc=False):
    repository: str
    number: int
    url: str
    state: Literal["open", "closed", "merged"]
    author: str | None
    created_at: datetime
    closed_at: datetime | None = None
    head: str
    base: str
    merge_commit: str | None = None
    reviewers: list[str] = []
    threads: list[Thread] = []  # only those that Daydream opened, in any run


class Candidate(Struct):
    """A pull request that GitHub associates with a commit."""

    key: PullKey
    has_commit: bool  # False when the commit is only its merge or squash


class HunkFate(Struct, gc=False):
    path: str
    changed: list[int]
    landed: bool | None  # None when the commits that would tell are gone


class Commits(Struct, kw_only=True, gc=False):
    base_sha: str | None = None
    later: list[str] | None = None  # the first commits after the reviewed one; None when they cannot be seen
    hunks: list[HunkFate] = []


class Evidence(Struct, kw_only=True, gc=False):
    pull: PullRequest | None = None
    private: bool = False
    hidden: str | None = None  # the repository in which GitHub showed nothing
    commits: Commits | None = None
