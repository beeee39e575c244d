import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from daydreamd.common.batches import batched
from daydreamd.common.errors import DaydreamError

LINES_A_WRITE, WRITES_AHEAD = 250, 4


@contextmanager
def replacing(path: Path, draft: str = "partial") -> Iterator[BinaryIO]:
    """Write `path` whole or not at all.

    A fixed name for the draft lets the next writer clear what a killed one left. A caller with no lock names its own.
    """
    partial = path.with_name(f".{path.name}.{draft}")
    partial.unlink(missing_ok=True)
    try:
        with partial.open("xb", buffering=1 << 20) as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise DaydreamError(f"Cannot write {path}: {error.strerror}") from error
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, draft: str = "partial") -> None:
    with replacing(path, draft) as file:
        file.write(content)


def write_alongside(file: BinaryIO, lines: Iterable[bytes]) -> str:
    """Hash, write and sync on another core while the next lines are made. Returns the SHA-256."""
    content = hashlib.sha256()

    def store(chunk: bytes) -> None:
        content.update(chunk)
        file.write(chunk)
        file.flush()
        os.fsync(file.fileno())

    with ThreadPoolExecutor(1) as writer:
        storing: list[Future[None]] = []  # the thread starts after the first lines, whose maker may need to fork
        for batch in batched(lines, LINES_A_WRITE):
            storing.append(writer.submit(store, b"".join(batch)))
            if len(storing) > WRITES_AHEAD:
                storing.pop(0).result()
        for each in storing:
            each.result()
    return content.hexdigest()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
