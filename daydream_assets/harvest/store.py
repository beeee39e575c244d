"""Harvest's cache: each run's evidence, and how far a sweep has come."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from sqlite3 import Connection

from msgspec import Struct

from daydream_assets.archive import Archive
from daydream_assets.cache import CacheTable, again_if_cache_cleared, open_cache, short_hash
from daydream_assets.harvest.evidence import Evidence, PullKey


class EvidenceSummary(Struct, kw_only=True, gc=False):
    """The gist of a run's evidence: enough to plan a sweep without reading all of it."""

    subject: str  # a digest of what was asked about
    looked_at: datetime
    settled: bool  # nothing about it is expected to change
    pull: PullKey | None
    url: str | None
    state: str | None
    threads: int
    hidden: str | None
    base_sha: str | None
    updated_at: datetime | None = None  # of the pull request, by GitHub's clock
    reviewed: str | None = None  # the commit, where it is not the run's own
    accounts: list[str] = []


class Store:
    def __init__(self, db: Connection, archive: Archive) -> None:
        self.db = db
        self.summaries = CacheTable(db, "looks", EvidenceSummary)
        self.evidence = CacheTable(db, "evidence", Evidence)
        self.listed_until = CacheTable(db, "listed_until", datetime)  # the newest update seen in each repository
        # Evidence follows an archive that moves. Progress does not, since a copy has its own.
        self.suffix = short_hash(str(archive.root))
        self.swept = CacheTable(
            db, f"swept_{self.suffix}", bool
        )  # done by a sweep that has not ended; true of a refresh
        self.errors = CacheTable(db, f"errors_{self.suffix}", str)  # why a run's last look failed
        self.annotation_errors = CacheTable(db, f"annotation_errors_{self.suffix}", str)


@contextmanager
def open_store(archive: Archive) -> Iterator[Store]:
    with open_cache(archive.cache / "evidence-1.db") as db:
        yield Store(db, archive)


@again_if_cache_cleared
def session_errors(archive: Archive) -> dict[str, str]:
    with open_store(archive) as store:
        errors = store.annotation_errors.all() | store.errors.all()
    return {key: errors[key] for key in archive.session_ids() if key in errors}
