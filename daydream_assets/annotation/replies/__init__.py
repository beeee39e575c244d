"""What a reply to a review comment says."""

from daydream_assets.annotation.replies.model import Side
from daydream_assets.annotation.replies.praise import is_praise
from daydream_assets.annotation.replies.reading import ReplyReading, read_reply, side_of

__all__ = ["ReplyReading", "Side", "is_praise", "read_reply", "side_of"]
