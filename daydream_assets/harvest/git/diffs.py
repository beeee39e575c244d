"""A pull request's change as it stood at one commit: from the merge base, with nothing that came later."""

from collections.abc import Collection, Iterator, Mapping
from posixpath import splitext
from typing import NamedTuple

from dulwich.diff_tree import TreeChange
from dulwich.objects import S_ISGITLINK, ObjectID, TreeEntry

from daydream_assets.archive.rows import DiffExtent
from daydream_assets.harvest.comparison.unified import file_patch
from daydream_assets.harvest.evidence import PullRequest
from daydream_assets.harvest.git.aftermath import base_before_merge
from daydream_assets.harvest.git.repository.history import History
from daydream_assets.harvest.git.versions import MOST_SUCCESSORS, most_alike

MOST_FILES, MOST_BYTES = 1_000, 8 << 20  # of a whole diff; past either, only the commented files are kept
BINARY_SUFFIXES = frozenset(  # never downloaded
    b".7z .a .avif .bin .bmp .class .dll .dylib .exe .gif .gz .ico .jar .jpeg .jpg .mov .mp3 .mp4 .onnx .otf .parquet "
    b".pdf .png .psd .so .sqlite .tar .tgz .tiff .ttf .wasm .wav .webm .webp .whl .woff .woff2 .xz .zip".split()
)


class DiffRequest(NamedTuple):
    pull: PullRequest
    commit: str
    commented: Collection[str]  # paths


class Diff(NamedTuple):
    extent: DiffExtent
    base: str | None = None
    patch: bytes = b""
    files: tuple[str, ...] = ()


class _Plan(NamedTuple):
    base: str
    changes: list[TreeChange]
    whole: bool


def reviewed_diffs(history: History, requests: Mapping[str, DiffRequest]) -> Iterator[tuple[str, Diff]]:
    """With one round of fetches, of the changed files alone."""
    pulls = [each.pull for each in requests.values()]
    history.fetch_commits((), {sha for pull in pulls for sha in (pull.head, pull.base, pull.merge_commit) if sha})
    history.fetch_commits((), {each.commit for each in requests.values() if each.commit})
    plans = {key: _plan(history, request) for key, request in requests.items()}
    history.fetch_blobs({blob for plan in plans.values() if plan for each in plan.changes for blob in _blobs(each)})
    for key, plan in plans.items():
        yield key, _diff(history, requests[key], plan) if plan else Diff("none")


def _plan(history: History, request: DiffRequest) -> _Plan | None:
    if not history.has(request.commit) or not (base := _fork_point(history, request)):
        return None
    changes = history.changes(base, request.commit)
    whole = len(changes) <= MOST_FILES
    return _Plan(base, changes if whole else _commented(changes, request), whole)


def _fork_point(history: History, request: DiffRequest) -> str | None:
    base = base_before_merge(history, request.commit, request.pull)
    return history.merge_base(request.commit, base) if base else None


def _diff(history: History, request: DiffRequest, plan: _Plan) -> Diff:
    changes, whole = _with_renames(history, plan.changes), plan.whole
    patch = b"".join(_patch(history, each) for each in changes)
    if len(patch) > MOST_BYTES:
        changes, whole = _commented(changes, request), False
        patch = b"".join(_patch(history, each) for each in changes)
    if len(patch) > MOST_BYTES or not changes:
        return Diff("none", plan.base)
    return Diff("whole" if whole else "commented files", plan.base, patch, tuple(map(_path, changes)))


def _with_renames(history: History, changes: list[TreeChange]) -> list[TreeChange]:
    """dulwich's detector would read the files that were not fetched."""
    deleted = {each.old.sha: each for each in changes if each.type == "delete" and each.old and _blobs(each)}
    renamed = {}
    for change in (each for each in changes if each.type == "add" and each.new and _blobs(each) and deleted):
        added = _entries(change)[0].sha
        likely = [added] if added in deleted else list(deleted) if len(deleted) <= MOST_SUCCESSORS else []
        if origin := most_alike(history, added, likely, _path(change)):
            renamed[change] = TreeChange("rename", deleted.pop(origin).old, change.new)
    gone = {each.old for each in renamed.values()}
    return [renamed.get(each, each) for each in changes if each.old not in gone]


def _patch(history: History, change: TreeChange) -> bytes:
    old_path, new_path = (entry.path.decode(errors="replace") if entry else None for entry in (change.old, change.new))
    old, new = (_text(history, entry) for entry in (change.old, change.new)) if _is_text(change) else (None, None)
    return file_patch(old_path, new_path, None if old is None or new is None else (old, new)).encode()


def _text(history: History, entry: TreeEntry | None) -> str | None:
    if entry and S_ISGITLINK(entry.mode):
        return f"Subproject commit {entry.sha.decode()}\n"
    return history.text(entry.sha if entry else None)


def _commented(changes: list[TreeChange], request: DiffRequest) -> list[TreeChange]:
    return [each for each in changes if _path(each) in request.commented]


def _entries(change: TreeChange) -> list[TreeEntry]:
    return [entry for entry in (change.new, change.old) if entry]


def _path(change: TreeChange) -> str:
    return _entries(change)[0].path.decode(errors="replace")


def _is_text(change: TreeChange) -> bool:
    return splitext(_entries(change)[0].path.lower())[1] not in BINARY_SUFFIXES


def _blobs(change: TreeChange) -> list[ObjectID]:
    """A submodule's entry names a commit of another repository."""
    return [each.sha for each in _entries(change) if not S_ISGITLINK(each.mode)] if _is_text(change) else []
