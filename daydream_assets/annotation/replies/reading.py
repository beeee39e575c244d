"""A reply's side, how plainly it is taken, and whether the reply states anything."""

from typing import NamedTuple

from daydream_assets.annotation.replies.features import features_of
from daydream_assets.annotation.replies.grounds import is_plain, may_be_statement
from daydream_assets.annotation.replies.model import Side, shipped_model


class ReplyReading(NamedTuple):
    side: Side | None
    plain: bool  # the side is said outright ("won't fix", "good catch"), not inferred from a fact about the code
    statement: bool  # no question, pointer, mention, deferral, thanks, bot command or claim of a fix


def read_reply(reply: str) -> ReplyReading:
    features = features_of(reply)
    side = shipped_model().side(features)
    statement = side == "dispute" or (side is None and may_be_statement(features.keys()))
    return ReplyReading(side, plain=side is not None and is_plain(side, features.keys()), statement=statement)


def side_of(reply: str) -> Side | None:
    """The side that the reply's own words take, or None when unsure: a wrong side costs far more than none."""
    return read_reply(reply).side
