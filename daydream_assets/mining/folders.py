"""Keeping new sessions in the archive, each with the diff that was reviewed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import partial

from msgspec.structs import replace

from daydream_assets.archive import Archive
from daydream_assets.errors import DamagedRun, LaterFormat
from daydream_assets.harvest.evidence import CouldNotLook, PullKey
from daydream_assets.harvest.git.diffs import DiffRequest, reviewed_diffs
from daydream_assets.harvest.git.remotes import Remotes
from daydream_assets.harvest.git.repository.history import History
from daydream_assets.mining.sessions import Session


def keep_sessions(
    archive: Archive, remotes: Remotes, sessions: Iterable[Session]
) -> tuple[Counter[str], dict[PullKey, CouldNotLook]]:
    """Returns how much of each new diff was kept, and the pull requests whose repository cannot be fetched."""
    by_repository = defaultdict[str, list[Session]](list)
    for session in sessions:
        if not _is_kept(archive, session.review.session_id):
            by_repository[session.pull.repository].append(session)
    extents, failed = Counter[str](), dict[PullKey, CouldNotLook]()
    for slug, new in by_repository.items():
        try:
            extents += remotes.on_history(slug, partial(_write, archive, new))
        except CouldNotLook as failure:
            failed |= {(slug, each.pull.number): failure for each in new}
    return extents, failed


def _is_kept(archive: Archive, session_id: str) -> bool:
    """A commit's diff never changes, so a folder that can be read and has one is left as it is."""
    try:
        return archive.is_mined(session_id) and archive.mined(session_id).diff_extent != "none"
    except DamagedRun as error:
        return isinstance(error, LaterFormat)


def _write(archive: Archive, sessions: Collection[Session], history: History) -> Counter[str]:
    by_id, extents = {each.review.session_id: each for each in sessions}, Counter[str]()
    requests = {
        key: DiffRequest(each.pull, each.review.head_sha or "", {thread.path for thread in each.threads})
        for key, each in by_id.items()
    }
    for key, diff in reviewed_diffs(history, requests):
        if by_id[key].threads or diff.extent == "whole":  # with no findings, only a whole diff is of any use
            review = replace(by_id[key].review, base_sha=diff.base, diff_extent=diff.extent)
            archive.add_mined(review, diff.patch, diff.files)
            extents[diff.extent] += 1
    return extents
