"""Values that can be made again, kept in SQLite. A damaged row is discarded, and so is a damaged file."""

import functools
import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Generic, ParamSpec, TypeVar

import msgspec
from filelock import FileLock

from daydream_assets.errors import DaydreamError

T = TypeVar("T")
P = ParamSpec("P")
NOT_DAMAGE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY")


class CacheCleared(DaydreamError):
    pass


class CacheTable(Generic[T]):
    """One table of typed values by key. A row that cannot be read is discarded, as if it had never been cached."""

    def __init__(self, db: sqlite3.Connection, name: str, kind: type[T]) -> None:
        db.execute(f"CREATE TABLE IF NOT EXISTS {name} (key TEXT PRIMARY KEY, crc INTEGER, value BLOB)")
        self._db, self._name, self._decoder = db, name, msgspec.msgpack.Decoder(kind)

    def get(self, key: str) -> T | None:
        return self._read("WHERE key = ?", key).get(key)

    def some(self, keys: Iterable[str]) -> dict[str, T]:
        return self._read("WHERE key IN (SELECT value FROM json_each(?))", msgspec.json.encode(list(keys)).decode())

    def all(self) -> dict[str, T]:
        return self._read()

    def intact_keys(self) -> set[str]:
        """By checksum alone, which is far quicker than decoding."""
        return {key for key, crc, value in self._rows() if zlib.crc32(value) == crc}

    def put(self, values: Mapping[str, T]) -> None:
        encoded = ((key, msgspec.msgpack.encode(value)) for key, value in values.items())
        rows = ((key, zlib.crc32(value), value) for key, value in encoded)
        with self._db:
            self._db.executemany(f"INSERT OR REPLACE INTO {self._name} VALUES (?, ?, ?)", rows)

    def discard(self, keys: Iterable[str]) -> None:
        with self._db:
            self._db.executemany(f"DELETE FROM {self._name} WHERE key = ?", ((key,) for key in keys))

    def clear(self) -> None:
        with self._db:
            self._db.execute(f"DELETE FROM {self._name}")

    def _rows(self, where: str = "", *keys: str) -> Iterator[tuple[str, int, bytes]]:
        return self._db.execute(f"SELECT key, crc, CAST(ifnull(value, '') AS BLOB) FROM {self._name} {where}", keys)

    def _read(self, where: str = "", *keys: str) -> dict[str, T]:
        values, unreadable = {}, []
        for key, crc, value in self._rows(where, *keys):
            if zlib.crc32(value) == crc:
                with suppress(msgspec.DecodeError):
                    values[key] = self._decoder.decode(value)
            if key not in values:
                unreadable.append(key)
        if unreadable:
            self.discard(unreadable)
        return values


@contextmanager
def open_cache(path: Path) -> Iterator[sqlite3.Connection]:
    """Hold the cache alone; a second process waits its turn."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # it holds private repositories' comments
    with FileLock(path.with_suffix(".lock"), is_singleton=True):
        try:
            with closing(sqlite3.connect(path)) as db:
                db.executescript("PRAGMA page_size = 16384; PRAGMA synchronous = OFF")  # checksums catch a power cut
                yield db
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith(NOT_DAMAGE):
                raise DaydreamError(f"Cannot use the cache {path}: {error}") from error
            path.unlink(missing_ok=True)
            raise CacheCleared(f"The cache {path} was damaged and has been cleared") from error


def again_if_cache_cleared(stage: Callable[P, T]) -> Callable[P, T]:
    @functools.wraps(stage)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return stage(*args, **kwargs)
        except CacheCleared:
            return stage(*args, **kwargs)

    return run


def short_hash(*parts: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(parts), digest_size=12).hexdigest()
