"""A run's folder: the documents that it froze, and what each stage made of them."""

import json
import re
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, Field

from daydreamd.core.ingest import RUN_MARKER, Corpus, Doc
from daydreamd.core.options import Model, read_yaml, validated
from daydreamd.core.records import Outcome, Unit
from daydreamd.errors import DaydreamError
from daydreamd.storage import FORMAT, check_format, digest, home, write_text

Row = dict[str, Any]

_parsed = lru_cache(maxsize=1)(yaml.safe_load)  # the metadata is read far more often than it changes

_MANIFEST = "snapshot/manifest.json"
# All that an anonymised run shares. A model's words are not among them, since it repeats the notes.
_SHAREABLE = {
    *("format", "run_id", "created", "anonymised", "visibility", "seed", "backend", "kind", "stages", "counts"),
    *("models", "models_resolved", "prompts", "cost_usd", "corpus_sha256", "n_docs", "docs", "sha256", "words"),
    *("unit_id", "arm", "prompt", "score", "band", "distance", "confidence", "status", "reason", "verdict", "usage"),
    *("already_in_corpus", "match", "item", "keep", "known", "repeat_of"),
}


class _Head(BaseModel):
    run_id: str = Field(pattern=r"^\w[\w-]*$")
    anonymised: bool


@dataclass(frozen=True)
class Run:
    """`folder` can be shared when the run is anonymised; `private` is then a folder elsewhere, and else the same."""

    id: str
    folder: Path

    @classmethod
    def create_night(cls, anonymise: bool) -> Self:
        run = cls.of_night(f"{_now():%Y-%m-%d_%H%M%S}-{secrets.token_hex(3)}")
        run.folder.mkdir(parents=True)
        return run._begin(anonymise)

    @classmethod
    def of_night(cls, run_id: str) -> Self:
        return cls(run_id, home() / "runs" / run_id)

    @classmethod
    def create_in(cls, parent: Path, slug: str, anonymise: bool) -> Self:
        folder = _new_folder(parent.absolute(), f"{_now():%Y-%m-%d}_{slug}")
        return cls(f"{folder.name}-{secrets.token_hex(3)}", folder)._begin(anonymise)

    @classmethod
    def at(cls, folder: Path) -> Self:
        file = folder / "metadata.yaml"
        if not file.is_file():
            raise DaydreamError(f"{folder} is not a run: it has no {file.name}.")
        head = validated(_Head, read_yaml(file), file)
        run = cls(head.run_id, folder.absolute())
        if head.anonymised and not run.anonymised:
            raise DaydreamError(f"{folder} is anonymised, and the rest of it is not at {run._apart}.")
        return run

    @property
    def private(self) -> Path:
        return self._apart if self.anonymised else self.folder

    @property
    def anonymised(self) -> bool:
        return self._apart.is_dir()

    @property
    def metadata(self) -> Row:
        metadata: Row = deepcopy(_parsed(self._read("metadata.yaml")))
        check_format(metadata.get("format"), self.private)
        return metadata

    @property
    def finished(self) -> bool:
        """Ticks refer to its dreams by id from then on, so they never change."""
        return (self.private / "morning.md").exists()

    def discard(self, name: str) -> None:
        for folder in (self.private, self.folder):
            (folder / name).unlink(missing_ok=True)

    def record(self, **facts: object) -> None:
        self._save_metadata(self.metadata | facts)

    def write_rows(self, name: str, rows: Iterable[Row]) -> None:
        for folder, seen in self._views(list(rows)):
            write_text(folder / name, "".join(f"{json.dumps(row, sort_keys=True, default=str)}\n" for row in seen))

    def read(self, name: str, model: type[Model]) -> list[Model]:
        try:
            return [model.model_validate(json.loads(line)) for line in self._read(name).split("\n") if line]
        except ValueError as error:
            raise DaydreamError(f"{self.private / name} is damaged: {error}") from error

    def units(self) -> list[Unit]:
        return self.read("units.jsonl", Unit)

    def outcomes(self) -> list[Outcome]:
        return self.read("outcomes.jsonl", Outcome)

    def freeze(self, corpus: Corpus) -> None:
        """Later stages read only this copy, so the source may change meanwhile."""
        texts = self.private / "snapshot" / "docs"
        texts.mkdir(parents=True)
        for doc in corpus:
            (texts / _file_name(doc.id)).write_bytes(doc.text.encode())
        facts = {"n_docs": len(corpus), "corpus_sha256": digest(*sorted(doc.sha for doc in corpus))}
        manifest = facts | {"format": FORMAT, "across_groups": corpus.across_groups, "docs": [*map(_entry, corpus)]}
        for folder, seen in self._views(manifest):
            write_text(folder / _MANIFEST, json.dumps(seen, indent=2, sort_keys=True) + "\n")
        self.record(**facts, frozen=_seal(manifest))

    def corpus(self) -> Corpus:
        """The frozen documents. Fails, naming the note, if they are no longer those of the manifest."""
        manifest = json.loads(self._read(_MANIFEST))
        files = {file.name: file for file in (self.private / "snapshot" / "docs").glob("*.md")}
        docs = [self._thaw(entry, files.pop(_file_name(entry["id"]), None)) for entry in manifest["docs"]]
        if files:
            raise self._changed(f"{min(files)} is not in its manifest")
        if _seal(manifest) != self.metadata["frozen"]:
            raise self._changed("its manifest was edited")
        return Corpus(docs, across_groups=manifest["across_groups"])

    def drop_frozen_texts(self) -> None:
        shutil.rmtree(self.private / "snapshot" / "docs", ignore_errors=True)

    @property
    def _apart(self) -> Path:
        return home() / "private" / self.id

    def _begin(self, anonymise: bool) -> Self:
        for folder in [self.folder, *([self._apart] if anonymise else [])]:
            write_text(folder / RUN_MARKER, "")
        created = _now().isoformat(timespec="seconds")
        self._save_metadata({"format": FORMAT, "run_id": self.id, "created": created, "anonymised": anonymise})
        return self

    def _thaw(self, entry: Row, file: Path | None) -> Doc:
        if not file:
            raise self._changed(f"{entry['name']} is gone")
        text = file.read_bytes().decode(errors="replace")
        if digest(text) != entry["text_sha256"]:
            raise self._changed(f"{entry['name']} was edited")
        where = entry["path"], entry["group"], tuple(entry["links"]), entry["url"]
        return Doc(entry["id"], entry["name"], text, entry["sha256"], *where)

    def _changed(self, how: str) -> DaydreamError:
        return DaydreamError(f"The documents frozen in {self.private / 'snapshot'} have changed: {how}.")

    def _read(self, name: str) -> str:
        try:
            return (self.private / name).read_text(encoding="utf-8")
        except FileNotFoundError as error:
            raise DaydreamError(f"The run at {self.private} has no {name}. Run the stage before this one.") from error

    def _save_metadata(self, metadata: Row) -> None:
        for folder, seen in self._views(metadata):
            write_text(folder / "metadata.yaml", yaml.safe_dump(seen, allow_unicode=True))

    def _views(self, data: Any) -> list[tuple[Path, Any]]:
        return [(self.private, data), *([(self.folder, _shareable(data))] if self.anonymised else [])]


def _now() -> datetime:
    return datetime.now().astimezone()


def _new_folder(parent: Path, name: str) -> Path:
    """Making it is the claim, so runs that start together still get one each."""
    parent.mkdir(parents=True, exist_ok=True)
    folder, number = parent / name, 1
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        number += 1
        folder = parent / f"{name}-{number}"


def _shareable(data: Any) -> Any:
    if isinstance(data, list):
        return [_shareable(row) for row in data]
    return {key: _shareable(value) if key == "docs" else value for key, value in data.items() if key in _SHAREABLE}


def _entry(doc: Doc) -> Row:
    entry = asdict(doc) | {"sha256": doc.sha, "text_sha256": digest(doc.text), "words": len(doc.text.split())}
    return {key: value for key, value in entry.items() if key not in ("text", "sha")}


def _seal(manifest: Mapping[str, Any]) -> str:
    return digest(*(f"{entry['id']} {entry['text_sha256']}" for entry in manifest["docs"]))


def _file_name(doc_id: str) -> str:
    """Another package's ids may be paths, or differ only in letter case."""
    is_plain = re.fullmatch(r"[a-z0-9][a-z0-9.-]{0,80}", doc_id)
    return f"{doc_id if is_plain else digest(doc_id)[:32]}.md"
