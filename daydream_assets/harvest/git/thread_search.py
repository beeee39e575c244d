"""Looking at what became of the code that a thread is on."""

from collections.abc import Iterator

from dulwich.objects import ObjectID
from msgspec.structs import replace

from daydream_assets.harvest.comparison.fix_landed import suggestion_landed
from daydream_assets.harvest.comparison.lines import BaseVersions, fate_of_lines
from daydream_assets.harvest.evidence import PullRequest, Thread, ThreadFate
from daydream_assets.harvest.git.aftermath import base_before_merge
from daydream_assets.harvest.git.repository.history import History
from daydream_assets.harvest.git.versions import Versions


class ThreadSearch:
    """Fetch its `blobs` before asking for `fate`."""

    def __init__(
        self, history: History, thread: Thread, reviewed: str, last: str, merged: str, pull: PullRequest
    ) -> None:
        self._history, self._thread = history, thread
        self._to_last = self._to_merged = Versions.of(history, thread.path, reviewed, last)
        self._suggestion = thread.finding.suggestion if thread.rows else None
        if self._suggestion is not None and history.blob_id(merged, thread.path):
            self._to_merged = Versions.of(history, thread.path, reviewed, merged)
        self._on_base = self._base_versions(reviewed, pull) if thread.rows and not self._to_last.unchanged else None

    def blobs(self) -> Iterator[ObjectID]:
        if self._thread.rows:
            for versions in filter(None, (self._to_last, self._to_merged, self._on_base)):
                yield from versions.blobs()

    def fate(self) -> ThreadFate:
        unchanged = self._to_last.unchanged and self._to_last.final is not None
        if not (rows := self._thread.rows):
            return ThreadFate(unchanged, unclear=not self._to_last.unchanged)
        lines = ThreadFate(unchanged, unclear=not unchanged) if self._to_last.unchanged else self._follow(rows)
        return replace(lines, suggestion_landed=self._suggestion_landed(rows))

    def _suggestion_landed(self, rows: range) -> bool:
        if self._suggestion is None or self._to_merged.unchanged:
            return False
        texts = self._to_merged.texts(self._history)
        return (
            texts is not None and rows.stop <= len(texts[0].lines) and suggestion_landed(self._suggestion, rows, *texts)
        )

    def _follow(self, rows: range) -> ThreadFate:
        texts = self._to_last.texts(self._history)
        if not texts or not texts[1].lines:  # it is not text, or was deleted
            return ThreadFate(unclear=True)
        on_base = self._on_base.texts(self._history) if self._on_base else None
        return fate_of_lines(rows, *texts, BaseVersions(*on_base) if on_base else None)

    def _base_versions(self, reviewed: str, pull: PullRequest) -> Versions | None:
        """None unless the base branch changed the file while the pull request was open."""
        history, path = self._history, self._thread.path
        on_base = history.has(pull.base) and history.blob_id(pull.base, path)
        if not (base := base_before_merge(history, reviewed, pull) if on_base else None):
            return None
        later, fork_point = history.blob_id(base, path), history.merge_base(reviewed, base)
        earlier = history.blob_id(fork_point, path) if fork_point else None
        return Versions(path, earlier, later, []) if earlier and later and earlier != later else None
