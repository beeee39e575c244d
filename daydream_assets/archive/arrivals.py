"""Whether a run's folder has arrived whole. Neither Daydream nor a copy marks the end of its writing."""

import time
from collections.abc import Collection

from daydream_assets.archive.archive import Archive
from daydream_assets.archive.folder import MANIFEST, TRAJECTORY
from daydream_assets.archive.rows import Run
from daydream_assets.errors import DamagedRun

QUIET_SECONDS = 15


def arrived(archive: Archive, sessions: Collection[str]) -> set[str]:
    """Those that have the files no run lacks, and that nothing has touched for a while."""
    return {key for key, run in archive.listing(sessions).runs.items() if _whole(archive, run) and _quiet(archive, key)}


def _whole(archive: Archive, run: Run) -> bool:
    try:
        folder = archive.folder(run)
    except DamagedRun:
        return False
    return folder.has(MANIFEST) and folder.has(TRAJECTORY)


def _quiet(archive: Archive, key: str) -> bool:
    try:  # ctime, since a copy may keep the original's mtime
        changes = [path.lstat().st_ctime for path in (archive.root / "runs" / key).rglob("*")]
    except FileNotFoundError:  # a temporary file was renamed as we looked
        return False
    return all(abs(time.time() - change) >= QUIET_SECONDS for change in changes)
