"""Labelled replies. The public ones stay outside the project, and meet their labels by a hash of their text."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent


class Example(NamedTuple):
    text: str
    stance: str


def read_labelled(path: Path) -> list[Example]:
    return [Example(row["text"], row["stance"]) for row in _rows(path)]


def written_examples() -> list[Example]:
    return read_labelled(HERE / "written.jsonl")


def development_examples() -> list[Example]:
    """Model-written too, but never trained on."""
    return read_labelled(HERE / "development.jsonl")


def training_examples(public_file: Path) -> list[Example]:
    rows = [row for number, row in enumerate(_rows(public_file), start=1) if number % 3]
    return _with_labels(rows, HERE / "training_labels.jsonl")


def held_out_examples(public_file: Path) -> list[Example]:
    return _with_labels(_rows(public_file)[2::3], HERE / "held_out_labels.jsonl")


def _with_labels(rows: list[dict[str, Any]], labels_file: Path) -> list[Example]:
    stances = {label["key"]: label["stance"] for label in _rows(labels_file)}
    return [Example(row["reply"], stances[_key(row["reply"])]) for row in rows]


def _key(reply: str) -> str:
    return hashlib.sha256(reply.encode()).hexdigest()[:16]


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
