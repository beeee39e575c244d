"""The folders of mined reviews. Their findings are in their observations, since GitHub's comments can change."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from daydream_assets.archive.folder import DIFF, MANIFEST, RunFolder, Unparsable
from daydream_assets.archive.rows import MinedReview
from daydream_assets.errors import DaydreamError, LaterFormat, from_a_later_release

FOLDER = "mined"
FORMAT_VERSION = 1


def mined_ids(root: Path) -> set[str]:
    folder = root / FOLDER
    return {name for name in os.listdir(folder) if not name.startswith(".")} if folder.is_dir() else set()  # noqa: PTH208


def read_mined(folder: RunFolder, session_id: str) -> MinedReview:
    try:
        columns = folder.manifest()
    except Unparsable:  # a later format may have another shape
        _refuse_later_format(folder.mined_version())
        raise
    _refuse_later_format(columns.get("mined_version"))
    return MinedReview.from_columns((columns | {"session_id": session_id}).items())


def write_mined(root: Path, review: MinedReview, diff: bytes, changed_files: Sequence[str]) -> None:
    """The folder appears whole or not at all."""
    folder, draft = root / FOLDER / review.session_id, root / FOLDER / f".{review.session_id}"
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        (draft / MANIFEST).write_text(json.dumps(_manifest(review, changed_files)))
        (draft / DIFF).write_bytes(diff)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    except OSError as error:
        raise DaydreamError(f"Cannot write {folder}: {error.strerror}") from error


def _refuse_later_format(version: int | None) -> None:
    if version and version > FORMAT_VERSION:
        raise LaterFormat(f"it {from_a_later_release(version, FORMAT_VERSION)}")


def _manifest(review: MinedReview, changed_files: Sequence[str]) -> dict[str, object]:
    commits = {name: getattr(review, name) for name in ("branch", "base_branch", "head_sha", "base_sha")}
    return {
        "mined_version": FORMAT_VERSION,
        "archived_at": review.archived_at.isoformat(),
        "run": {"reviewer": review.reviewer, "diff_extent": review.diff_extent},
        "git": {"repo_slug": review.repo_slug},
        "code_context": commits | {"changed_files": changed_files},
        "pr": {"repo": review.pr_repo, "number": review.pr_number},
    }
