"""Finding and reading the files below a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from daydreamd.common.storage import NOT_UTF8, NotUtf8, digest, read_text
from daydreamd.core.ingest.documents import MORNING_MARKER, RUN_MARKER, Doc, Skipped
from daydreamd.core.ingest.exclusions import Exclusions
from daydreamd.core.ingest.formats import parse_file
from daydreamd.core.ingest.formats.markdown import Note
from daydreamd.core.ingest.marks import OUR_OWN

MAX_BYTES = 5_000_000
_INSTALLED = re.compile(r"node_modules|site-packages|__pycache__|.+\.(?:egg|dist)-info")


class Unusable(Exception):
    """One file is left out, for the reason given."""


def files_below(root: Path, skipped: list[Skipped]) -> Iterator[str]:
    """All but hidden files and daydreamd's own runs. A folder that is passed over goes into `skipped`."""

    def skip(folder: Path, rule: str) -> None:
        skipped.append(Skipped(f"{printable(folder.relative_to(root).as_posix())}/", rule))

    for parent, folders, files in os.walk(root, onerror=lambda error: skip(Path(error.filename), "cannot be read")):
        here = Path(parent)
        folders[:] = [] if RUN_MARKER in files else sorted(name for name in folders if not name.startswith("."))
        for folder in [here / name for name in folders]:
            if folder.is_symlink() or _INSTALLED.fullmatch(folder.name):
                skip(folder, "is a link" if folder.is_symlink() else "holds a program's files")
                folders.remove(folder.name)
        for name in [] if RUN_MARKER in files else files:
            if not name.startswith("."):
                yield (here / name).relative_to(root).as_posix()


def read_note(root: Path, name: str, exclusions: Exclusions) -> Note:
    note = parse_file(name, read_file(root, name, exclusions))
    if note.withheld:
        raise Unusable(note.withheld)
    return note


def read_file(root: Path, name: str, exclusions: Exclusions) -> str:
    file = root / name
    try:
        if rule := exclusions.rule(name) or _file_fault(file, root.resolve() / name):
            raise Unusable(rule)
        text = read_text(file)
    except OSError as error:
        raise Unusable(f"cannot be read: {error.strerror}") from error
    except NotUtf8 as error:
        raise Unusable(NOT_UTF8) from error
    if "\0" in text:
        raise Unusable("is not text")
    if MORNING_MARKER.search(text):
        raise Unusable(OUR_OWN)
    return text


def file_doc(root: Path, name: str, text: str) -> Doc:
    shown, file = printable(name), root.resolve() / name
    group = shown.partition("/")[0] if "/" in shown else None
    return Doc(file_id(name), shown, text, digest(text), shown, group, url=file.as_uri(), modified=file.stat().st_mtime)


def file_id(name: str) -> str:
    """It follows the path, so it survives edits, and identical notes keep ids of their own."""
    return f"doc-{digest(printable(name))[:12]}"


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _file_fault(file: Path, real: Path) -> str | None:
    if file.is_symlink() or os.path.realpath(file) != str(real):
        return "is a link"  # even one that stays inside could bring back an excluded note
    if not file.is_file():
        return "is not a file"
    return f"is over {MAX_BYTES // 10**6} MB" if file.stat().st_size > MAX_BYTES else None
