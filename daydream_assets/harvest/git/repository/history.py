"""Reading a repository. A clone adds the means to fetch; a person's checkout is never written to."""

import heapq
import re
import stat
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache

from dulwich.diff_tree import TreeChange
from dulwich.graph import find_merge_base
from dulwich.objects import Commit, ObjectID, TreeEntry
from dulwich.refs import Ref, check_ref_format
from dulwich.repo import Repo

from daydream_assets.archive.rows import SHA
from daydream_assets.harvest.comparison.source import Source
from daydream_assets.harvest.git.repository.objects import ObjectReader
from daydream_assets.harvest.git.repository.trees import differing_entries, entry_named

WINDOW = 20  # later commits that are named; with no bound, a run on a busy branch would change at every harvest
CLOCK_SKEW = 86_400
DEFAULT_TIP = Ref(b"refs/daydream/default")  # where a clone keeps the remote's default branch
DEFAULT_REFS = (DEFAULT_TIP, Ref(b"refs/remotes/origin/HEAD"))
MOST_BRANCHES = 30  # that are searched for work whose own branch is gone
MAX_FILE_BYTES = 4 << 20
DAYDREAM_TRAILER = re.compile(rb"^Daydream-Run: ", re.MULTILINE)


def oid(sha: str) -> ObjectID:
    return ObjectID(sha.encode())


def branch_refs(branch: str) -> list[Ref]:
    name = branch.removeprefix("refs/heads/").removeprefix("origin/")
    refs = [Ref(f"refs/heads/{name}".encode()), Ref(f"refs/remotes/origin/{name}".encode())]
    return [ref for ref in refs if check_ref_format(ref)]


class History:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._objects = ObjectReader(repo.object_store)
        self._read = self._objects.read
        self.commit = lru_cache(maxsize=4096)(self._commit)
        self._tree = lru_cache(maxsize=32)(self._read)
        self.blob_id = lru_cache(maxsize=8192)(self._blob_id)
        self._present: set[str] = set()
        self._walks: dict[str, _Walk] = {}
        self.source = lru_cache(maxsize=32)(self._source)
        self.merge_base = lru_cache(maxsize=512)(self._merge_base)
        self.added_files = lru_cache(maxsize=8)(self._added_files)
        self.recent_tips = cache(self._recent_tips)

    def close(self) -> None:
        """The caches refer back to this object, so they would otherwise last until a full garbage collection."""
        for cached in (self.commit, self._tree, self.blob_id, self.source, self.added_files):
            cached.cache_clear()
        self._walks.clear()

    def fetch_commits(self, branches: Collection[str], shas: Collection[str]) -> None:
        """A checkout has what it has."""

    def fetch_blobs(self, ids: Collection[ObjectID]) -> None:
        """A checkout has what it has."""

    def has(self, sha: str) -> bool:
        if sha and sha not in self._present and self._is_stored(oid(sha)):
            self._present.add(sha)
        return sha in self._present

    def _is_stored(self, name: ObjectID) -> bool:
        return name in self.repo.object_store

    def tips(self, name: str) -> list[str]:
        """The commits that a branch name, or a SHA, stands for here."""
        refs = self.repo.refs
        found = [name] if SHA.fullmatch(name) else [refs[ref].decode() for ref in branch_refs(name) if ref in refs]
        return self._newest(found)

    def base_tips(self, base_branch: str | None) -> list[str]:
        """Where merged work goes: the base branch or, if that is gone or only a SHA, the default one."""
        refs = self.repo.refs
        named = self.tips(base_branch) if base_branch and not SHA.fullmatch(base_branch) else []
        default = (refs[ref].decode() for ref in DEFAULT_REFS if ref in refs)
        return named or self._newest(default) or self.tips("main") or self.tips("master")

    def before_daydreams_commit(self, sha: str) -> str | None:
        """The parent of a commit that Daydream made."""
        commit = self.commit(sha)
        parent = commit.parents[0].decode() if len(commit.parents) == 1 else None
        return parent if parent and DAYDREAM_TRAILER.search(commit.message) and self.has(parent) else None

    def _commit(self, sha: str) -> Commit:
        return Commit.from_string(self._read(oid(sha)))

    def commits_after(self, head: str, tip: str) -> list[str] | None:
        """The first few, oldest first. None when `tip` does not descend from `head`."""
        if tip not in self._walks:
            self._walks[tip] = _Walk(self._newest_first(tip))
        return self._walks[tip].before(head, self.commit(head).commit_time - CLOCK_SKEW)

    def _merge_base(self, one: str, other: str) -> str | None:
        if self.commit(one).parents == [oid(other)]:
            return other
        return next((base.decode() for base in find_merge_base(self.repo, [oid(one), oid(other)])), None)

    def _blob_id(self, sha: str, path: str) -> ObjectID | None:
        """None when the commit has no such file. A missing tree is not that, and raises."""
        mode, found = stat.S_IFDIR, self.commit(sha).tree
        for name in path.encode().split(b"/"):
            if not stat.S_ISDIR(mode) or not (entry := entry_named(self._tree(found), name)):
                return None
            mode, found = entry
        return found if stat.S_ISREG(mode) else None

    def changes(self, before: str, after: str) -> list[TreeChange]:
        """The files that differ, by path. dulwich's `tree_changes` is several times slower in large folders."""
        return list(self._tree_changes(b"", self.commit(before).tree, self.commit(after).tree))

    def _tree_changes(self, folder: bytes, before: ObjectID | None, after: ObjectID | None) -> Iterator[TreeChange]:
        old, new = differing_entries(*(self._tree(tree) if tree else b"" for tree in (before, after)))
        for name in sorted(old.keys() | new.keys()):
            entries = [TreeEntry(folder + name, *side[name]) if name in side else None for side in (old, new)]
            was, now = (each if each and not stat.S_ISDIR(each.mode) else None for each in entries)
            if was or now:
                yield TreeChange("modify" if was and now else "add" if now else "delete", was, now)
            if any(trees := [each.sha if each and stat.S_ISDIR(each.mode) else None for each in entries]):
                yield from self._tree_changes(folder + name + b"/", *trees)

    def _added_files(self, before: str, after: str) -> dict[str, ObjectID]:
        added = (change.new for change in self.changes(before, after) if change.type == "add" and change.new)
        return {entry.path.decode(errors="replace"): entry.sha for entry in added if stat.S_ISREG(entry.mode)}

    def text(self, blob: ObjectID | None) -> str | None:
        """None for a binary or huge file."""
        content = self._read(blob) if blob else b""
        readable = len(content) <= MAX_FILE_BYTES and b"\0" not in content[:8000]  # as git tells a binary file
        return content.decode("utf-8-sig", errors="replace") if readable else None

    def _source(self, blob: ObjectID | None, path: str) -> Source | None:
        if (text := self.text(blob)) is None:
            return None
        return Source(path, [line.rstrip() for line in text.removesuffix("\n").split("\n")] if text else [])

    def _recent_tips(self) -> list[str]:
        return self._newest(tip.decode() for tip in self.repo.refs.as_dict(Ref(b"refs/heads")).values())[:MOST_BRANCHES]

    def _newest(self, shas: Iterable[str]) -> list[str]:
        return sorted(filter(self.has, set(shas)), key=lambda sha: (self.commit(sha).commit_time, sha), reverse=True)

    def _newest_first(self, tip: str) -> Iterator[tuple[str, int]]:
        seen, queue = {tip}, [(-self.commit(tip).commit_time, tip)]
        while queue:
            age, sha = heapq.heappop(queue)
            yield sha, -age
            for parent in {each.decode() for each in self.commit(sha).parents} - seen:
                seen.add(parent)
                if self.has(parent):  # a shallow checkout ends early
                    heapq.heappush(queue, (-self.commit(parent).commit_time, parent))


class _Walk:
    """A branch walked back only as far as asked, once for all the runs on it."""

    def __init__(self, commits: Iterator[tuple[str, int]]) -> None:
        self._commits = commits
        self._order: list[str] = []
        self._position: dict[str, int] = {}
        self._reached = float("inf")

    def before(self, sha: str, oldest: int) -> list[str] | None:
        while sha not in self._position and self._reached >= oldest and (step := next(self._commits, None)):
            self._position[step[0]], self._reached = len(self._order), step[1]
            self._order.append(step[0])
        if (position := self._position.get(sha)) is None:
            return None
        return self._order[max(0, position - WINDOW) : position][::-1]
