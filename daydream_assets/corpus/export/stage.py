"""The export stage. It streams: one run's text is in memory at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from daydream_assets.archive import Archive, Run
from daydream_assets.corpus.build import Built
from daydream_assets.corpus.export import card
from daydream_assets.corpus.export.examples import RunRows
from daydream_assets.corpus.export.rows import ROWS, Row
from daydream_assets.corpus.export.splits import SPLITS, Splitter
from daydream_assets.corpus.lineage import Counts, FileHash
from daydream_assets.corpus.options import LINEAGE_FILE, SCHEMA_FILE, ExportOptions
from daydream_assets.corpus.output import LineageFiles, folder_lock, pretty_json
from daydream_assets.corpus.records.encoding import json_line
from daydream_assets.corpus.records.record import json_schema
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.labeling.standing import Standing
from daydream_assets.options import absolute
from daydreamd.common.files import replacing, sha256_of
from daydreamd.common.progress import Progress, tracked, unreported

TEXT_FIELDS = {"prompt", "completion", "chosen", "rejected", "messages", "tools", "title", "body", "diff_hunk"}
POSSIBLE_FILES = [f"{name}/{file}" for name in ROWS for file in (SCHEMA_FILE, *(f"{s}.jsonl" for s in SPLITS))]


def export(archive: Archive, options: ExportOptions, progress: Progress = unreported) -> Built:
    folder = absolute(options.out)
    _refuse_others_files(folder)
    snapshot, lineages = Snapshot(archive, options, archive.session_ids()), LineageFiles(folder, None)
    lineages.refuse_others()
    snapshot.refuse_unknown_repositories()
    selection = Selection(snapshot, None, progress)
    splitter = Splitter(snapshot, selection.stacks, options)
    selection.drop(splitter.repeated_diffs(), "repeated_diff")
    with folder_lock(folder):
        with _Writer(folder, selection, options) as writer:
            for run, standing in snapshot.in_full(tracked(list(selection.stacks), "Exporting", progress)):
                writer.add(run, standing, splitter.split_of(run))
            counts = writer.counts()
            if not writer.sessions:  # the last export stands
                return Built(folder, counts, selection.damaged, {}, None)
            writer.finish(counts)
            lineages.remove()
        for stale in set(POSSIBLE_FILES) - writer.files.keys():
            (folder / stale).unlink(missing_ok=True)
        files = [FileHash(name=name, sha256=sha256_of(folder / name)) for name in sorted(writer.files)]
        lineage = selection.lineage(writer.sessions, counts, files)
        lineages.write(lineage)
    return Built(folder, counts, selection.damaged, {}, lineage)


class _Writer(ExitStack):
    """No file is replaced until all are written."""

    def __init__(self, folder: Path, selection: Selection, options: ExportOptions) -> None:
        super().__init__()
        self._folder, self._selection, self._options = folder, selection, options
        self.files: dict[str, BinaryIO] = {}
        self.sessions: dict[str, int] = {}  # with their numbers of rows
        self._rows, self._too_long, self._redactions = Counter[tuple[str, str]](), Counter[str](), 0

    def add(self, run: Run, standing: Standing, split: str) -> None:
        snapshot = self._selection.snapshot
        try:
            logins = snapshot.logins(run, standing)
            source = RunRows(
                run, snapshot.archive.folder(run), standing, self._origin(run), logins, self._options.evidence
            )
            made = [(name, row) for name in self._options.formats() for row in getattr(source, name)()]
        except (DamagedRun, RecursionError) as error:
            self._selection.damaged[run.session_id] = str(error)
            self._selection.drop([run.session_id], "damaged")
            return
        if source.unreadable:
            self._selection.damaged[run.session_id] = f"a trajectory was left out: {source.unreadable[0]}"
        fitting = list(self._short_enough(made))
        for name, row in fitting:
            self._file(f"{name}/{split}.jsonl").write(json_line(row, order=None))
            self._rows[name, split] += 1
        if fitting:
            self.sessions[run.session_id] = len(fitting)
            self._redactions += source.scrubber.redactions

    def counts(self) -> Counts:
        counts = self._selection.counts(len(self.sessions), self._redactions, self.sessions)
        by_split = {name: {s: self._rows[name, s] for s in SPLITS if self._rows[name, s]} for name in ROWS}
        counts.rows, counts.too_long = {name: rows for name, rows in by_split.items() if rows}, dict(self._too_long)
        return counts

    def finish(self, counts: Counts) -> None:
        for name in counts.rows:
            self._file(f"{name}/{SCHEMA_FILE}").write(pretty_json(json_schema(ROWS[name])))
        self._file(card.FILE).write(card.card(counts, self._options, self._selection.snapshot.as_of.isoformat()))
        for file in self.files.values():
            file.flush()  # a full disk shows here, while the last export still stands

    def _short_enough(self, made: list[tuple[str, Row]]) -> Iterator[tuple[str, Row]]:
        for name, row in made:
            texts = [getattr(row, field) for field in TEXT_FIELDS.intersection(row.__struct_fields__)]
            if _characters(msgspec.to_builtins(texts)) <= self._options.most_characters(name):
                yield name, row
            else:
                self._too_long[name] += 1

    def _origin(self, run: Run) -> dict[str, Any]:
        snapshot = self._selection.snapshot
        pull = snapshot.linked_pull(run)
        return {
            "session_id": run.session_id,
            "repository": pull[0] if pull else run.repo_slug,
            "licence": snapshot.clearance(run).licence,
            "pull_request": pull[1] if pull else None,
            "stack": self._selection.stacks[run.session_id],
        }

    def _file(self, name: str) -> BinaryIO:
        if name not in self.files:
            (self._folder / name).parent.mkdir(exist_ok=True)
            self.files[name] = self.enter_context(replacing(self._folder / name))
        return self.files[name]


def _characters(value: object) -> int:
    if isinstance(value, dict | list):
        return sum(map(_characters, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 0


def _refuse_others_files(folder: Path) -> None:
    readme = folder / card.FILE
    if readme.is_file() and card.MARKER.encode() in readme.read_bytes():
        return
    if taken := [name for name in (card.FILE, LINEAGE_FILE, *POSSIBLE_FILES) if (folder / name).exists()]:
        raise DaydreamError(f"{folder / taken[0]} is not from an export and would be replaced; name another folder.")
