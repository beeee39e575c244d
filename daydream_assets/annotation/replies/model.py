"""A linear model over a reply's features."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

Side = Literal["agree", "dispute"]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class Probabilities(NamedTuple):
    """What remains of 1 goes to the replies that neither take a side nor state anything."""

    agree: float
    dispute: float
    statement: float  # states a fact, and takes no side


class Model(NamedTuple):
    """Biases and weights are log-odds against the remaining replies, in the order of `Probabilities`."""

    biases: Sequence[float]
    weights: Mapping[str, Sequence[float]]

    def probabilities(self, features: Mapping[str, float]) -> Probabilities:
        agree, dispute, statement = self.biases
        for name, value in features.items():
            if weight := self.weights.get(name):
                agree += value * weight[0]
                dispute += value * weight[1]
                statement += value * weight[2]
        odds = math.exp(agree), math.exp(dispute), math.exp(statement)
        total = 1 + sum(odds)
        return Probabilities(*(each / total for each in odds))


@cache
def shipped_model() -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_bytes()))
