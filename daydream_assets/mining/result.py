from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from daydream_assets.harvest.evidence import CouldNotLook, PullKey, RateLimited
from daydream_assets.harvest.git.diffs import MOST_BYTES, MOST_FILES


@dataclass
class Mined:
    repositories: list[str] = field(default_factory=list)
    pull_requests: int = 0  # closed ones within the limits
    pending: int = 0  # those that were new or updated
    read: int = 0
    sessions: int = 0
    diffs: Counter[str] = field(default_factory=Counter)  # new sessions, by how much of their diff was kept
    errors: dict[str, str] = field(default_factory=dict)  # by repository, or by OWNER/REPO#NUMBER
    more: bool = False  # the limit left older ones out
    stopped: str | None = None

    def add_round(
        self, sessions: Collection[list[str]], diffs: Counter[str], failed: Mapping[PullKey, CouldNotLook]
    ) -> None:
        """`sessions` are those of each pull request that was read. One that the rate limit cut off is no error."""
        self.read += len(sessions)
        self.sessions += sum(map(len, sessions))
        self.diffs += diffs
        for (slug, number), failure in failed.items():
            if not isinstance(failure, RateLimited):
                self.errors[f"{slug}#{number}"] = str(failure)

    @property
    def found_only_errors(self) -> bool:
        return bool(self.errors) and not self.pull_requests

    def counts(self) -> dict[str, int]:
        return {
            "repositories": len(self.repositories),
            "pull_requests": self.pull_requests,
            "new_or_updated": self.pending,
            "read": self.read,
            "sessions": self.sessions,
            "partial_diffs": self.diffs["commented files"],
            "missing_diffs": self.diffs["none"],
            "errors": len(self.errors),
            "aborted": int(self.stopped is not None),
        }

    def notices(self) -> Iterator[str]:
        if partial := self.diffs["commented files"]:
            limits = f"{MOST_FILES:,} files or {MOST_BYTES >> 20} MB"
            yield f"Sessions whose change is over {limits}, and that keep only its commented files: {partial:,}."
        if missing := self.diffs["none"]:
            yield f"Sessions with no diff, since their commit is gone or its change is empty or too large: {missing:,}."
        if self.stopped:
            yield f"Mining stopped early and kept what it had done: {self.stopped}."
