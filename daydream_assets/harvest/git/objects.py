"""Reading objects from a repository that has many packs."""

from contextlib import suppress

from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID, hex_to_sha
from dulwich.pack import Pack, PackFileDisappeared


class ObjectReader:
    """Tries first the pack that had the last object. dulwich tries all in a fixed order, and each fetch adds one."""

    def __init__(self, store: DiskObjectStore) -> None:
        self._store = store
        self._packs: list[Pack] = []

    def read(self, name: ObjectID) -> bytes:
        """Raises `KeyError` if it is not there."""
        binary = hex_to_sha(name)
        for position, pack in enumerate(self._packs):
            with suppress(KeyError, PackFileDisappeared):
                content = pack.get_raw(binary)[1]
                self._packs.insert(0, self._packs.pop(position))
                return content
        self._packs += [pack for pack in self._store.packs if not any(pack is known for known in self._packs)]
        return self._store.get_raw(name)[1]
