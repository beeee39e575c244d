"""What harvest finds out about a run. Annotation needs nothing else from outside the archive."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from daydream_assets.errors import DaydreamError
from daydream_assets.reviewers import ParsedComment, parse_comment, reviewer_name

EVIDENCE_VERSION = 3  # raise it with any change to what is gathered, so that cached evidence is gathered again
DAYDREAM = "daydream"
FINGERPRINT = re.compile(r"<!-- daydream-finding: ([0-9a-f]{64}) -->")
_parsed, _reviewer = lru_cache(maxsize=4096)(parse_comment), lru_cache(maxsize=4096)(reviewer_name)
PullKey = tuple[str, int]


class CouldNotLook(DaydreamError):
    """A request failed. This is never an answer, and is never cached."""


class NoAccess(CouldNotLook):
    """GitHub refuses the token."""


class NoToken(NoAccess):
    pass


class RateLimited(CouldNotLook):
    """The sweep has to stop."""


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
    line: int | None  # the last of its lines, in `commit`
    first_line: int | None = None
    on_removed_lines: bool = False  # then its lines are numbered as in the base
    commit: str | None  # where the thread was first made
    opening: Comment
    replies: list[Comment] = []
    resolved: bool = False
    resolved_by: str | None = None
    thumbs_up: list[str] = []  # the people who reacted so to the opening comment
    thumbs_down: list[str] = []

    @property
    def fingerprint(self) -> str | None:
        return match[1] if (match := FINGERPRINT.search(self.opening.body)) else None

    @property
    def reviewer(self) -> str:
        return _reviewer(self.opening.author, is_bot=self.opening.by_bot, body=self.opening.body)

    @property
    def finding(self) -> ParsedComment:
        return _parsed(self.reviewer, self.opening.body)

    @property
    def rows(self) -> range | None:
        """Its lines in the reviewed file, counted from 0."""
        if not self.line or self.on_removed_lines:
            return None
        return range(min(self.first_line or self.line, self.line) - 1, self.line)


class PullRequest(Struct, kw_only=True, gc=False):
    repository: str
    number: int
    url: str
    title: str = ""
    state: Literal["open", "closed", "merged"]
    author: str | None
    created_at: datetime
    closed_at: datetime | None = None
    updated_at: datetime | None = None
    branch: str | None = None
    base_branch: str | None = None
    head: str
    base: str
    merge_commit: str | None = None
    reviewers: list[str] = []
    only_replied: list[str] = []  # GitHub lists whoever replies in a thread among the reviewers
    approved_commit: str | None = None  # what a person last approved, unless someone asked for changes
    unopposed: bool = False  # it was merged, and nobody opened a thread or asked for changes
    threads: list[Thread] = []

    @property
    def accounts(self) -> list[str]:
        """The people's accounts that appear on it."""
        writers = (each.author for t in self.threads for each in (t.opening, *t.replies) if not each.by_bot)
        return sorted(filter(None, {self.author, *self.reviewers, *writers}))


class ListedPull(Struct, array_like=True, gc=False):
    number: int
    updated_at: datetime
    closed_at: datetime | None


class PullPage(Struct):
    """Some of a repository's pull requests, the last updated first."""

    pulls: list[ListedPull]
    cursor: str | None  # None on the last page


class Candidate(Struct):
    """A pull request that may be a run's: GitHub associates it with the commit, or it is from the same branch."""

    key: PullKey
    has_commit: bool  # False when the commit is only its merge, or was rebased away
    closed_at: datetime | None = None
    same_branch: bool = False


class EditFate(Struct, gc=False):
    """What became of one edit of Daydream's fix."""

    path: str
    hunk: int  # edits of one hunk share it
    first_line: int  # of those that it replaces, or the two that it goes between
    last_line: int
    replaces: bool
    incidental: bool  # it changes only comments, docstrings, imports or spacing
    landed: bool | None  # None when the commits that would tell are gone


class LineEdit(Struct, gc=False):
    before: str
    after: str


class ThreadFate(Struct, gc=False):
    """What became of the code that a thread is on."""

    file_unchanged: bool = False
    suggestion_landed: bool = False
    edit: LineEdit | None = None
    unclear: bool = False  # the file changed, and git cannot show whether that answered the thread


class Commits(Struct, kw_only=True, gc=False):
    base_sha: str | None = None
    reviewed: str | None = None  # when the run's own commit is the fix that Daydream made after the review
    later: list[str] | None = None  # the first commits after the reviewed one; None when they cannot be seen
    edits: list[EditFate] = []
    threads: dict[str, ThreadFate] = {}  # by the thread's link; one whose commits are gone is left out


class Evidence(Struct, kw_only=True, gc=False):
    pull: PullRequest | None = None
    private: bool = False
    hidden: str | None = None  # the repository in which GitHub showed nothing
    commits: Commits | None = None
