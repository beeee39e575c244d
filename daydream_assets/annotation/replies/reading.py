"""A reply's side, how plainly it is taken, and whether the reply states anything."""

from typing import NamedTuple

from daydream_assets.annotation.replies.features import Features, features_of
from daydream_assets.annotation.replies.grounds import may_be_statement
from daydream_assets.annotation.replies.model import Model, Probabilities, Side, shipped_model


class ReplyReading(NamedTuple):
    side: Side | None
    plain: bool  # the side is said outright ("won't fix", "good catch"), not inferred from a fact about the code
    statement: bool  # disputes or states a fact; no question, pointer, mention, deferral, thanks, command or fix


class _Ground(NamedTuple):
    side: Side
    plain: bool
    probability_needed: float


# Strongest first. The weaker the ground, the surer the model must be.
_GROUNDS = {
    "<opens to agree>": _Ground("agree", True, 0.2),
    "<opens to dispute>": _Ground("dispute", True, 0.2),
    "<agrees>": _Ground("agree", True, 0.75),
    "<refuses>": _Ground("dispute", True, 0.7),
    "<may agree>": _Ground("agree", False, 0.8),
    "<may dispute>": _Ground("dispute", False, 0.75),
    "<may dispute at length>": _Ground("dispute", False, 0.85),
}
_STATEMENT_PROBABILITY_NEEDED = 0.6


def read_reply(reply: str) -> ReplyReading:
    """What the reply's own words say, apart from anything that it quotes."""
    return read_features(features_of(reply), shipped_model())


def side_of(reply: str) -> Side | None:
    """The side that the reply takes, or None when unsure: a wrong side costs far more than none."""
    return read_reply(reply).side


def read_features(features: Features, model: Model) -> ReplyReading:
    probabilities = model.probabilities(features)
    for name, (side, plain, needed) in _GROUNDS.items():
        if name in features and getattr(probabilities, side) >= needed:
            return ReplyReading(side, plain, statement=side == "dispute")
    return ReplyReading(None, plain=False, statement=_is_statement(features, probabilities))


def _is_statement(features: Features, probabilities: Probabilities) -> bool:
    states_a_fact = probabilities.dispute + probabilities.statement >= _STATEMENT_PROBABILITY_NEEDED
    return states_a_fact and may_be_statement(features.keys())
