"""Where state lives, and how it is read and written."""

import hashlib
import os
import sqlite3
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from daydreamd.common.errors import DaydreamError
from daydreamd.common.files import write_whole

FORMAT = 1
NOT_UTF8 = "is not UTF-8: save it in that encoding"

Step = str | Callable[[sqlite3.Connection], None]


class NotUtf8(DaydreamError):
    pass


def home() -> Path:
    folder = Path(os.environ.get("DAYDREAMD_HOME") or "~/.daydreamd").expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def shipped(name: str) -> Path:
    """A folder at the top of the repository, which a wheel carries inside the package."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


def digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise NotUtf8(f"{path} {NOT_UTF8}.") from error


def write_text(path: Path, text: str) -> None:
    """Readers, and whoever comes after a crash, see the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, text.encode(errors="replace"), draft=uuid.uuid4().hex)


def check_format(found: object, path: Path, known: int = FORMAT) -> None:
    if found != known:
        raise DaydreamError(f"{path} has format {found}, and this release reads format {known}. Upgrade daydreamd.")


@contextmanager
def database(path: Path, *steps: Step) -> Iterator[sqlite3.Connection]:
    """One transaction, on a connection of its own so that any thread may open one.

    The first step makes the tables, and each later one changes them. A file's format is the number that it has had.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            if _format_of(connection) < len(steps):
                _upgrade(connection, steps)
            check_format(_format_of(connection), path, len(steps))
            yield connection
    except sqlite3.DatabaseError as error:
        raise DaydreamError(f"{path}: {error}") from error


def _upgrade(connection: sqlite3.Connection, steps: Sequence[Step]) -> None:
    connection.execute("BEGIN IMMEDIATE")
    done = _format_of(connection)  # another process may have got here first
    for number, step in enumerate(steps[done:], done + 1):
        if callable(step):
            step(connection)
        else:
            for statement in step.split(";"):  # `executescript` would commit
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")
    connection.commit()


def _format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
