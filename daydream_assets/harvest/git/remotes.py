"""Where a run's commits are read: the person's checkout, or a clone."""

import struct
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from dulwich.errors import ApplyDeltaError, ChecksumMismatch, FileFormatException, NotGitRepository
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

from daydream_assets.harvest.evidence import Commits, CouldNotLook
from daydream_assets.harvest.git.inspection import Question, inspect
from daydream_assets.harvest.git.repository.clone import clone_folder, open_clone
from daydream_assets.harvest.git.repository.history import History
from daydream_assets.harvest.github.server import Server
from daydream_assets.slugs import Remote

T = TypeVar("T")
Questions = Mapping[str, Question]
# dulwich has no one exception for a repository that is damaged, partial or of a kind that it cannot read.
UNREADABLE = (
    *(NotGitRepository, UnsupportedExtension, UnsupportedVersion, FileFormatException, ChecksumMismatch),
    *(ApplyDeltaError, zlib.error, LookupError, AssertionError, ValueError, OSError),
    *(TypeError, OverflowError, struct.error),  # from a damaged pack index
)


def inspect_checkout(path: Path, questions: Questions) -> dict[str, Commits]:
    """Leaves out the runs whose commit it does not have, and all of them if it cannot be read."""
    try:
        with Repo(path) as repo:
            history = History(repo)
            return inspect(history, {key: q for key, q in questions.items() if q.run.head and history.has(q.run.head)})
    except UNREADABLE:
        return {}


class Remotes:
    def __init__(self, server: Server, clone_root: Path, recording: Path | None) -> None:
        self._server, self._clone_root, self._recording = server, clone_root, recording

    def on_github(self, remote: Remote) -> bool:
        """A recording stands for every host, so that nothing reaches the network."""
        return self._recording is not None or self._server.hosts(remote)

    def inspect_on_github(self, slug: str, questions: Questions) -> dict[str, Commits]:
        return self.on_history(slug, lambda history: inspect(history, questions))

    def inspect_elsewhere(self, url: str, questions: Questions) -> dict[str, Commits]:
        return self._on_clone(url, None, lambda history: inspect(history, questions))

    def on_history(self, slug: str, work: Callable[[History], T]) -> T:
        """Do something with a repository of the configured GitHub."""
        if not self._recording:
            # The URL is made from the configured server, never taken from a manifest, since the token goes with it.
            return self._on_clone(f"{self._server.origin}/{slug}.git", self._server.token, work)
        try:
            with Repo(self._recording / f"{slug}.git") as repo:
                return work(History(repo))
        except UNREADABLE as error:
            raise CouldNotLook(f"the recording of {slug} cannot be used: {error!r}") from error

    def _on_clone(self, url: str, token: str | None, work: Callable[[History], T]) -> T:
        folder = clone_folder(self._clone_root, url)
        for afresh in (False, True):
            try:
                with open_clone(folder, url, token, afresh=afresh) as clone:
                    return work(clone)
            except UNREADABLE as error:
                failure = CouldNotLook(f"the clone of {url} in {folder} cannot be used: {error!r}")
        raise failure
