"""Which split a run belongs to, and which runs repeat an earlier pull request's diff."""

import hashlib
import re
from collections.abc import Iterable
from datetime import datetime

from daydream_assets.archive import Run
from daydream_assets.archive.folder import DIFF
from daydream_assets.cache import digest
from daydream_assets.corpus.options import ExportOptions
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.errors import DamagedRun
from daydream_assets.times import parse_time

SPLITS = ("train", "validation", "test")
# These differ when the same change is made on another base.
POSITIONS = re.compile(r"^(?:index |@@ ).*\n", re.MULTILINE)
Change = tuple[str, str]  # a repository, and a pull request or branch in it


class Splitter:
    """Keeps all the runs of one pull request together."""

    def __init__(self, snapshot: Snapshot, sessions: Iterable[str], options: ExportOptions) -> None:
        self._snapshot, self._options = snapshot, options
        oldest_first, kept = sorted(snapshot.runs.values(), key=lambda run: run.archived_at), set(sessions)
        # A repository goes by the first name that the archive had for it, so that a rename moves nothing.
        names = (name for run in reversed(oldest_first) for name in run.repository_names)
        self._first_name = {snapshot.known.current_name(name): name for name in names}
        self._runs = [run for run in oldest_first if run.session_id in kept]
        self._decided = {self._change(run): self._valid_at(run) for run in sorted(self._runs, key=self._valid_at)}

    def split_of(self, run: Run) -> str:
        options, change = self._options, self._change(run)
        if options.split_by == "time":
            cuts = {"test": options.test_from, "validation": options.validation_from}
            return next(
                (name for name, cut in cuts.items() if cut and self._decided[change] >= parse_time(cut)), "train"
            )
        key = change[0] if options.split_by == "repository" else "#".join(change)
        tenth = int.from_bytes(hashlib.sha256(key.encode()).digest()[:8]) % 10
        return SPLITS[max(0, tenth - 7)]

    def repeated_diffs(self) -> list[str]:
        """Otherwise a backport or a reopened change would put the same example in two splits."""
        first_seen_in, repeats = dict[str, Change](), []
        for run in self._runs:
            try:
                diff, change = self._snapshot.archive.folder(run).text(DIFF), self._change(run)
            except DamagedRun:
                continue
            if diff.strip() and first_seen_in.setdefault(digest(POSITIONS.sub("", diff)), change) != change:
                repeats.append(run.session_id)
        return repeats

    def _change(self, run: Run) -> Change:
        slug, number = self._snapshot.linked_pull(run) or ((run.repo_slug or "").lower(), None)
        repository = self._first_name.get(self._snapshot.known.current_name(slug), slug)
        return repository, str(number or run.branch or run.session_id)

    def _valid_at(self, run: Run) -> datetime:
        outcome = self._snapshot.standings[run.session_id].outcome
        return parse_time(outcome.valid_at) if outcome and outcome.valid_at else run.archived_at
