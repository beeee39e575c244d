"""Labelled replies. The real ones stay outside the project: `labels.csv` says where each is in its public source."""

import csv
import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Example(NamedTuple):
    text: str
    stance: str  # agree, dispute, statement (a fact that takes no side) or neither


def written_examples() -> list[Example]:
    return _read_written("written.jsonl")


def development_examples() -> list[Example]:
    """Model-written too, but never trained on."""
    return _read_written("development.jsonl")


def labels_of(source: str) -> list[dict[str, str]]:
    with (HERE / "labels.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["source"] == source]


def examples_by_split(labels: list[dict[str, str]], replies: Mapping[str, str]) -> dict[str, list[Example]]:
    splits = defaultdict(list)
    for label in labels:
        splits[label["split"]].append(Example(replies[label["id"]], label["stance"]))
    return splits


def _read_written(name: str) -> list[Example]:
    rows = map(json.loads, (HERE / name).read_bytes().splitlines())
    return [Example(row["text"], row["stance"]) for row in rows]
