"""A build's files. A reader never sees half a corpus, or a lineage that describes another one."""

import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from daydream_assets.cache import digest
from daydream_assets.corpus.lineage import FileHash, Lineage
from daydream_assets.corpus.options import LINEAGE_FILE, SCHEMA_FILE
from daydream_assets.corpus.records.record import TrainingRecord, json_schema
from daydream_assets.errors import DaydreamError
from daydream_assets.options import absolute
from daydreamd.common.files import replacing, sha256_of, write_alongside, write_whole


def pretty_json(value: object) -> bytes:
    return (json.dumps(value, indent=2, sort_keys=True) + "\n").encode()


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """One writer a folder. The lock file lies elsewhere, so that the folder can be published as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(user_cache_path("daydream-assets") / f"{digest(str(folder))}.lock", is_singleton=True):
        yield


class Output:
    def __init__(self, out: str) -> None:
        self.path = absolute(out)
        self.schema, self.lineage = self.path.with_name(SCHEMA_FILE), self.path.with_name(LINEAGE_FILE)
        self._own_lineage = self.path.with_suffix(f".{LINEAGE_FILE}")
        if self.path.is_dir():
            raise DaydreamError(f"{self.path} is a folder; name a file, such as {self.path / 'daydream.jsonl'}.")

    def lock(self) -> AbstractContextManager[None]:
        return folder_lock(self.path.parent)

    def write_corpus(self, lines: Iterable[bytes]) -> list[FileHash]:
        with self.lock():
            with replacing(self.path) as file:
                sha256 = write_alongside(file, lines)  # a full disk shows here, while the old lineage still stands
                self.lineage.unlink(missing_ok=True)
                self._own_lineage.unlink(missing_ok=True)
            return [FileHash(name=self.path.name, sha256=sha256), self.write_schema()]

    def write_schema(self) -> FileHash:
        with self.lock():
            self.lineage.unlink(missing_ok=True)
            write_whole(self.schema, pretty_json(json_schema(TrainingRecord)))
            return FileHash(name=SCHEMA_FILE, sha256=sha256_of(self.schema))

    def write_lineage(self, lineage: Lineage) -> None:
        with self.lock():
            for path in (self._own_lineage, self.lineage):
                write_whole(path, pretty_json(lineage.document()))


def changed_files(folder: Path, lineage: Lineage) -> list[str]:
    paths = {folder / each.name: each for each in lineage.files}
    return [each.name for path, each in paths.items() if not path.is_file() or sha256_of(path) != each.sha256]
