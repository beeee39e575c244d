"""Which pull requests have been mined, and as of when. Losing this costs only time."""

from collections.abc import Iterable, Iterator, Mapping, Set
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from daydream_assets.cache import CacheTable
from daydream_assets.harvest.evidence import PullKey, PullRequest
from daydream_assets.harvest.store import Store
from daydream_assets.mining.listing import Listed
from daydreamd.common.batches import batched

KEYS_A_READ = 1_000


class _Entry(Struct, array_like=True, gc=False):
    updated_at: datetime
    version: str
    sessions: list[str]


class MinedPulls:
    def __init__(self, store: Store, server: str, version: str) -> None:
        """What was mined under another `version` is mined again."""
        self._entries = CacheTable(store.db, f"mined_{store.suffix}", _Entry)
        self._refreshing = CacheTable(store.db, f"mined_refreshing_{store.suffix}", bool)
        self._server, self._version = server, version

    def begin_refresh(self) -> bool:
        """Make every pull request pending, unless a refresh that was stopped has already done so."""
        if self._refreshing.get(self._server):
            return False
        self._entries.put({name: replace(entry, version="") for name, entry in self._entries.all().items()})
        self._refreshing.put({self._server: True})
        return True

    def end_refresh(self) -> None:
        self._refreshing.discard([self._server])

    def pending(self, listed: Iterable[Listed], in_archive: Set[str], *, refresh: bool) -> Iterator[PullKey]:
        """Those that are new or updated. An open one counts only if it was mined while it was closed."""
        for batch in batched(listed, KEYS_A_READ):
            entries = self._entries.some(self._name(pull.key) for pull in batch)
            for pull in batch:
                entry = entries.get(self._name(pull.key))
                done = entry and not refresh and self._is_current(entry, pull) and in_archive >= set(entry.sessions)
                if not done and (pull.closed_at or entry):
                    yield pull.key

    def sessions(self, key: PullKey) -> list[str]:
        return entry.sessions if (entry := self._entries.get(self._name(key))) else []

    def record(self, sessions: Mapping[PullKey, list[str]], pulls: Mapping[PullKey, PullRequest]) -> None:
        times = {key: pulls[key].updated_at or pulls[key].created_at for key in sessions}
        self._entries.put({self._name(key): _Entry(times[key], self._version, ids) for key, ids in sessions.items()})

    def _is_current(self, entry: _Entry, pull: Listed) -> bool:
        return entry.version == self._version and entry.updated_at >= pull.updated_at

    def _name(self, key: PullKey) -> str:
        return f"{self._server} {key[0]}#{key[1]}"
