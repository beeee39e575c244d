"""A config file and the flags over it, checked before anything is spent."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daydreamd.adapters import load_corpus
from daydreamd.common.config_files import read_yaml, validated
from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.options import embedder_under
from daydreamd.core.pairing.embedders import load_embedder
from daydreamd.core.pairing.embedding import Embedder
from daydreamd.core.records import Unit
from daydreamd.eval.gold import Gold, read_gold
from daydreamd.experiments.arms import Arm, Scouting, load_arm
from daydreamd.experiments.config import SENTENCES, Experiment, ModelsConfig
from daydreamd.experiments.deck import Deck


@dataclass(frozen=True)
class Setup:
    config: Experiment
    arms: list[Arm]
    embedder: Embedder | None
    places: list[Path]  # where the corpus may be

    @property
    def needs_cards(self) -> bool:
        return any("deck" in arm.needs for arm in self.arms)

    @property
    def needs_scout(self) -> bool:
        return any("scout" in arm.needs for arm in self.arms)

    def load(self) -> tuple[Corpus, Gold | None]:
        kind, source = self.config.corpus.kind, self._source()
        corpus = load_corpus(kind, source, self.config.corpus.exclude)
        corpus.require_pairs(source)
        gold = read_gold(source, {doc.id for doc in corpus}) if kind == "synth" else None
        if not gold and (unable := [arm.name for arm in self.arms if arm.needs.get("gold")]):
            raise DaydreamError(f"The arm {unable[0]} needs a synth corpus with a gold.json, and {source} is not one.")
        return corpus, gold

    def sample(self, corpus: Corpus, deck: Deck, gold: Gold | None, seed: int, scout: Scouting) -> list[Unit]:
        given = {"corpus": corpus, "deck": deck, "embedder": self.embedder, "scout": scout}
        return [unit for arm in self.arms for unit in arm.units(seed, gold, **given)]

    def _source(self) -> Path:
        if found := next((place for place in self.places if place.exists()), None):
            return found
        raise DaydreamError(
            f"The corpus is missing: there is nothing at {' or '.join(map(str, self.places))}. "
            "Give its place with --corpus. docs/daydreamd/experiments.md says where to get the micro experiment's."
        )


def read_setup(file: Path, flags: Mapping[str, Any]) -> Setup:
    """`flags` holds those of `RunFlags` that were given."""
    written = validated(Experiment, read_yaml(file), file)
    changes = {name: value for name, value in flags.items() if name in Experiment.model_fields and name != "corpus"}
    changes["models"] = _models(written.models, flags)
    config = validated(Experiment, written.model_dump() | changes, "the options")
    arms = [load_arm(name, settings or {}, file) for name, settings in config.arms.items()]
    embedder = load_embedder(flags.get("embedder") or embedder_under(file.parent, config.embedder))
    places = [Path(flags["corpus"])] if "corpus" in flags else [file.parent / config.corpus.path, config.corpus.path]
    return Setup(config, arms, embedder, list(dict.fromkeys(place.expanduser().absolute() for place in places)))


def _models(written: ModelsConfig, flags: Mapping[str, Any]) -> dict[str, Any]:
    models = written.model_dump()
    if every := flags.get("model"):
        models = {role: alias if alias == SENTENCES else every for role, alias in models.items()}
    return models | {role: flags[f"{role}_model"] for role in ("cards", "critic") if f"{role}_model" in flags}
