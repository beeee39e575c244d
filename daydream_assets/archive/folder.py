import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from daydream_assets.archive import formats
from daydream_assets.archive.findings import Finding, join_findings
from daydream_assets.errors import DamagedRun
from daydreamd.common.files import write_whole

if TYPE_CHECKING:
    from daydream_assets.archive.patches import Hunk

T = TypeVar("T")
MANIFEST, TRAJECTORY, DIFF, FIX = "manifest.json", "trajectory.json", "diff.patch", "recommended.patch"
FINDINGS, ITEMS, VERDICTS = "findings.json", "deep/merged-items.json", "deep/recommendation-verdicts.json"
REVIEWS = ("review-output.md", "deep/review-output.md")
STACK_RECORDS = re.compile(r"deep/stack-([^#]+?)(?:#.*)?-records\.json")
MAX_TRAJECTORY_MB, MAX_FILE_MB = 256, 32


class Unparsable(DamagedRun):
    pass


class RunFolder:
    """The files of one run. Links that leave `boundary` are not followed."""

    def __init__(self, path: str, boundary: Path) -> None:
        self.path, self._boundary = path, boundary
        try:
            self._entries = {entry.name: entry for entry in os.scandir(path)}
        except OSError as error:
            raise DamagedRun(f"its folder cannot be read: {error}") from error

    def has(self, name: str) -> bool:
        return name in (self._deep_files if name.startswith("deep/") else self._entries)

    def stamp(self, names: Iterable[str]) -> list[tuple[str, int, int]]:
        """Changes whenever one of these files, or a stack's records, does."""
        present = [*filter(self.has, names), *sorted(self._stack_files())]
        return [(name, (stat := self._stat(name)).st_size, stat.st_mtime_ns) for name in present]

    def manifest(self) -> dict[str, Any]:
        return self._json(MANIFEST, formats.Manifest).columns()

    def mined_version(self) -> int | None:
        return self._json(MANIFEST, formats.MinedVersion).mined_version

    def trajectory(self, kind: type[T], name: str = TRAJECTORY) -> T:
        return self._json(name, kind, MAX_TRAJECTORY_MB)

    def trajectory_names(self) -> list[str]:
        """The run's own, then its subagents'. They are found by listing, so no reference in a file is followed."""
        return [TRAJECTORY, *sorted(name for name in self._enter("trajectories") if name.endswith(".json"))]

    def review(self) -> str | None:
        return next((self.text(name) for name in REVIEWS if self.has(name)), None)

    def findings(self) -> list[Finding]:
        items = self._json(ITEMS, formats.MergedItemsFile).items if self.has(ITEMS) else None
        return join_findings(self.posted_findings(), items or [], self.verdicts or [])

    def posted_findings(self) -> list[formats.PostedFinding]:
        return (self._json(FINDINGS, formats.FindingsFile).of_the_review() if self.has(FINDINGS) else None) or []

    def analysis_state(self) -> str | None:
        """`complete`, `incomplete` or `failed`, from Daydream's later versions."""
        try:
            result = self._json(FINDINGS, formats.FindingsEnding).terminal_result if self.has(FINDINGS) else None
        except DamagedRun:  # whoever reads the findings reports it
            return None
        return result.analysis_state if result else None

    @cached_property
    def verdicts(self) -> list[formats.Verdict] | None:
        """None when the file is there and does not parse."""
        try:
            listed = self._json(VERDICTS, formats.VerdictsFile).verdicts if self.has(VERDICTS) else None
        except Unparsable:
            return None
        return [each for each in listed or () if each]

    def findings_by_stack(self) -> tuple[Counter[str], bool]:
        """The counts, and whether every records file parses."""
        counts, valid = Counter[str](), True
        for name, stack in self._stack_files().items():
            try:
                records: Any = self._json(name, object)
                issues = records.get("issues") if isinstance(records, dict) else records  # a bare list before 0.27
                counts[stack] += len(issues) if isinstance(issues, list) else 0
            except Unparsable:
                valid = False
        return counts, valid

    def hunks(self, name: str) -> "list[Hunk]":
        from unidiff.errors import UnidiffParseError

        from daydream_assets.archive.patches import parse_hunks

        try:
            return parse_hunks(self.text(name)) if self.has(name) else []
        except (UnidiffParseError, UnicodeError) as error:
            raise Unparsable(f"{name} is not a whole patch") from error

    def text(self, name: str) -> str:
        return self._read(name).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def fill_base_sha(self, sha: str) -> str:
        """Returns the manifest's, since it may have one that the index lacks."""
        if isinstance(recorded := self.manifest().get("base_sha"), str):
            return recorded
        manifest = json.loads(self._read(MANIFEST))
        manifest["code_context"] = {**(manifest.get("code_context") or {}), "base_sha": sha}
        write_whole(Path(self.path, MANIFEST), json.dumps(manifest, indent=2).encode())
        return sha

    def _enter(self, subfolder: str) -> list[str]:
        try:
            entries = os.scandir(self._confined(subfolder).path) if self.has(subfolder) else ()
        except OSError as error:
            raise DamagedRun(f"{subfolder} cannot be read: {error.strerror}") from error
        found = {f"{subfolder}/{entry.name}": entry for entry in entries}
        self._entries |= found
        return list(found)

    @cached_property
    def _deep_files(self) -> list[str]:
        """Listed only when asked for, which most of a harvest's steps never do."""
        return self._enter("deep")

    def _stack_files(self) -> dict[str, str]:
        return {name: match[1] for name in self._deep_files if (match := STACK_RECORDS.fullmatch(name))}

    def _json(self, name: str, kind: type[T], max_mb: int = MAX_FILE_MB) -> T:
        try:
            return formats.decode(self._read(name, max_mb), kind)
        except RecursionError as error:
            raise Unparsable(f"{name} is nested too deeply") from error
        except ValueError as error:
            raise Unparsable(f"{name} does not parse: {error}") from error

    def _read(self, name: str, max_mb: int = MAX_FILE_MB) -> bytes:
        if not self.has(name) or not self._entries[name].is_file():
            raise DamagedRun(f"{name} is missing")
        if self._stat(name).st_size > max_mb << 20:
            raise DamagedRun(f"{name} is over the limit of {max_mb} MB")
        try:
            with open(self._confined(name), "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
                return file.readall()
        except OSError as error:
            raise DamagedRun(f"{name} cannot be read: {error.strerror}") from error

    def _stat(self, name: str) -> os.stat_result:
        try:
            return self._confined(name).stat()
        except OSError as error:
            raise DamagedRun(f"{name} cannot be read: {error.strerror}") from error

    def _confined(self, name: str) -> os.DirEntry[str]:
        entry = self._entries[name]
        if entry.is_symlink() and not Path(entry.path).resolve().is_relative_to(self._boundary):
            raise DamagedRun(f"{name} is a link that leads out of the archive")
        return entry
