import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from daydream_assets.archive import mined
from daydream_assets.archive.endings import with_ending
from daydream_assets.archive.folder import MANIFEST, RunFolder
from daydream_assets.archive.rows import RUN_COLUMNS, SESSION_ID, MinedReview, Observation, Run
from daydream_assets.archive.tables.database import Columns
from daydream_assets.archive.tables.index import Index
from daydream_assets.archive.tables.labels import Labels, with_links
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.options import ArchiveOptions
from daydream_assets.slugs import checked_slug


class Listing(NamedTuple):
    runs: dict[str, Run]  # by session id, in its order
    damaged: dict[str, str]  # why each of the others cannot be read
    unindexed: list[str]  # the runs that have a folder and no row


class Archive:
    def __init__(self, options: ArchiveOptions, *, create: bool = False, may_be_absent: bool = False) -> None:
        """With `create`, a folder that is empty or not there becomes an archive."""
        self.root = options.archive_root()
        self.cache_root = options.cache_root()
        self.cache = self.cache_root / "daydream-assets"  # apart from the files of Daydream's own harvest
        self._index = Index(self.root)
        self._labels = Labels(self.root, self._index)
        self._runs = self.root / "runs"
        self._labels.refuse_later_format()  # before any file of the archive is written
        if create:
            self._labels.create()
        has_files = self._index.path.is_file() or self._labels.path.is_file() or self._runs.is_dir()
        if not (may_be_absent or has_files or (self.root / mined.FOLDER).is_dir() or self._folders):
            raise DaydreamError(
                f"There is no Daydream archive at {self.root}: it has no index.db, no runs/ and no run's folder. "
                "Name yours with --archive-dir or DAYDREAM_ARCHIVE_DIR, start one with `daydream corpus mine`, "
                "or try `daydream demo`."
            )

    def session_ids(self) -> list[str]:
        """Of Daydream's runs and of mined reviews."""
        with self._index.reading() as db:
            return sorted(db.runs(["session_id"]).keys() | self._folders.keys() | self.mined_ids())

    def mined_ids(self) -> set[str]:
        return mined.mined_ids(self.root)

    def is_mined(self, session_id: str) -> bool:
        return session_id not in self._folders and os.path.isdir(self._mined_path(session_id))  # noqa: PTH112

    def mined(self, session_id: str) -> MinedReview:
        return mined.read_mined(self._mined_folder(session_id), session_id)

    def add_mined(self, review: MinedReview, diff: bytes, changed_files: Sequence[str]) -> None:
        mined.write_mined(self.root, review, diff, changed_files)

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
        """Daydream's runs, or the sessions of either kind that are asked for.

        What the index lacks, a row or a column, comes from the manifest.
        """
        with self._index.reading() as db:
            rows = db.runs(RUN_COLUMNS, sessions)
        listing, links = Listing({}, {}, []), self._labels.links(sessions)
        for session_id in sorted(rows.keys() | self._folders.keys() if sessions is None else sessions):
            try:
                if session_id not in rows and self.is_mined(session_id):
                    listing.runs[session_id] = self.mined(session_id)
                    continue
                listing.runs[session_id] = self._run(session_id, rows.get(session_id, {}), links.get(session_id))
                listing.unindexed.extend([] if session_id in rows else [session_id])
            except DamagedRun as error:
                listing.damaged[session_id] = str(error)
        return listing

    def folder(self, run: Run) -> RunFolder:
        if isinstance(run, MinedReview):
            return self._mined_folder(run.session_id)
        return self._folder(run.session_id, run.archive_path)

    def usual_folder(self, session_id: str) -> RunFolder:
        """A run's, found without the index. Where there is one, `folder` gives the same."""
        return self._folder(session_id, None)

    def observations(self, sessions: Collection[str] | None = None) -> Iterator[Observation]:
        """Session by session, oldest first."""
        return self._labels.observations(sessions)

    def observations_at(self, times: Mapping[str, str]) -> dict[str, Observation]:
        """Each session's one that has that `observed_at`."""
        return self._labels.observations_at(times)

    def people_labelled_since(self, position: int) -> dict[str, int]:
        """The sessions that a person labelled after that position among the observations, each with its own."""
        return self._labels.people_labelled_since(position)

    def user_list(self, name: str) -> set[str]:
        """A file of OWNER/REPO lines in the root. A line that cannot be read stops the build, lest it let one in."""
        slugs = set()
        for number, entry in self.user_lines(name):
            try:
                slugs.add(checked_slug(entry))
            except ValueError as error:
                message = f"{self.root / name}, line {number}: {error}. Write one a line, in UTF-8."
                raise DaydreamError(message) from error
        return slugs

    def user_lines(self, name: str) -> list[tuple[int, str]]:
        """The numbered entries of a file in the root, without comments."""
        path = self.root / name
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() if path.exists() else []
        return [(number, entry) for number, line in enumerate(lines, 1) if (entry := line.partition("#")[0].strip())]

    def lock(self, *, unless: bool = False) -> AbstractContextManager[object]:
        """Held by whoever reads observations in order to append others."""
        return nullcontext() if unless else FileLock(self.root / ".daydream-assets.lock", is_singleton=True)

    def adopt(self, sessions: Iterable[str]) -> None:
        """Give run folders their row in the index, if there is one that holds labels."""
        self._index.add_runs(sessions, self._index_row)

    def update_runs(self, changes: Mapping[str, Columns]) -> None:
        """Save the `pr_repo`, `pr_number` and `base_sha` that were found for runs that had none."""
        self._labels.save_links(changes)

    def append(self, observations: Iterable[Observation]) -> dict[str, str]:
        """Returns when each session was observed."""
        return self._labels.append(observations)

    @cached_property
    def _folders(self) -> dict[str, os.DirEntry[str]]:
        """Daydream writes them into runs/. A download from a dataset hub has them at the root."""
        at_root = {name: each for name, each in _subfolders(self.root).items() if _has_manifest(each)}
        return at_root | _subfolders(self._runs)

    def _run(self, session_id: str, row: dict[str, Any], links: Columns | None) -> Run:
        if len(row) < len(RUN_COLUMNS) or row["pipeline_status"] == "partial":
            folder = self._folder(session_id, row.get("archive_path"))
            row = with_ending(folder.manifest() | row | {"session_id": session_id}, folder)
        return Run.from_columns(with_links(row, links).items())

    def _folder(self, session_id: str, archive_path: str | None) -> RunFolder:
        if not SESSION_ID.fullmatch(session_id):
            raise DamagedRun(f"the session id {session_id!r} is not a plain folder name")
        entry = self._folders.get(session_id)
        if entry and not entry.is_symlink():
            return RunFolder(entry.path, self.root)
        path = (self.root / (entry or archive_path or self._runs / session_id)).resolve()
        if not path.is_relative_to(self.root):
            raise DamagedRun(
                "its folder leads out of the archive" if entry else f"its folder runs/{session_id} is missing"
            )
        return RunFolder(str(path), self.root)

    def _mined_path(self, session_id: str) -> str:
        return f"{self.root}/{mined.FOLDER}/{session_id}"

    def _mined_folder(self, session_id: str) -> RunFolder:
        path = self._mined_path(session_id)
        if not SESSION_ID.fullmatch(session_id) or os.path.islink(path):  # noqa: PTH114
            raise DamagedRun("its folder leads out of the archive")
        return RunFolder(path, self.root)

    def _index_row(self, session_id: str) -> dict[str, Any]:
        folder = self.usual_folder(session_id)
        columns = with_ending({"run_flow": "unknown"} | folder.manifest(), folder)
        row = {name: json.dumps(value) if isinstance(value, list | dict) else value for name, value in columns.items()}
        return row | {"session_id": session_id, "archive_path": folder.path}


def _has_manifest(folder: os.DirEntry[str]) -> bool:
    return os.path.lexists(Path(folder, MANIFEST))  # unlike Path.exists, it passes over a folder that we may not enter


def _subfolders(path: Path) -> dict[str, os.DirEntry[str]]:
    entries = os.scandir(path) if path.is_dir() else ()
    return {each.name: each for each in entries if each.is_dir() and not each.name.startswith(".")}
