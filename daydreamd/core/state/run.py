"""A run's folder: its metadata, what each stage made, and how much of that may be shared."""

import io
import json
import secrets
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field
from ruamel.yaml import YAML

from daydreamd.common.config_files import Model, read_yaml, validated
from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import FORMAT, check_format, home, write_text
from daydreamd.core.ingest.documents import RUN_MARKER
from daydreamd.core.records import Outcome, Unit

Row = dict[str, Any]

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
class RunFolder:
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
        metadata: Row = deepcopy(_parsed(self.text_of("metadata.yaml")))
        check_format(metadata.get("format"), self.private)
        return metadata

    @property
    def date(self) -> str:
        """The day that a night is named for, which in its vault's time zone may not be this machine's."""
        metadata = self.metadata
        return str(metadata.get("date") or metadata["created"][:10])

    @property
    def answered(self) -> bool:
        """Ticks refer to its pairs by id, so from the first answer on they never change."""
        return self.has("outcomes.jsonl") and any(outcome.settled for outcome in self.outcomes())

    def has(self, name: str) -> bool:
        return (self.private / name).exists()

    def discard(self, name: str) -> None:
        for folder in (self.private, self.folder):
            (folder / name).unlink(missing_ok=True)

    def record(self, **facts: object) -> None:
        if (before := self.metadata) != before | facts:  # writing YAML is slow, and stages repeat what they know
            self._save_metadata(before | facts)

    def write_rows(self, name: str, rows: Iterable[Row]) -> None:
        for folder, seen in self._views(list(rows)):
            write_text(folder / name, "".join(f"{json.dumps(row, sort_keys=True, default=str)}\n" for row in seen))

    def add_rows(self, name: str, rows: Iterable[Row]) -> None:
        earlier = self.text_of(name).split("\n") if self.has(name) else []
        self.write_rows(name, [*map(json.loads, filter(None, earlier)), *rows])

    def text_of(self, name: str) -> str:
        try:
            return (self.private / name).read_text(encoding="utf-8")
        except FileNotFoundError as error:
            raise DaydreamError(f"The run at {self.private} has no {name}. Run the stage before this one.") from error

    def write_json(self, name: str, data: Row) -> None:
        for folder, seen in self._views(data):
            write_text(folder / name, json.dumps(seen, indent=2, sort_keys=True) + "\n")

    def read(self, name: str, model: type[Model]) -> list[Model]:
        try:
            return [model.model_validate(json.loads(line)) for line in self.text_of(name).split("\n") if line]
        except ValueError as error:
            raise DaydreamError(f"{self.private / name} is damaged: {error}") from error

    def units(self) -> list[Unit]:
        return self.read("units.jsonl", Unit)

    def outcomes(self) -> list[Outcome]:
        return self.read("outcomes.jsonl", Outcome)

    @property
    def _apart(self) -> Path:
        return home() / "private" / self.id

    def _begin(self, anonymise: bool) -> Self:
        for folder in [self.folder, *([self._apart] if anonymise else [])]:
            write_text(folder / RUN_MARKER, "")
        created = _now().isoformat(timespec="seconds")
        self._save_metadata({"format": FORMAT, "run_id": self.id, "created": created, "anonymised": anonymise})
        return self

    def _save_metadata(self, metadata: Row) -> None:
        for folder, seen in self._views(metadata):
            write_text(folder / "metadata.yaml", _as_yaml(seen))

    def _views(self, data: Any) -> list[tuple[Path, Any]]:
        return [(self.private, data), *([(self.folder, _shareable(data))] if self.anonymised else [])]


@lru_cache(maxsize=1)  # the metadata is read far more often than it changes
def _parsed(text: str) -> Any:
    return _yaml().load(text)


def _as_yaml(data: Row) -> str:
    _yaml().dump(data, text := io.StringIO())
    return text.getvalue()


def _yaml() -> YAML:
    """Version 1.1, where `no` and `1:30` need quotes, reads the same in every YAML library."""
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.version = False, (1, 1)
    return yaml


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
    keys = _SHAREABLE - {"reason"} if "text_a" in data else _SHAREABLE  # a pair's reason speaks of its notes
    return {key: _shareable(value) if key == "docs" else value for key, value in data.items() if key in keys}
