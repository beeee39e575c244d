"""The rules that keep a note out by its path."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from daydreamd.core.words import fold
from daydreamd.errors import DaydreamError
from daydreamd.storage import read_text

DEFAULT_EXCLUDES = ["*credential*", "*secret*", "*password*", "*paperwork*", "MEMORY.md"]
IGNORE_FILE = ".daydreamdignore"


class Exclusions:
    def __init__(self, root: Path, patterns: Iterable[str] | None = None) -> None:
        self._root = root if root.is_dir() else root.parent
        self._globs = {pattern: self._glob(pattern) for pattern in [*DEFAULT_EXCLUDES, *(patterns or [])]}
        self._ignores: dict[PurePosixPath, GitIgnoreSpec] = {}

    def rule(self, path: str) -> str | None:
        """Why the note at this path below the root is excluded, if it is."""
        parts = fold(path).split("/")
        runs = ["/".join(parts[start:end]) for end in range(1, len(parts) + 1) for start in range(end)]
        for pattern, glob in self._globs.items():
            if glob in runs or any(fnmatchcase(run, glob) for run in runs):
                return f"matches {pattern}"
        note = PurePosixPath(path.lstrip("/"))
        ignored = any(self._ignore(up).match_file(fold(str(note.relative_to(up)))) for up in note.parents)
        return f"listed in {IGNORE_FILE}" if ignored else None

    def _glob(self, pattern: str) -> str:
        below = pattern.strip().replace("\\", "/")
        if below.startswith("~/"):
            below = f"{Path.home().as_posix()}{below[1:]}"
        for prefix in (f"{self._root.resolve().as_posix()}/", f"{self._root.absolute().as_posix()}/", "./", "**/"):
            below = below.removeprefix(prefix)
        return fold(below).replace("/**/", "/*").strip("/")

    def _ignore(self, folder: PurePosixPath) -> GitIgnoreSpec:
        if folder not in self._ignores:
            self._ignores[folder] = _read_ignore_file(self._root / folder / IGNORE_FILE)
        return self._ignores[folder]


def _read_ignore_file(file: Path) -> GitIgnoreSpec:
    try:
        lines = fold(read_text(file)).split("\n") if os.path.lexists(file) else []
        return GitIgnoreSpec.from_lines(line.strip() for line in lines)
    except (OSError, ValueError) as error:  # carrying on would send what the file was meant to hold back
        raise DaydreamError(f"Cannot use {file}: {error}") from error
