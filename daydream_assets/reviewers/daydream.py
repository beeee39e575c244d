"""Daydream's own comments, which any account may post."""

import re

from daydream_assets.reviewers.boilerplate import without_footers
from daydream_assets.reviewers.folds import without_folds
from daydream_assets.reviewers.masking import MaskedText
from daydream_assets.reviewers.reading import assemble
from daydream_assets.reviewers.severity import LEVELS
from daydream_assets.reviewers.values import ParsedComment

FOOTER = "<sub>🧙 Posted by [daydream v"
_PROMPT_FOLD = "<details>\n<summary>🔮 Prompt for AI Agents"
_TAGS = r"(?:severity: `(?P<severity>\w+)`)?(?: · )?(?:confidence: `\w+`)?"
_HEADER = re.compile(rf"(?:[^\w\s*]{{1,3}} )?(?:\*\*(?P<title>.+)\*\*(?: \| )?)?{_TAGS}[ ]*+(?:\n|$)")
_HEADER_OF_SEVERAL_LINES = re.compile(rf"(?:[^\w\s*]{{1,3}} )?\*\*(?P<title>.+?)\*\* \| (?=sev|conf){_TAGS}", re.DOTALL)
_FIRST_BOLD = re.compile(r"[^\w*\n]{0,8}\*\*(?P<title>.+)\*\*(?P<severity>).*")
_RATING = re.compile(r"(?:\s*+\*\*(?:Severity:\*\* *+(?P<severity>\w*+)|Confidence:\*\* *+[\w.%]*+)[ \t\r]*+(?:\n|$))*")


def has_footer(body: str) -> bool:
    """Someone who quotes Daydream's comment, or shows it as code, repeats its footer too."""
    if FOOTER not in body:
        return False
    prose = MaskedText(body).prose if "`" in body or "~~~" in body else body
    return any(FOOTER in line and not line.lstrip().startswith(">") for line in prose.split("\n"))


def without_rating(body: str) -> str:
    """A finding's body without the `**Severity:**` and `**Confidence:**` paragraphs that open it."""
    return _take_rating(body)[1]


def read_daydream_comment(body: str) -> ParsedComment:
    body = _before_last(_PROMPT_FOLD, _before_last(FOOTER, body.replace("\r\n", "\n"))).strip()
    header = _HEADER.match(body) or _HEADER_OF_SEVERAL_LINES.match(body) or _FIRST_BOLD.match(body)
    title, tag, rest = (header["title"] or "", header["severity"], body[header.end() :]) if header else ("", "", body)
    if title in ("Severity:", "Confidence:"):
        title, rest = "", body
    rating, text = _take_rating(rest)
    masked = MaskedText(text)
    comment = assemble(masked, "", without_footers(without_folds(masked.prose)), LEVELS.get((tag or rating).lower()))
    return comment._replace(title=title, is_finding=comment.is_finding or bool(title))


def _take_rating(body: str) -> tuple[str, str]:
    rating = _RATING.match(body)
    return (rating["severity"] or "", body[rating.end() :].strip()) if rating else ("", body)


def _before_last(separator: str, text: str) -> str:
    return text.rpartition(separator)[0] if separator in text else text
