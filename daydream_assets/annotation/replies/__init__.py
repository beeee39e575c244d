"""Which side a reply to a review comment takes."""

from daydream_assets.annotation.replies.features import features_of
from daydream_assets.annotation.replies.model import Side, shipped_model

__all__ = ["Side", "side_of"]


def side_of(reply: str) -> Side | None:
    """The side that the reply's own words take, or None when unsure: a wrong side costs far more than none."""
    return shipped_model().side(features_of(reply))
