import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, NamedTuple

from filelock import FileLock

from daydream_assets.archive import index
from daydream_assets.archive.folder import RunFolder
from daydream_assets.archive.rows import SESSION_ID, Observation, Run
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.options import ArchiveOptions
from daydream_assets.slugs import checked_slug
from daydreamd.common.batches import batched

ROWS_A_TRANSACTION = 500  # Daydream's own writes wait for each


class Listing(NamedTuple):
    runs: dict[str, Run]  # by session id, in its order
    damaged: dict[str, str]  # why each of the others cannot be read
    unindexed: list[str]  # the runs that have a folder and no row


class Archive:
    def __init__(self, options: ArchiveOptions) -> None:
        self.root = options.archive_root()
        self.cache_root = options.cache_root()
        self.cache = self.cache_root / "daydream-assets"  # apart from the files of Daydream's own harvest
        self._index = self.root / "index.db"
        self._runs = self.root / "runs"
        if not self._index.is_file() and not self._runs.is_dir():
            raise DaydreamError(
                f"There is no Daydream archive at {self.root}: it has neither index.db nor runs/. "
                "Name yours with --archive-dir or DAYDREAM_ARCHIVE_DIR, or try `daydream demo`."
            )

    def session_ids(self) -> list[str]:
        with index.reading(self._index) as db:
            indexed = {str(row["session_id"]) for row in db.rows("runs", ["session_id"])}
        return sorted(indexed | self._folders.keys())

    def find(self, prefix: str) -> Run:
        """The one run whose session id is `prefix` or starts with it."""
        matches = [each for each in self.session_ids() if prefix and each.startswith(prefix)]
        if not matches:
            raise DaydreamError(f"No run in {self.root} has a session id that starts with {prefix!r}.")
        if len(matches) > 1 and prefix not in matches:
            shown = ", ".join(matches[:5]) + (", …" if len(matches) > 5 else "")
            raise DaydreamError(f"The prefix {prefix!r} is ambiguous: it matches {len(matches)} runs ({shown}).")
        listing = self.listing(matches[:1])
        if not listing.runs:
            raise DamagedRun(f"The run {matches[0]} cannot be read: {listing.damaged[matches[0]]}.")
        return listing.runs[matches[0]]

    def listing(self, sessions: Collection[str] | None = None) -> Listing:
        """Every run, or those asked for. What the index lacks, a row or a column, comes from the manifest."""
        with index.reading(self._index) as db:
            rows = {str(row["session_id"]): row for row in db.rows("runs", Run.__struct_fields__, sessions)}
        listing = Listing({}, {}, [])
        for session_id in sorted(rows.keys() | self._folders.keys() if sessions is None else sessions):
            try:
                listing.runs[session_id] = self._run(session_id, rows.get(session_id, {}))
            except DamagedRun as error:
                listing.damaged[session_id] = str(error)
        listing.unindexed.extend(session_id for session_id in listing.runs if session_id not in rows)
        return listing

    def folder(self, run: Run) -> RunFolder:
        return self._folder(run.session_id, run.archive_path)

    def observations(self, sessions: Collection[str] | None = None) -> Iterator[Observation]:
        with index.reading(self._index) as db:
            yield from db.observations(sessions)

    def people_labelled_since(self, position: int) -> dict[str, int]:
        with index.reading(self._index) as db:
            return db.people_labelled_since(position)

    def user_list(self, name: str) -> set[str]:
        """A file of OWNER/REPO lines in the root. A line that cannot be read stops the build, lest it let one in."""
        path = self.root / name
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() if path.exists() else []
        slugs = set()
        for number, line in enumerate(lines, 1):
            try:
                if entry := line.partition("#")[0].strip():
                    slugs.add(checked_slug(entry))
            except ValueError as error:
                raise DaydreamError(f"{path}, line {number}: {error}. Write one a line, in UTF-8.") from error
        return slugs

    def lock(self, *, unless: bool = False) -> AbstractContextManager[object]:
        """Held by whoever reads observations in order to append others."""
        return nullcontext() if unless else FileLock(self.root / ".daydream-assets.lock", is_singleton=True)

    def adopt(self, sessions: Iterable[str]) -> None:
        """Give run folders their row in the index."""
        for batch in batched(sessions, ROWS_A_TRANSACTION):
            rows = [self._index_row(session_id) for session_id in batch]
            with index.writing(self._index) as db:
                for row in rows:
                    db.add_run(row)

    def update_runs(self, changes: Mapping[str, index.Columns]) -> None:
        for batch in batched(changes, ROWS_A_TRANSACTION):
            with index.writing(self._index) as db:
                for session_id in batch:
                    db.update_run(session_id, changes[session_id])

    def append(self, observations: Iterable[Observation]) -> dict[str, str]:
        """Returns when each session was observed."""
        times = {}
        for batch in batched(observations, ROWS_A_TRANSACTION):
            with index.writing(self._index) as db:
                for observation in batch:
                    times[observation.session_id] = db.append(observation).observed_at
        return times

    @cached_property
    def _folders(self) -> dict[str, os.DirEntry[str]]:
        entries = os.scandir(self._runs) if self._runs.is_dir() else ()
        return {each.name: each for each in entries if each.is_dir() and not each.name.startswith(".")}

    def _run(self, session_id: str, row: dict[str, Any]) -> Run:
        if len(row) < len(Run.__struct_fields__):
            row = self._folder(session_id, row.get("archive_path")).manifest() | row | {"session_id": session_id}
        return Run.from_columns(row.items())

    def _folder(self, session_id: str, archive_path: str | None) -> RunFolder:
        if not SESSION_ID.fullmatch(session_id):
            raise DamagedRun(f"the session id {session_id!r} is not a plain folder name")
        entry = self._folders.get(session_id)
        if entry and not entry.is_symlink():
            return RunFolder(entry.path, self.root)
        path = (self._runs / session_id if entry or not archive_path else self.root / archive_path).resolve()
        if not path.is_relative_to(self.root):
            raise DamagedRun(f"its folder runs/{session_id} " + ("leads out of the archive" if entry else "is missing"))
        return RunFolder(str(path), self.root)

    def _index_row(self, session_id: str) -> dict[str, Any]:
        columns = {"run_flow": "unknown"} | self._folder(session_id, None).manifest()
        row = {name: json.dumps(value) if isinstance(value, list | dict) else value for name, value in columns.items()}
        return row | {"session_id": session_id, "archive_path": str(self._runs / session_id)}
