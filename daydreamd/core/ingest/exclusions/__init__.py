"""The rules that keep a note out by its path."""

import re
from collections.abc import Collection, Iterable, Iterator
from fnmatch import translate
from functools import cache
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from daydreamd.core.ingest.exclusions.editors import Rule, editor_rules
from daydreamd.core.ingest.exclusions.ignore_files import IGNORE_FILE, IgnoreFile
from daydreamd.core.ingest.words import fold

DEFAULT_EXCLUDES = ["*credential*", "*secret*", "*password*", "*paperwork*", "MEMORY.md"]
_OLD_COPY = re.compile(r"/logseq/(?:bak|version-files)/|(?:\.sync-conflict-|conflicted copy)[^/]*$")


class _Settings(NamedTuple):
    folder: Path
    ignore_file: IgnoreFile
    editor_rules: list[Rule]


class Exclusions(list[str]):
    """To an adapter, the list of globs that the user gave. `of` gives the rest back, so `load` needs no more."""

    def __init__(self, root: Path, patterns: Iterable[str] | None = None, includes: Iterable[str] = ()) -> None:
        super().__init__(patterns or [])
        self.root = root
        self._folder = root if root.is_dir() else root.parent
        self._real_folder = self._folder.resolve()
        self._includes, self._built_in = list(includes), list(DEFAULT_EXCLUDES)
        self._matched: set[str] = set()
        self._settings: dict[Path, _Settings] = {}
        self._glob, self._settings_above = cache(self._compiled), cache(self._find_settings)

    @classmethod
    def of(cls, root: Path, excludes: list[str] | None, built_in: Iterable[str] = ()) -> "Exclusions":
        """`built_in` are an adapter's own name rules, which `--include` lifts."""
        if not isinstance(excludes, cls):
            excludes = cls(root, excludes)
        elif excludes.root != root:
            excludes = cls(root, excludes, excludes._includes)
        excludes._built_in += built_in
        return excludes

    def rule(self, path: str) -> str | None:
        """Why the note at this path below the root is excluded, if it is."""
        spellings = {fold(path), _with_namespaces_as_folders(fold(path))}
        runs = {run for spelling in spellings for run in _runs(spelling)}
        given, included = self._matching(self, runs), self._matching(self._includes, runs)
        self._matched.update(given, included)
        patterns = [*([] if included else self._matching(self._built_in, runs)), *given]
        listed = [rule for spelling in sorted(spellings) for rule in self._listed(spelling, dirname(path).lstrip("/"))]
        return f"matches {patterns[0]}" if patterns else next(iter(listed), None)

    def is_built_in(self, rule: str) -> bool:
        """Whether `--include` would lift it."""
        return any(rule == f"matches {pattern}" for pattern in self._built_in if pattern not in self)

    def unmatched(self, rules_applied: Collection[str]) -> Iterator[str]:
        """What the user wrote that no path has matched. An ignore file above the root is about other folders too."""
        idle = (each for each in self if each not in self._matched and f"matches {each}" not in rules_applied)
        yield from map(idle_exclusion, idle)
        yield from (f"The inclusion {each!r} matches no note." for each in self._includes if each not in self._matched)
        for folder, file, _ in self._settings.values():
            if folder.is_relative_to(self._real_folder):
                where = (folder / IGNORE_FILE).relative_to(self._real_folder).as_posix()
                yield from (f"The line '{line}' of {where} matches nothing." for line in file.unmatched)

    def _matching(self, patterns: list[str], runs: set[str]) -> list[str]:
        return [pattern for pattern in patterns if any(map(self._glob(pattern).match, runs))]

    def _listed(self, spelling: str, folder: str) -> Iterator[str]:
        whole = f"{fold(self._real_folder.as_posix())}/{spelling.lstrip('/')}"
        if _OLD_COPY.search(whole):
            yield "is an old copy of a note"
        for settings in self._settings_above(folder):
            below = whole.removeprefix(fold(settings.folder.as_posix())).lstrip("/")
            if settings.ignore_file.lists(below):
                yield f"listed in {IGNORE_FILE}"
            yield from (rule for pattern, rule in settings.editor_rules if pattern.search(below))

    def _find_settings(self, below_root: str) -> list[_Settings]:
        """As in git, those in any folder above a note count, even above the root."""
        folders = [here := self._real_folder / below_root, *here.parents]
        for folder in folders:
            if folder not in self._settings:
                self._settings[folder] = _Settings(folder, IgnoreFile(folder), editor_rules(folder))
        return [each for each in map(self._settings.__getitem__, folders) if each.ignore_file or each.editor_rules]

    def _compiled(self, pattern: str) -> re.Pattern[str]:
        below = pattern.strip().replace("\\", "/")
        if below.startswith("~/"):
            below = f"{Path.home().as_posix()}{below[1:]}"
        for prefix in (f"{self._real_folder.as_posix()}/", f"{self._folder.absolute().as_posix()}/", "./", "**/"):
            below = below.removeprefix(prefix)
        glob = fold(below).replace("/**/", "/*").strip("/")
        return re.compile(rf"{re.escape(glob)}(?:\.md|\.org|\.txt)?\Z|{translate(glob)}")


def idle_exclusion(pattern: str) -> str:
    return f"The exclusion {pattern!r} held back no note."


def _runs(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:end]) for end in range(1, len(parts) + 1) for start in range(end)]


def _with_namespaces_as_folders(path: str) -> str:
    """Logseq keeps the page `Work/HR` in `Work___HR.md`, or before that in `Work%2FHR.md`."""
    return path.replace("___", "/").replace("%2f", "/")
