"""How each reviewer writes: a comment in; its title, text, severity and suggestion out."""

from daydream_assets.reviewers.daydream import FOOTER, has_footer, without_rating
from daydream_assets.reviewers.registry import PERSON, is_bot_login, parse_comment, reviewer_name
from daydream_assets.reviewers.values import ParsedComment, Reviewer, Severity

__all__ = [
    "FOOTER",
    "PERSON",
    "ParsedComment",
    "Reviewer",
    "Severity",
    "has_footer",
    "is_bot_login",
    "parse_comment",
    "reviewer_name",
    "without_rating",
]
