"""The files of a build, and any lineage. A reader never sees half a corpus, or a lineage that describes another one."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from daydream_assets.cache import short_hash
from daydream_assets.corpus.lineage import FileHash, Lineage
from daydream_assets.corpus.options import LINEAGE_FILE, SCHEMA_FILE
from daydream_assets.corpus.records.record import TrainingRecord, json_schema
from daydream_assets.errors import DaydreamError
from daydream_assets.options import absolute
from daydreamd.common.files import replacing, sha256_of, write_alongside, write_whole

EXPORT = "."  # an export's lineage describes the folder itself


def pretty_json(value: object) -> bytes:
    return (json.dumps(value, indent=2, sort_keys=True) + "\n").encode()


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """One writer a folder. The lock file lies elsewhere, so that the folder can be published as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(user_cache_path("daydream-assets") / f"{short_hash(str(folder))}.lock", is_singleton=True):
        yield


class LineageFiles:
    """`lineage.json` describes a folder's last build or export, and each of those keeps a copy of its own."""

    def __init__(self, folder: Path, corpus: str | None) -> None:
        """`corpus` is the name of a build's file, and None for an export."""
        self._folder, self._corpus = folder, corpus
        self.latest = folder / LINEAGE_FILE
        self.own = folder / f"{(corpus or 'export').removesuffix('.jsonl')}.{LINEAGE_FILE}"

    def refuse_others(self) -> None:
        for path in (self.latest, self.own):
            _refuse_unless(path, lambda document: "trajectory_set_hash" in document)
        if (other := _subject(self.own)) not in ("", self._corpus or EXPORT) and (self._folder / other).exists():
            raise DaydreamError(
                f"{self.own} describes {self._folder / other} and would be replaced; choose another name."
            )

    def remove(self) -> None:
        """Before the files that they describe are replaced."""
        self.latest.unlink(missing_ok=True)
        self.own.unlink(missing_ok=True)
        if self._corpus:
            shortened = (self._folder / self._corpus).with_suffix(f".{LINEAGE_FILE}")  # the name that 0.1.0 gave it
            if _subject(shortened) == self._corpus:
                shortened.unlink()

    def write(self, lineage: Lineage) -> None:
        self.refuse_others()
        for path in (self.own, self.latest):
            write_whole(path, pretty_json(lineage.document()))


class Output:
    def __init__(self, out: str) -> None:
        self.path = absolute(out)
        self._lineages = LineageFiles(self.path.parent, self.path.name)
        self.schema, self.lineage = self.path.with_name(SCHEMA_FILE), self._lineages.latest
        self.own_lineage = self._lineages.own
        if self.path.is_dir():
            raise DaydreamError(f"{self.path} is a folder; name a file, such as {self.path / 'daydream.jsonl'}.")

    def lock(self) -> AbstractContextManager[None]:
        return folder_lock(self.path.parent)

    def write_corpus(self, lines: Iterable[bytes]) -> list[FileHash]:
        with self.lock():
            self._refuse_others_files()
            with replacing(self.path) as file:
                sha256 = write_alongside(file, lines)  # a full disk shows here, while the old lineage still stands
                self._lineages.remove()
            return [FileHash(name=self.path.name, sha256=sha256), self.write_schema()]

    def write_schema(self) -> FileHash:
        with self.lock():
            self._refuse_others_files()
            self.lineage.unlink(missing_ok=True)
            write_whole(self.schema, pretty_json(json_schema(TrainingRecord)))
            return FileHash(name=SCHEMA_FILE, sha256=sha256_of(self.schema))

    def write_lineage(self, lineage: Lineage) -> None:
        with self.lock():
            self._lineages.write(lineage)

    def _refuse_others_files(self) -> None:
        """The files of Daydream's own build count as ours."""
        _refuse_unless(self.schema, lambda document: "trajectory_ref" in str(document.get("properties")))
        self._lineages.refuse_others()


def _refuse_unless(path: Path, is_ours: Callable[[dict[str, Any]], bool]) -> None:
    if path.exists() and not is_ours(_document(path)):
        raise DaydreamError(f"{path} is not from a build or an export, and would be replaced; name another folder.")


def _document(path: Path) -> dict[str, Any]:
    """Empty unless the file holds a JSON object."""
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def _subject(lineage: Path) -> str:
    """The corpus file that a lineage describes, or EXPORT. Empty if that cannot be told."""
    match _document(lineage):
        case {"counts": {"rows": rows}, "files": [{"name": str(name)}, *_]}:
            return EXPORT if rows else name
    return ""


def changed_files(folder: Path, lineage: Lineage) -> list[str]:
    paths = {folder / each.name: each for each in lineage.files}
    return [each.name for path, each in paths.items() if not path.is_file() or sha256_of(path) != each.sha256]
