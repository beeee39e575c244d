"""The rules that keep a note out by its path."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from pathspec import GitIgnoreSpec

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import NOT_UTF8, read_text
from daydreamd.core.ingest.words import fold

DEFAULT_EXCLUDES = ["*credential*", "*secret*", "*password*", "*paperwork*", "MEMORY.md"]
IGNORE_FILE = ".daydreamdignore"


class Exclusions:
    def __init__(self, root: Path, patterns: Iterable[str] | None = None) -> None:
        self._root = root if root.is_dir() else root.parent
        self._real_root = self._root.resolve()
        self._globs = {pattern: self._glob(pattern) for pattern in [*DEFAULT_EXCLUDES, *(patterns or [])]}
        self._ignores: dict[Path, GitIgnoreSpec] = {}

    def rule(self, path: str) -> str | None:
        """Why the note at this path below the root is excluded, if it is."""
        parts = fold(path).split("/")
        runs = ["/".join(parts[start:end]) for end in range(1, len(parts) + 1) for start in range(end)]
        for pattern, glob in self._globs.items():
            if glob in runs or any(fnmatchcase(run, glob) for run in runs):
                return f"matches {pattern}"
        return f"listed in {IGNORE_FILE}" if self._is_ignored(self._real_root / path.lstrip("/")) else None

    def _is_ignored(self, note: Path) -> bool:
        """As in git, a file in any folder above the note counts, even above the root."""
        specs = ((folder, spec) for folder in note.parents if (spec := self._ignore(folder)).patterns)
        return any(spec.match_file(fold(note.relative_to(folder).as_posix())) for folder, spec in specs)

    def _glob(self, pattern: str) -> str:
        below = pattern.strip().replace("\\", "/")
        if below.startswith("~/"):
            below = f"{Path.home().as_posix()}{below[1:]}"
        for prefix in (f"{self._real_root.as_posix()}/", f"{self._root.absolute().as_posix()}/", "./", "**/"):
            below = below.removeprefix(prefix)
        return fold(below).replace("/**/", "/*").strip("/")

    def _ignore(self, folder: Path) -> GitIgnoreSpec:
        if folder not in self._ignores:
            self._ignores[folder] = _read_ignore_file(folder / IGNORE_FILE)
        return self._ignores[folder]


def _read_ignore_file(file: Path) -> GitIgnoreSpec:
    try:
        text = read_text(file) if os.path.lexists(file) else ""
        if "\0" in text:
            raise ValueError(f"it {NOT_UTF8}")
        return GitIgnoreSpec.from_lines(line.strip() for line in fold(text).split("\n"))
    except (OSError, ValueError) as error:  # carrying on would send what the file was meant to hold back
        raise DaydreamError(f"Cannot use {file}: {error}") from error
