"""A bare clone with commits and trees, whose files are fetched only when they are needed."""

import shutil
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from dulwich.client import HTTPProxyUnauthorized, HTTPUnauthorized
from dulwich.errors import GitProtocolError, HangupException, NotGitRepository
from dulwich.object_store import ObjectStoreGraphWalker
from dulwich.objects import ObjectID
from dulwich.refs import Ref
from dulwich.repo import Repo
from filelock import FileLock
from urllib3.exceptions import HTTPError, ReadTimeoutError

from daydream_assets.cache import short_hash
from daydream_assets.harvest.evidence import CouldNotLook
from daydream_assets.harvest.git.repository.history import DEFAULT_TIP, History, branch_refs, oid
from daydream_assets.harvest.git.repository.packs import declare_partial, keep_pack, merge_small_packs
from daydream_assets.harvest.git.repository.transport import git_client

DELTA_CACHE_BYTES = 2 << 20  # for each pack of each open clone; dulwich's default is 96 MB
# Clones download at the same time, and compute in turn. Otherwise their threads would swap at every object read.
_turn = threading.Semaphore()
Refs = Mapping[Ref, ObjectID | None]


class _Refused(CouldNotLook):
    """The server lacks one of the objects asked for."""


class Clone(History):
    def __init__(self, repo: Repo, url: str, token: str | None) -> None:
        super().__init__(repo)
        self._url = url
        self._client = git_client(url, token)
        self._branches: Refs | None = None

    def fetch_commits(self, branches: Collection[str], shas: Collection[str]) -> None:
        if self._branches is None:
            try:
                self._fetch_branches(branches, shas)
            except _Refused:
                self._fetch_branches(branches, [])
        self._fetch_those_that_exist(self._missing(shas))

    def fetch_blobs(self, ids: Collection[ObjectID]) -> None:
        if wanted := [each for each in ids if not self._objects.is_packed(each)]:
            # Told of any commit that we have, a server with bitmaps silently leaves out the files that it reaches.
            self._fetch(lambda _: wanted, haves=[], filter_spec=None)
            if not all(map(self._objects.is_packed, wanted)):
                raise CouldNotLook(f"{self._url} did not send all the files asked for")

    def _is_stored(self, name: ObjectID) -> bool:
        return self._objects.is_packed(name)

    def tips(self, name: str) -> list[str]:
        """Branches are as the remote has them now, so that a deleted one is gone."""
        found = [tip.decode() for ref in branch_refs(name) if (tip := (self._branches or {}).get(ref))]
        return found or super().tips(name)

    def _missing(self, shas: Collection[str]) -> list[ObjectID]:
        return sorted(oid(sha) for sha in shas if not self.has(sha))

    def _fetch_branches(self, branches: Collection[str], shas: Collection[str]) -> None:
        refs = [Ref(b"HEAD"), *(ref for branch in branches for ref in branch_refs(branch)[:1])]

        def wants(remote: Refs) -> list[ObjectID]:
            return self._missing({tip.decode() for ref in refs if (tip := remote.get(ref))}.union(shas))

        self._branches = self._fetch(wants, self._haves(), refs=refs)
        if tip := self._branches.get(Ref(b"HEAD")):
            self.repo.refs.add_packed_refs({DEFAULT_TIP: tip})

    def _fetch_those_that_exist(self, wanted: Sequence[ObjectID]) -> None:
        """One unknown commit fails its whole batch, and a force-pushed one may be gone."""
        try:
            if wanted:
                self._fetch(lambda _: list(wanted), self._haves())
        except _Refused:
            if half := len(wanted) // 2:
                self._fetch_those_that_exist(wanted[:half])
                self._fetch_those_that_exist(wanted[half:])

    def _haves(self) -> list[ObjectID]:
        tip = self.repo.refs.get_packed_refs().get(DEFAULT_TIP)
        return [tip] if tip and tip in self.repo.object_store else []

    def _fetch(
        self,
        wants: Callable[[Refs], list[ObjectID]],
        haves: list[ObjectID],
        refs: Sequence[bytes] = (b"HEAD",),
        filter_spec: bytes | None = b"blob:none",
    ) -> Refs:
        draft = Path(self.repo.object_store.pack_dir, "download.tmp")
        try:
            with draft.open("wb") as pack, self._network_faults(), _out_of_turn():
                result = self._client.fetch_pack(
                    self._url,
                    lambda refs, depth=None: wants(refs),
                    ObjectStoreGraphWalker(haves, lambda _: []),
                    pack.write,
                    ref_prefix=refs,
                    filter_spec=filter_spec,
                )
            if draft.stat().st_size:
                keep_pack(self.repo, draft)
                self._objects.find_new_packs()
        finally:
            draft.unlink(missing_ok=True)
        return result.refs

    @contextmanager
    def _network_faults(self) -> Iterator[None]:
        try:
            yield
        except NotGitRepository:
            raise CouldNotLook(f"{self._url} cannot be fetched: it is not there, or the token cannot see it") from None
        except (HTTPUnauthorized, HTTPProxyUnauthorized):
            raise CouldNotLook(f"{self._url} cannot be fetched: access was refused") from None
        except ReadTimeoutError:
            raise CouldNotLook(f"{self._url} cannot be fetched: the download stalled") from None
        except (GitProtocolError, HTTPError) as error:
            refused = isinstance(error, HangupException) or "not our ref" in str(error)
            raise (_Refused if refused else CouldNotLook)(f"{self._url} cannot be fetched: {error}") from None


@contextmanager
def _out_of_turn() -> Iterator[None]:
    _turn.release()
    try:
        yield
    finally:
        _turn.acquire()


def clone_folder(root: Path, url: str) -> Path:
    """Named by hash, so that no URL can lead out of `root`, or into the clones of Daydream's own harvest."""
    return root / "_blobless" / f"{short_hash(url)}.git"


@contextmanager
def open_clone(folder: Path, url: str, token: str | None, *, afresh: bool) -> Iterator[Clone]:
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(folder.with_suffix(".lock")), _turn:
        if afresh and folder.exists():
            shutil.rmtree(folder)
        merge_small_packs(folder)
        with Repo(folder) if folder.exists() else Repo.init_bare(folder, mkdir=True) as repo:
            repo.object_store.delta_base_cache_limit = DELTA_CACHE_BYTES
            declare_partial(repo, url)
            with closing(Clone(repo, url, token)) as clone:
                yield clone
