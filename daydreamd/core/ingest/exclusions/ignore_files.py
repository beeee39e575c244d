"""A `.daydreamdignore`: gitignore's syntax, and also what a person who does not know it would mean."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import NOT_UTF8, read_text
from daydreamd.core.ingest.words import fold

IGNORE_FILE = ".daydreamdignore"
_AS_SAVED = (IGNORE_FILE, f"{IGNORE_FILE}.txt")  # Notepad and TextEdit add the suffix


class IgnoreFile:
    def __init__(self, folder: Path) -> None:
        lines = [line for name in _AS_SAVED for line in _lines(folder / name)]
        readings = {line: [*filter(_is_valid, _readings(line, folder))] for line in lines}
        self._spec = GitIgnoreSpec.from_lines(reading for line in lines for reading in readings[line])
        self.unmatched = {
            line: GitIgnoreSpec.from_lines(reading.removeprefix("!") for reading in readings[line]) for line in lines
        }

    def __bool__(self) -> bool:
        return bool(self._spec.patterns)

    def lists(self, path: str) -> bool:
        self.unmatched = {line: spec for line, spec in self.unmatched.items() if not spec.match_file(path)}
        return self._spec.match_file(path)


def _lines(file: Path) -> list[str]:
    try:
        text = read_text(file) if os.path.lexists(file) else ""
        if "\0" in text:
            raise ValueError(f"it {NOT_UTF8}")
    except (OSError, ValueError) as error:  # carrying on would send what the file was meant to hold back
        raise DaydreamError(f"Cannot use {file}: {error}") from error
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def _readings(line: str, folder: Path) -> Iterator[str]:
    """Every one of them withholds. Only a line's plain reading can let a note back in."""
    line = fold(line)
    uncommented = re.split(r"\s#|\s//", line)[0].strip()
    yield from [] if "[[" in line else [line]
    if line.startswith("!"):
        yield uncommented
        yield "\\" + uncommented  # a folder such as `!Inbox`, named so that it sorts first
        return
    for part in dict.fromkeys([uncommented, *re.split("[,;]", uncommented)]):
        if path := _as_path(part, folder):
            literal = re.sub(r"[\[\]]|^[!#]", r"\\\g<0>", path)
            yield from [literal, f"{literal}.md", f"{literal}.org", f"{literal}.txt"]
            yield from [] if path.startswith("!") else [path]
            yield from [f"**/pages/{literal}", f"**/pages/{literal}.*"] if "/" in path.rstrip("/") else []


def _as_path(written: str, folder: Path) -> str:
    """Without a list's dash, quotes or a wikilink's brackets, with forward slashes, and from the file's folder."""
    path = re.sub(r"^[-*] +", "", written.strip()).strip("\"'`\u201c\u201d\u2018\u2019")
    path = re.sub(r"^\[\[(.*)\]\]$", r"\1", path)
    path = re.sub(r"\\+", "/", re.sub(r"^\\(?=[!#])|\\(?= )", "", path))
    path = re.sub(r"^~(?=/)", lambda _: fold(Path.home().as_posix()), path)
    return re.sub(rf"^(?:{re.escape(fold(folder.as_posix()))}|\.)/", "/", path)


def _is_valid(pattern: str) -> bool:
    with suppress(ValueError, re.error):
        GitIgnoreSpec.from_lines([pattern])
        return True
    return False
