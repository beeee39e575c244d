"""Which split a run belongs to, and which runs repeat an earlier pull request's diff."""

import hashlib
import re
from collections.abc import Iterable

from daydream_assets.archive import Run
from daydream_assets.archive.folder import DIFF
from daydream_assets.cache import digest
from daydream_assets.corpus.options import ExportOptions
from daydream_assets.corpus.snapshot import Snapshot
from daydream_assets.errors import DamagedRun
from daydream_assets.times import parse_time

SPLITS = ("train", "validation", "test")
# These differ when the same change is made on another base.
POSITIONS = re.compile(r"^(?:index |@@ ).*\n", re.MULTILINE)


def split_of(snapshot: Snapshot, run: Run, options: ExportOptions) -> str:
    if options.split_by == "time":
        outcome = snapshot.standings[run.session_id].outcome
        valid_at = parse_time(outcome.valid_at) if outcome and outcome.valid_at else run.archived_at
        cuts = {"test": options.test_from, "validation": options.validation_from}
        return next((split for split, cut in cuts.items() if cut and valid_at >= parse_time(cut)), "train")
    repository, change = _change(snapshot, run)
    key = snapshot.known.current_name(repository) if options.split_by == "repository" else f"{repository}#{change}"
    tenth = int.from_bytes(hashlib.sha256(key.encode()).digest()[:8]) % 10
    return SPLITS[max(0, tenth - 7)]


def repeated_diffs(snapshot: Snapshot, sessions: Iterable[str]) -> list[str]:
    """Otherwise a backport or a reopened change would put the same example in two splits."""
    first_seen_in, repeats = dict[str, tuple[str, str]](), []
    for run in sorted((snapshot.runs[key] for key in sessions), key=lambda run: run.archived_at):
        try:
            diff = snapshot.archive.folder(run).text(DIFF)
        except DamagedRun:
            continue
        change = _change(snapshot, run)
        if diff.strip() and first_seen_in.setdefault(digest(POSITIONS.sub("", diff)), change) != change:
            repeats.append(run.session_id)
    return repeats


def _change(snapshot: Snapshot, run: Run) -> tuple[str, str]:
    """By the archive's own name for the repository, which a rename does not change."""
    if pull := snapshot.linked_pull(run):
        return pull[0], str(pull[1])
    return (run.repo_slug or "").lower(), run.branch or run.session_id
