"""The steps from a comment's body to its parts, which all reviewers share."""

import re

from daydream_assets.reviewers import boilerplate
from daydream_assets.reviewers.folds import unfolded, without_folds
from daydream_assets.reviewers.masking import MaskedText
from daydream_assets.reviewers.severity import LEVELS, Levels, badge_severity, severity_in, take_label, take_rating_line
from daydream_assets.reviewers.values import ParsedComment, Reviewer, Severity

_TITLE = re.compile(
    r"(?:#{1,6} ++(?:\*\*(?P<bold_heading>[^*\n]++)\*\*|(?P<heading>.++))|<h[1-4]>(?P<html>[^<\n]++)</h[1-4]>"
    r"|(?:(?:[^\x00-\x7f\w]{1,3}|:[a-z_]++:) )?"
    r"\*\*(?P<bold>(?: \*\*[^*\s][^*\n]*+\*\*|[^*\n]|\*(?!\*))++)\*\*\.?)[ \t]*+(?:\n|$)"
)
_ACKNOWLEDGEMENT = re.compile(
    r"\W{0,8}(?:(?:lgtm|looks good(?: to me)?|no (?:major )?issues(?: were)? found|done|thanks|thank you)\W*+$"
    r"|praise\b[^:\n]{0,30}:|thanks? (?:you )?for (?:the |your )?(?:clarif|confirm|fix|updat|address)[^.!,\n]*+\W*+$)",
    re.IGNORECASE,
)
_OPENS_AS_RESOLVED = re.compile(r"\s*+✅ \*\*Resolved\*\*:")


def read_bot_comment(reviewer: Reviewer, body: str) -> ParsedComment:
    masked = MaskedText(reviewer.rewrite(body) if reviewer.rewrite else body)
    severity, prose = _read_bot_prose(reviewer, without_folds(masked.prose))
    if not prose:  # the whole finding is in a fold
        severity, prose = _read_bot_prose(reviewer, unfolded(masked.prose))
    comment = assemble(masked, *_take_title(prose), severity)
    return comment._replace(is_finding=False) if _is_notice(reviewer, body, comment) else comment


def read_person_comment(body: str) -> ParsedComment:
    """A person's folds, small print and struck words are their own, and stay."""
    masked = MaskedText(body, indented_code=True)  # bots indent prose too
    severity, prose = _take_severity(boilerplate.without_footers(unfolded(masked.prose)), LEVELS)
    title, text = _take_title(prose)
    return assemble(masked, title, text, severity) if text else assemble(masked, "", prose, severity)


def assemble(masked: MaskedText, title: str, text: str, severity: Severity | None) -> ParsedComment:
    title, text = masked.restore(title), masked.restore(boilerplate.tidied(text))
    return ParsedComment(title, text, severity, masked.suggestion, bool(title or text) or masked.suggestion is not None)


def _read_bot_prose(reviewer: Reviewer, prose: str) -> tuple[Severity | None, str]:
    levels = {**LEVELS, **reviewer.levels} if reviewer.levels else LEVELS
    if reviewer.boilerplate:
        prose = re.sub(reviewer.boilerplate, "", prose, flags=re.MULTILINE)
    prose = boilerplate.without_strikes(boilerplate.without_footers(prose))
    severity, prose = _take_severity(prose, levels, reviewer.label)
    return severity, boilerplate.tidied(boilerplate.without_small_print(prose))


def _take_severity(prose: str, levels: Levels, own_label: str | None = None) -> tuple[Severity | None, str]:
    by_badge = badge_severity(prose, levels)
    by_line, prose = take_rating_line(boilerplate.without_images(prose), levels)
    prose, by_own_label = boilerplate.tidied(prose), None
    if own_label and (label := re.match(own_label, prose)):
        by_own_label, prose = severity_in(label[0], levels), prose[label.end() :].lstrip()
    by_label, prose = take_label(prose, levels)
    return by_badge or by_line or by_own_label or by_label, prose


def _take_title(prose: str) -> tuple[str, str]:
    """A first line that is a heading or all bold, unless it only leads in, as `**Problems:**` does."""
    line = _TITLE.match(prose)
    title = line[line.lastgroup].strip() if line and line.lastgroup else ""
    return (title, prose[line.end() :]) if line and title and not title.endswith(":") else ("", prose)


def _is_notice(reviewer: Reviewer, body: str, comment: ParsedComment) -> bool:
    if _OPENS_AS_RESOLVED.match(body) or (reviewer.notice and re.search(reviewer.notice, body)):
        return True
    return comment.suggestion is None and bool(_ACKNOWLEDGEMENT.match(f"{comment.title}\n{comment.text}"))
