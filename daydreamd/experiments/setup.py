"""A config file and the flags over it, checked before anything is spent."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daydreamd.adapters import load_notes
from daydreamd.common.config_files import read_yaml, validated
from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.options import NAMED_EMBEDDERS, Dream, carried_over, embedder_under
from daydreamd.core.pairing.embedders import load_embedder
from daydreamd.core.pairing.embedding import Embedder
from daydreamd.core.records import Unit
from daydreamd.eval.gold import Gold, read_gold
from daydreamd.experiments.arms import Arm, Scouting, load_arm
from daydreamd.experiments.config import SENTENCES, Experiment, ModelsConfig
from daydreamd.experiments.deck import Deck
from daydreamd.experiments.flags import StageFlags


@dataclass(frozen=True)
class Setup:
    config: Experiment
    arms: list[Arm]
    embedder: Embedder | None
    places: list[Path]  # where the corpus may be
    overrides: dict[str, Any]  # the flags that a run's later stages keep

    @property
    def needs_cards(self) -> bool:
        return any("deck" in arm.needs for arm in self.arms)

    @property
    def needs_scout(self) -> bool:
        return any("scout" in arm.needs for arm in self.arms)

    def load(self) -> tuple[Corpus, Gold | None]:
        kind, source = self.config.corpus.kind, self.source()
        corpus = load_notes(Dream(path=source, kind=kind, exclude=self.config.corpus.exclude))
        corpus.by_name = []  # its notice offers --include, which only a night has
        corpus.require_pairs(source)
        gold = read_gold(source, {doc.id for doc in corpus}) if kind == "synth" else None
        if not gold and (unable := [arm.name for arm in self.arms if arm.needs.get("gold")]):
            raise DaydreamError(f"The arm {unable[0]} needs a synth corpus with a gold.json, and {source} is not one.")
        return corpus, gold

    def sample(self, corpus: Corpus, deck: Deck, gold: Gold | None, seed: int, scout: Scouting) -> list[Unit]:
        given = {"corpus": corpus, "deck": deck, "embedder": self.embedder, "scout": scout}
        return [unit for arm in self.arms for unit in arm.units(seed, gold, **given)]

    def source(self) -> Path:
        if found := next((place for place in self.places if place.exists()), None):
            return found
        raise DaydreamError(
            f"The corpus is missing: there is nothing at {' or '.join(map(str, self.places))}. "
            "Give its place with --corpus. docs/daydreamd/experiments.md says where to get the micro experiment's."
        )


def read_setup(file: Path, given: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> Setup:
    """`given` holds those of `RunFlags` that were given, and `earlier` the overrides of a run's earlier stages."""
    written = validated(Experiment, read_yaml(file), file)
    flags = carried_over({"backend": written.backend, **(earlier or {})}, given)
    changes = {name: value for name, value in flags.items() if name in Experiment.model_fields and name != "corpus"}
    changes["models"] = _models(written.models, flags)
    config = validated(Experiment, written.model_dump() | changes, "the options")
    arms = [load_arm(name, settings or {}, file) for name, settings in config.arms.items()]
    embedder = load_embedder(flags.get("embedder") or embedder_under(file.parent, config.embedder))
    places = [Path(flags["corpus"])] if "corpus" in flags else [file.parent / config.corpus.path, config.corpus.path]
    places = list(dict.fromkeys(place.expanduser().absolute() for place in places))
    return Setup(config, arms, embedder, places, _overrides(flags))


def _overrides(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Without the folder of an embedder, since a run is for publishing."""
    kept = set(StageFlags.model_fields) - (set() if flags.get("embedder") in NAMED_EMBEDDERS else {"embedder"})
    return {name: value for name, value in flags.items() if name in kept}


def _models(written: ModelsConfig, flags: Mapping[str, Any]) -> dict[str, Any]:
    models = written.model_dump()
    if every := flags.get("model"):
        models = {role: alias if alias == SENTENCES else every for role, alias in models.items()}
    return models | {role: flags[f"{role}_model"] for role in ("cards", "critic") if f"{role}_model" in flags}
