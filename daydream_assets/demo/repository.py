from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import cast

from dulwich.object_store import MemoryObjectStore, commit_tree_changes
from dulwich.objects import Blob, Commit, ObjectID, Tree
from dulwich.refs import Ref
from dulwich.repo import Repo

from daydream_assets.harvest.evidence import Repository
from daydream_assets.harvest.git.repository.history import oid
from daydream_assets.harvest.github.recording import RecordedRepository

MAIN = "refs/heads/main"
FILE_MODE = 0o100644


class SampleRepository:
    """A git history and its pull requests, in memory until `save`."""

    def __init__(self, facts: Repository, created: datetime) -> None:
        self.slug, self.recorded = facts.slug, RecordedRepository(facts)
        self.refs: dict[str, str] = {}
        self.reviews = 0
        self.objects = MemoryObjectStore()
        self.commit(MAIN, None, {"README.md": f"# {facts.name}\n"}, created)

    def commit(
        self, ref: str, parent: str | None, files: Mapping[str, str | None], when: datetime, message: str = ""
    ) -> str:
        """A file whose text is None is deleted."""
        tree = Tree()
        self.objects.add_object(tree)
        start = cast(Commit, self.objects[oid(parent)]).tree if parent else tree.id
        changes = [(path.encode(), *self._entry(text)) for path, text in files.items()]
        commit = Commit()
        commit.tree = commit_tree_changes(self.objects, start, changes)
        commit.parents = [oid(parent)] if parent else []
        commit.author = commit.committer = b"Sample <sample@example.com>"
        commit.author_time = commit.commit_time = int(when.timestamp())
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = (message or f"Update {', '.join(files)}").encode()
        self.objects.add_object(commit)
        self.refs[ref] = commit.id.decode()
        return self.refs[ref]

    def save(self, folder: Path) -> None:
        """As a bare repository."""
        folder.parent.mkdir(parents=True, exist_ok=True)
        with Repo(folder) if folder.exists() else Repo.init_bare(folder, mkdir=True, default_branch=b"main") as repo:
            store = repo.object_store
            store.add_objects([(self.objects[each], None) for each in self.objects if each not in store])
            refs: dict[Ref, ObjectID | None] = dict.fromkeys(repo.refs.get_packed_refs())
            repo.refs.add_packed_refs(refs | {Ref(ref.encode()): oid(sha) for ref, sha in self.refs.items()})

    def _entry(self, text: str | None) -> tuple[int | None, ObjectID | None]:
        if text is None:
            return None, None
        blob = Blob.from_string(text.encode())
        self.objects.add_object(blob)
        return FILE_MODE, blob.id
