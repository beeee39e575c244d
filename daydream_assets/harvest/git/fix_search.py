"""Reads the files that Daydream's fix touches, before and after, for `comparison.fix_landed` to compare."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dulwich.objects import ObjectID

from daydream_assets.archive.patches import Edit, Hunk
from daydream_assets.harvest.comparison.fix_landed import Landing, hunks_landed
from daydream_assets.harvest.comparison.source import Source
from daydream_assets.harvest.evidence import EditFate
from daydream_assets.harvest.git.repository.history import History
from daydream_assets.harvest.git.versions import Versions


class FixSearch:
    """Fetch its `blobs` before asking for `fates`."""

    def __init__(self, history: History, hunks: Sequence[Hunk], reviewed: str | None, final: str | None) -> None:
        self._history, self._reviewed_is_gone = history, reviewed is None
        self._hunks = defaultdict[str, list[Hunk]](list)
        for hunk in hunks:
            self._hunks[hunk.path].append(hunk)
        paths = {hunk.path: hunk.new_path for hunk in hunks}
        self._versions = {old: Versions.of(history, old, reviewed, final, new) for old, new in paths.items() if final}

    def blobs(self) -> Iterator[ObjectID]:
        return (blob for each in self._versions.values() for blob in each.blobs())

    def fates(self) -> list[EditFate]:
        landings = (
            pair for path, hunks in self._hunks.items() for pair in zip(hunks, self._landings(path), strict=True)
        )
        return [
            _fate(hunk, number, edit, landing)
            for number, (hunk, group) in enumerate(landings)
            for edit, landing in zip(hunk.edits, group, strict=True)
        ]

    def holds(self, change: Sequence[Hunk]) -> bool:
        """Whether the fix's files have most of the lines that this change added to them."""
        present = total = 0
        for path, versions in self._versions.items():
            added = Source(path, [line for hunk in change if hunk.new_path == path for line in hunk.added])
            lines = {line for line in added.text.lines if any(map(str.isalnum, line))}
            total += len(lines)
            if versions.unchanged:
                present += len(lines) if versions.final else 0
            elif texts := versions.texts(self._history):
                present += len(lines.intersection(texts[1].text.lines))
        return 2 * present > total

    def _landings(self, path: str) -> list[list[Landing]]:
        hunks, versions = self._hunks[path], self._versions.get(path)
        texts = versions.texts(self._history) if versions and not versions.unchanged else None
        if not texts:
            known = versions is not None and versions.unchanged and not self._reviewed_is_gone
            return _all(hunks, landed=False if known else None)
        reviewed, final = texts
        if hunks[0].deletes_file:
            return _all(hunks, landed=not final.lines)
        return list(hunks_landed(hunks, None if self._reviewed_is_gone else reviewed, final))


def _all(hunks: Sequence[Hunk], *, landed: bool | None) -> list[list[Landing]]:
    return [[Landing(landed, each.incidental) for each in group] for group in hunks_landed(hunks, None, None)]


def _fate(hunk: Hunk, number: int, edit: Edit, landing: Landing) -> EditFate:
    first, last = hunk.start + edit.old.start + 1, hunk.start + edit.old.stop
    lines = (first, last) if edit.old else (last, first)
    return EditFate(hunk.path, number, *lines, bool(edit.old), landing.incidental, landing.landed)
