"""An export's files, and the count of what is in them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from daydream_assets.corpus.export import card
from daydream_assets.corpus.export.rendering.commits import Line
from daydream_assets.corpus.export.rows import ROWS
from daydream_assets.corpus.lineage import Counts
from daydream_assets.corpus.options import SCHEMA_FILE, SPLITS, ExportOptions
from daydream_assets.corpus.output import pretty_json
from daydream_assets.corpus.records.record import json_schema
from daydream_assets.corpus.selection.stage import Selection
from daydreamd.common.files import replacing

POSSIBLE_FILES = [
    card.AGENT_FILE,
    *(f"{name}/{file}" for name in ROWS for file in (SCHEMA_FILE, *(f"{s}.jsonl" for s in SPLITS))),
]


class Writer(ExitStack):
    """No file is replaced until all are written."""

    def __init__(self, folder: Path, options: ExportOptions) -> None:
        super().__init__()
        self._folder, self._options = folder, options
        self.files: dict[str, BinaryIO] = {}
        self._hashes = defaultdict[str, "hashlib._Hash"](hashlib.sha256)
        self.sessions = Counter[str]()  # with the numbers of rows that bear their id
        self.tally = Counter[str]()  # by the name of a field of `Counts`
        self.repeats = Counter[str]()
        self._rows, self._too_long, self._kto_labels = Counter[tuple[str, str]](), Counter[str](), set[bool]()

    def write(self, split: str, lines: Sequence[Line]) -> None:
        for line in lines:
            if line.json is None:
                self._too_long[line.format] += 1
                continue
            self._append(f"{line.format}/{split}.jsonl", line.json)
            self._rows[line.format, split] += 1
            for key in line.sessions:
                self.sessions[key] += key == line.sessions[0]
            if line.kto_label is not None and split == SPLITS[0]:
                self._kto_labels.add(line.kto_label)

    def sha256(self, name: str) -> str:
        return self._hashes[name].hexdigest()

    def counts(self, selection: Selection) -> Counts:
        counts = selection.counts(len(self.sessions), 0, self.sessions)
        by_split = {name: {s: self._rows[name, s] for s in SPLITS if self._rows[name, s]} for name in ROWS}
        counts.rows = {name: rows for name, rows in by_split.items() if rows}
        counts.too_long, counts.repeats, counts.warnings = dict(self._too_long), dict(self.repeats), self._warnings()
        return counts.model_copy(update=self.tally)

    def finish(self, counts: Counts, as_of: str) -> None:
        for name in counts.rows:
            self._append(f"{name}/{SCHEMA_FILE}", pretty_json(json_schema(ROWS[name])))
        for name, content in card.cards(counts, self._options, as_of).items():
            self._append(name, content)
        for file in self.files.values():
            file.flush()  # a full disk shows here, while the last export still stands

    def _warnings(self) -> list[str]:
        found = []
        if len(self._kto_labels) == 1:
            only = "accepted" if True in self._kto_labels else "rejected"
            found.append(f"kto's train split has only {only} findings, and KTO needs both kinds.")
        if "dpo" in self._options.formats() and not self._rows["dpo", SPLITS[0]]:
            found.append("dpo has no train rows: a pair needs an accepted and a rejected finding on one diff.")
        trained = {split for name, split in self._rows if name != "findings"}
        if trained and SPLITS[-1] not in trained:
            found.append("test has no rows to evaluate on: this way of splitting puts none of the changes there.")
        return found

    def _append(self, name: str, content: bytes) -> None:
        if name not in self.files:
            (self._folder / name).parent.mkdir(exist_ok=True)
            self.files[name] = self.enter_context(replacing(self._folder / name))
        self.files[name].write(content)
        self._hashes[name].update(content)
