"""A linear model over a reply's features, and how sure it must be to take a side."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

Side = Literal["agree", "dispute"]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# The weaker the ground, the surer the model must be. A fact that rebuts a finding reads much like a neutral answer.
_THRESHOLDS: dict[str, tuple[Side, float]] = {
    "<agrees>": ("agree", 0.7),
    "<may agree>": ("agree", 0.8),
    "<refuses>": ("dispute", 0.8),
    "<may dispute>": ("dispute", 0.85),
}


class Model(NamedTuple):
    """Every pair is (agree, dispute). Biases and weights are log-odds against taking no side."""

    biases: Sequence[float]
    weights: Mapping[str, Sequence[float]]

    def probabilities(self, features: Mapping[str, float]) -> tuple[float, float]:
        agree, dispute = self.biases
        for name, value in features.items():
            if weight := self.weights.get(name):
                agree += value * weight[0]
                dispute += value * weight[1]
        total = 1 + math.exp(agree) + math.exp(dispute)
        return math.exp(agree) / total, math.exp(dispute) / total

    def side(self, features: Mapping[str, float]) -> Side | None:
        probabilities = dict(zip(("agree", "dispute"), self.probabilities(features), strict=True))
        for ground, (side, threshold) in _THRESHOLDS.items():
            if ground in features and probabilities[side] >= threshold:
                return side
        return None


@cache
def shipped_model() -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_bytes()))
