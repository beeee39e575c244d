"""Reading objects from a repository that has many packs."""

from collections.abc import Callable
from typing import TypeVar

from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID, RawObjectID, hex_to_sha
from dulwich.pack import Pack, PackFileDisappeared

T = TypeVar("T")


class ObjectReader:
    """Tries first the pack that had the last object. dulwich tries all in a fixed order, and each fetch adds one."""

    def __init__(self, store: DiskObjectStore) -> None:
        self._store = store
        self._packs = store.packs

    def find_new_packs(self) -> None:
        self._packs = [*(pack for pack in self._store.packs if id(pack) not in map(id, self._packs)), *self._packs]

    def is_packed(self, name: ObjectID) -> bool:
        return self._look_up(name, lambda pack, binary: pack.index.object_offset(binary)) is not None

    def read(self, name: ObjectID) -> bytes:
        """Raises `KeyError` if it is not there."""
        return (self._look_up(name, Pack.get_raw) or self._store.get_raw(name))[1]

    def _look_up(self, name: ObjectID, find: Callable[[Pack, RawObjectID], T]) -> T | None:
        binary = hex_to_sha(name)
        for position, pack in enumerate(self._packs):
            try:
                found = find(pack, binary)
            except (KeyError, PackFileDisappeared):
                continue
            if position:
                self._packs.insert(0, self._packs.pop(position))
            return found
        return None
