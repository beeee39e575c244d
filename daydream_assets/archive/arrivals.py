"""Whether a run's folder has arrived whole. Neither Daydream nor a copy marks the end of its writing."""

import time
from collections.abc import Collection
from pathlib import Path

from daydream_assets.archive.archive import Archive
from daydream_assets.archive.folder import MANIFEST, TRAJECTORY
from daydream_assets.archive.rows import MinedReview, Run
from daydream_assets.errors import DamagedRun

QUIET_SECONDS = 15


def arrived(archive: Archive, sessions: Collection[str]) -> set[str]:
    """Those that have the files no run lacks, and that nothing has touched for a while."""
    return {key for key, run in archive.listing(sessions).runs.items() if _has_arrived(archive, run)}


def _has_arrived(archive: Archive, run: Run) -> bool:
    try:
        folder = archive.folder(run)
    except DamagedRun:
        return False
    if isinstance(run, MinedReview):  # it has no trajectory, and its folder appears whole
        return True
    return folder.has(MANIFEST) and folder.has(TRAJECTORY) and _quiet(Path(folder.path))


def _quiet(folder: Path) -> bool:
    try:  # ctime, since a copy may keep the original's mtime
        changes = [path.lstat().st_ctime for path in folder.rglob("*")]
    except FileNotFoundError:  # a temporary file was renamed as we looked
        return False
    return all(abs(time.time() - change) >= QUIET_SECONDS for change in changes)
