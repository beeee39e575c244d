"""A linear model over a reply's features, and how sure it must be to take a side."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from daydream_assets.annotation.replies.grounds import may_agree, may_dispute

Side = Literal["agree", "dispute"]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class Model(NamedTuple):
    """Every pair is (agree, dispute). Biases and weights are log-odds against taking no side."""

    thresholds: Sequence[float]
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
        return side_above(self.confidences(features), self.thresholds)

    def confidences(self, features: Mapping[str, float]) -> tuple[float, float]:
        """The probabilities, less any side that the reply gives no grounds for."""
        agree, dispute = self.probabilities(features)
        return agree if may_agree(features.keys()) else 0, dispute if may_dispute(features.keys()) else 0


def side_above(confidences: Sequence[float], thresholds: Sequence[float]) -> Side | None:
    if confidences[0] >= thresholds[0]:
        return "agree"
    return "dispute" if confidences[1] >= thresholds[1] else None


@cache
def shipped_model() -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_bytes()))
