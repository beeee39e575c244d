"""Which sessions reviewed the same commit, and which split it belongs to."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from daydream_assets.archive import MinedReview, Run
from daydream_assets.cache import short_hash
from daydream_assets.corpus.export.rendering.examples import diff_of
from daydream_assets.corpus.options import SPLITS, ExportOptions
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.errors import DamagedRun
from daydream_assets.labeling.examples import VETOED
from daydream_assets.times import parse_time

Change = tuple[str, str]  # a repository, and a pull request or branch in it


class Commit(NamedTuple):
    """The sessions that reviewed one diff of a pull request, oldest first."""

    change: Change
    sessions: tuple[str, ...]
    split: str
    clean: bool


class Splitter:
    """Keeps all the sessions of one pull request together."""

    def __init__(self, snapshot: Snapshot, sessions: Iterable[str], options: ExportOptions) -> None:
        self._snapshot, self._options = snapshot, options
        oldest_first, kept = sorted(snapshot.runs.values(), key=lambda run: run.archived_at), set(sessions)
        # A repository goes by the first name that the archive had for it, so that a rename moves nothing.
        # A mined session has the name of the day it was mined, however old it is.
        by_age_of_name = sorted(oldest_first, key=lambda run: isinstance(run, MinedReview))
        names = (name for run in reversed(by_age_of_name) for name in run.repository_names)
        self._first_name = {snapshot.known.current_name(name): name for name in names}
        self._runs = defaultdict[Change, list[Run]](list)
        for run in (each for each in oldest_first if each.session_id in kept):
            self._runs[self._change(run)].append(run)

    def commits(self) -> list[Commit]:
        """Split by split, oldest first. Clean ones come last, by hash, so that the first few are a sample."""
        found = [
            Commit(
                change, tuple(run.session_id for run in runs), self._split_of(change), all(map(self._is_clean, runs))
            )
            for change in self._runs
            for runs in self._by_diff(self._runs[change])
        ]
        return sorted(found, key=lambda each: (SPLITS.index(each.split), short_hash(each.change) if each.clean else ""))

    def _split_of(self, change: Change) -> str:
        options = self._options
        if options.split_by == "time":
            cuts = {"test": options.test_from, "validation": options.validation_from}
            decided = max(map(self._valid_at, self._runs[change]))
            return next((name for name, cut in cuts.items() if cut and decided >= parse_time(cut)), "train")
        key = change[0] if options.split_by == "repository" else "#".join(change)
        tenth = int.from_bytes(hashlib.sha256(key.encode()).digest()[:8]) % 10
        return SPLITS[max(0, tenth - 7)]

    def _by_diff(self, runs: Sequence[Run]) -> Iterable[list[Run]]:
        """An amended message, or a rebase that moves no line, makes another commit with the same diff."""
        by_commit, by_diff = defaultdict[str, list[Run]](list), defaultdict[str, list[Run]](list)
        for run in runs:
            by_commit[self._snapshot.reviewed_commit(run) or run.session_id].append(run)
        for commit, its in by_commit.items():
            by_diff[(len(by_commit) > 1 and self._content(its[0])) or commit] += its
        return by_diff.values()

    def _content(self, run: Run) -> str | None:
        with suppress(DamagedRun):
            if diff := diff_of(self._snapshot.archive.folder(run)):
                return short_hash([line for line in diff.split("\n") if not line.startswith("index ")])
        return None

    def _is_clean(self, run: Run) -> bool:
        person = self._snapshot.standings[run.session_id].person
        vetoed = "positive" in VETOED.get(person.label if person else None, ())
        whole = not isinstance(run, MinedReview) or run.diff_extent == "whole"
        return self._snapshot.is_clean(run) and whole and not vetoed

    def _change(self, run: Run) -> Change:
        slug, number = self._snapshot.linked_pull(run) or ((run.repo_slug or "").lower(), None)
        repository = self._first_name.get(self._snapshot.known.current_name(slug), slug)
        return repository, str(number or run.branch or run.session_id)

    def _valid_at(self, run: Run) -> datetime:
        outcome = self._snapshot.standings[run.session_id].outcome
        return parse_time(outcome.valid_at) if outcome and outcome.label and outcome.valid_at else run.archived_at
