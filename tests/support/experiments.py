"""A small experiment on the sample research corpus."""

from pathlib import Path

from tests.support.checkout import ROOT
from tests.support.yaml_text import to_yaml

CORPUS = ROOT / "experiments/ranked/corpus"
MODELS = {"cards": "sentences", "generator": "writer", "critic": "critic", "match": "judge"}
SMALL = {"S0": {"planted_limit": 4, "decoy_limit": 2, "random_pairs": 0}}


def configure(**changes):
    config = {"corpus": {"kind": "synth", "path": str(CORPUS)}, "backend": "openrouter", "embedder": "none"}
    config |= {"models": MODELS, "arms": SMALL, "stats": {"n_perm": 99}}
    Path("config.yaml").write_text(to_yaml(config | changes))
    return "config.yaml"


def runs():
    return sorted(Path("experiments/runs").glob("*/*"))
