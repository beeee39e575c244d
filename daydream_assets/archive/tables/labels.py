"""Our own file in the archive: every observation, and the pull requests and base commits that were found for runs."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import timedelta
from importlib.resources import files
from operator import attrgetter
from pathlib import Path
from typing import Any

from filelock import FileLock
from msgspec.structs import replace

from daydream_assets.archive.rows import NO_VALUE, Observation
from daydream_assets.archive.tables.database import (
    OBSERVATION_KEY,
    Columns,
    Database,
    Sessions,
    create,
    reading,
    writing,
)
from daydream_assets.archive.tables.index import ROWS_A_TRANSACTION, Index
from daydream_assets.errors import DaydreamError, from_a_later_release
from daydream_assets.times import now, parse_time
from daydreamd.common.batches import batched

FILE = "daydream-assets.db"
FORMAT_VERSION = 1  # of the tables in labels.sql
LINK_COLUMNS = ("session_id", "pr_repo", "pr_number", "base_sha")


class Labels:
    """Readers also see the rows that only the index has. Writers first bring the two files level."""

    def __init__(self, root: Path, index: Index) -> None:
        self.path, self._index = root / FILE, index

    def create(self) -> None:
        if self.path.exists():
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_name(f".{FILE}.lock")):
                if not self.path.exists():
                    tables = files(__package__).joinpath("labels.sql").read_text(encoding="utf-8")
                    create(self.path, f"{tables} PRAGMA user_version = {FORMAT_VERSION};")
        except OSError as error:
            raise DaydreamError(f"Cannot create {self.path}: {error.strerror}") from error

    def refuse_later_format(self) -> None:
        with reading(self.path) as ours:
            if (version := ours.format_version()) > FORMAT_VERSION:
                raise DaydreamError(f"{self.path} {from_a_later_release(version, FORMAT_VERSION)}.")

    def observations(self, sessions: Sessions = None) -> Iterator[Observation]:
        with self._index.reading() as theirs, reading(self.path) as ours:
            missing = _observations_at(theirs, theirs.observation_keys(sessions) - ours.observation_keys(sessions))
            yield from heapq.merge(ours.observations(sessions), missing, key=attrgetter(*OBSERVATION_KEY))

    def observations_at(self, times: Mapping[str, str]) -> dict[str, Observation]:
        with reading(self.path) as ours:
            found = {row.session_id: row for row in _observations_at(ours, times.items())}
        if missing := {key for key in times.items() if key[0] not in found}:
            with self._index.reading() as theirs:
                found |= {row.session_id: row for row in _observations_at(theirs, missing)}
        return found

    def links(self, sessions: Sessions = None) -> dict[str, dict[str, Any]]:
        with reading(self.path) as ours:
            return ours.runs(LINK_COLUMNS, sessions)

    def people_labelled_since(self, position: int) -> dict[str, int]:
        self._bring_level()  # a label that Daydream wrote has no position until it is here
        with reading(self.path) as ours:
            return ours.people_labelled_since(position)

    def save_links(self, changes: Mapping[str, Columns]) -> None:
        self._bring_level()
        with writing(self.path) as ours:
            _save_links(ours, changes)
        self._index.update_runs(changes)

    def append(self, observations: Iterable[Observation]) -> dict[str, str]:
        self._bring_level()
        times: dict[str, str] = {}
        for batch in batched(observations, ROWS_A_TRANSACTION):
            with writing(self.path) as ours:
                stamps = _append(ours, batch)
            self._index.copy_observations(stamps, self.path)
            times |= stamps
        return times

    def _bring_level(self) -> None:
        """Take what only the index has, and give it what it lacks: it may be new, or a copy may have been cut short."""
        self.create()
        with writing(self.path) as ours, self._index.reading() as theirs:
            their_keys, their_links = theirs.observation_keys(), theirs.runs(LINK_COLUMNS)
            our_keys = ours.observation_keys(their_links.keys() | {key for key, _ in their_keys})  # none that was mined
            for row in _observations_at(theirs, their_keys - our_keys):
                ours.add_observation(row)
            our_links = ours.runs(LINK_COLUMNS, their_links)
            links = {key: with_links(row, our_links.get(key)) for key, row in their_links.items()}
            _save_links(ours, {key: row for key, row in links.items() if row != our_links.get(key)})
        self._index.update_runs({key: row for key, row in links.items() if row != their_links[key]})
        self._index.copy_observations(sorted({key for key, _ in our_keys - their_keys} & links.keys()), self.path)


def with_links(run: dict[str, Any], saved: Columns | None) -> dict[str, Any]:
    """What we saved only fills gaps. A pull request's number and repository go together."""
    if saved and saved["pr_number"] and run.get("pr_number") in NO_VALUE:
        run = run | {"pr_repo": saved["pr_repo"], "pr_number": saved["pr_number"]}
    if saved and saved["base_sha"] and run.get("base_sha") in NO_VALUE:
        run = run | {"base_sha": saved["base_sha"]}
    return run


def _save_links(ours: Database, changes: Mapping[str, Columns]) -> None:
    for session_id, columns in changes.items():
        ours.add_run({"session_id": session_id})
        ours.update_run(session_id, columns)


def _observations_at(db: Database, keys: Set[tuple[str, str]]) -> Iterator[Observation]:
    rows = db.observations({session_id for session_id, _ in keys})
    return (row for row in rows if (row.session_id, row.observed_at) in keys)


def _append(ours: Database, rows: Sequence[Observation]) -> dict[str, str]:
    """The time is part of the key and gives the order, so it must grow even if the clock does not."""
    earlier, stamps = defaultdict[str, list[str]](list), {}
    for key, time in ours.observation_keys([row.session_id for row in rows]):
        earlier[key].append(time)
    for row in rows:
        just_after = (parse_time(time) + timedelta(microseconds=1) for time in earlier[row.session_id])
        stamp = stamps[row.session_id] = max([now(), *just_after]).isoformat()
        earlier[row.session_id].append(stamp)
        ours.add_observation(replace(row, observed_at=stamp, valid_at=row.valid_at or stamp))
    return stamps
