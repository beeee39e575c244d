"""A corpus's planted connections, and what they make of a unit."""

import json
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, RootModel

from daydreamd.adapters.manifest import read_manifest
from daydreamd.adapters.synth import Manifest
from daydreamd.common.config_files import validated
from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import read_text
from daydreamd.core.records import Question
from daydreamd.core.state.run import RunFolder

GOLD = "gold.json"
_FROZEN = "gold.jsonl"


class Bridge(BaseModel):
    note_a: str
    note_b: str
    gold_connection: str
    gold_implication: str

    @property
    def notes(self) -> tuple[str, str]:
        return self.note_a, self.note_b


class Gold(BaseModel):
    bridges: dict[str, Bridge]
    decoys: dict[str, tuple[str, str]]
    fillers: list[str]

    def label(self, question: Question) -> str:
        """`planted:ID` or `decoy:ID` for such a pair, `bridge:ID` or `filler` for such a note alone, else `random`."""
        return self._labels.get(frozenset(filter(None, [question.note_a, question.note_b])), "random")

    @cached_property
    def _labels(self) -> dict[frozenset[str], str]:
        labels = {frozenset([note]): "filler" for note in self.fillers}
        labels |= {frozenset(notes): f"decoy:{name}" for name, notes in self.decoys.items()}
        for name, bridge in self.bridges.items():
            labels |= {frozenset([note]): f"bridge:{name}" for note in bridge.notes}
            labels[frozenset(bridge.notes)] = f"planted:{name}"
        return labels


def bridge_of(label: str | None) -> str | None:
    """The planted connection that a unit with this label could recover."""
    group, _, name = (label or "").partition(":")
    return name if group in ("planted", "partner", "bridge") else None


def read_gold(folder: Path, loaded: Collection[str]) -> Gold | None:
    """A pair with an excluded note is left out, since no arm could find it."""
    if not (folder / GOLD).exists():
        return None
    entries = read_manifest(folder, Manifest, "synth").docs
    bridges = _read_bridges(folder / GOLD, {entry.id for entry in entries})
    decoys: dict[str, list[str]] = {}
    for entry in entries:
        if entry.decoy_id and entry.id in loaded:
            decoys.setdefault(entry.decoy_id, []).append(entry.id)
    planted = {note for bridge in bridges.values() for note in bridge.notes}
    return Gold(
        bridges={name: bridge for name, bridge in sorted(bridges.items()) if set(bridge.notes) <= set(loaded)},
        decoys={name: (notes[0], notes[1]) for name, notes in sorted(decoys.items()) if len(notes) == 2},
        fillers=[
            entry.id for entry in entries if entry.id in loaded and entry.id not in planted and not entry.decoy_id
        ],
    )


def freeze_gold(run: RunFolder, gold: Gold | None) -> None:
    run.write_rows(_FROZEN, [gold.model_dump()] if gold else [])


def frozen_gold(run: RunFolder) -> Gold | None:
    return next(iter(run.read(_FROZEN, Gold)), None)


def _read_bridges(file: Path, pinned: set[str]) -> dict[str, Bridge]:
    try:
        bridges = validated(RootModel[dict[str, Bridge]], json.loads(read_text(file)), file).root
    except (ValueError, RecursionError) as error:
        raise DaydreamError(f"Cannot read {file}: {error}") from error
    for name, bridge in bridges.items():
        if len(pinned.intersection(bridge.notes)) != 2:
            raise DaydreamError(f"In {file}, {name} does not name two notes of the manifest.")
    return bridges
