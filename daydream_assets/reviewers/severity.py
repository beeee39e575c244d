"""Reads the severity that a comment states. A comment that states none gets none."""

import re
from collections.abc import Mapping

from daydream_assets.reviewers.boilerplate import IMAGE
from daydream_assets.reviewers.values import Severity

Levels = Mapping[str, Severity | None]

LEVELS: Levels = {
    **dict.fromkeys(("p0", "p1", "critical", "major", "high", "blocker", "blocking", "🔴", "🟥", "🟠"), "high"),
    **dict.fromkeys(("p2", "minor", "medium", "🟡", "🟨"), "medium"),
    **dict.fromkeys(("p3", "p4", "trivial", "low", "nit", "nits", "nitpick", "🔵"), "low"),
}
_SHORTCODES = {":red_circle:": "🔴", ":orange_circle:": "🟠", ":yellow_circle:": "🟡", ":large_blue_circle:": "🔵"}
_WORD = re.compile(r"(?:(?:non|not)[- ](?:a )?|if-)?[a-z0-9]+")
_SYMBOL = re.compile(r"[^\x00-\x7f]|:[a-z_]++:")
_BADGE_NAME = re.compile(r"^!\[([^\]]{1,30})\]|\balt=[\"']([^\"']{1,30})[\"']|severity-(\w+)")
_BADGE_FILLER = re.compile(r"[ -]?(?:badge|severity|priority|security):?[ -]?")

_LEVEL = rf"(?:{'|'.join(word for word in LEVELS if word.isascii())})(?: severity| priority)?"
_NIT_KIND = r"very|super|tiny|small|minor|micro|ultra|optional|non[- ]?blocking|style|naming|wording|grammar|just|an?"
_NIT = rf"(?:(?:{_NIT_KIND})[ /-]?){{0,3}}nit(?:s|[ -]?pick\w*)?"
_DOT = rf"(?:[🔴🟥🟠🟡🟨🔵🟣🟢]|{'|'.join(_SHORTCODES)})"
_KIND = r"(?:issue|suggestion|question|thought|todo|chore|note|typo|polish|quibble|bug)"
_AREA = r"(?: ?\([^()\n]{1,40}\))?"
_STARS = r"[*_]{0,3}+"
_DASH = r"(?: ?:(?!:)| [-–—]+(?= )|—)"
_LABEL = re.compile(
    rf"(?P<heading>#{{1,6}} )?(?P<dot>{_DOT} *+)?(?P<opens>{_STARS})(?P<inner_dot>{_DOT} *+)?(?P<words>"
    rf"[\[(](?:{_NIT}|{_LEVEL})(?:[,/:] ?[\w -]{{1,30}})?\](?!\()|\((?:{_NIT}|{_LEVEL})\)"
    rf"|(?:{_NIT}|{_LEVEL}|p[0-4](?: [\w/-]{{1,20}}){{1,2}}){_AREA}(?={_STARS}(?:{_DASH}|[ ]*+(?:\n|$)))"
    rf"|{_KIND} ?\((?:[\w -]{{1,20}}, ?)?(?:{_LEVEL})(?:, ?[\w -]{{1,20}})?\)(?={_STARS}:)"
    rf")?(?(words){_DASH}?(?P<closes>{_STARS}){_DASH}?)[ \t]*+",
    re.IGNORECASE,
)
_NIT_WORDS = re.compile(rf"\b{_NIT}\b")
_NIT_IN_PASSING = re.compile(
    rf"\W{{0,3}}(?:(?!not\b|\w*n.t\b|more\b|beyond\b)[\w'’]{{1,12}},?[ /-]){{0,3}}{_NIT}\b", re.IGNORECASE
)
_RATING_LINE = re.compile(
    rf"(?:^|<br>)(?:<sub>|- )?{_STARS}(?:(?:severity|priority){_STARS}:{_STARS} ?{_DOT}? ?{_STARS}(?P<level>{_LEVEL})"
    rf"|(?P<leading>high|medium|low|critical) severity){_STARS}(?: [|·] \**confidence[^<\n]{{0,20}})?(?:</sub>)?[ ]*+$",
    re.IGNORECASE | re.MULTILINE,
)


def severity_in(label: str, levels: Levels) -> Severity | None:
    """Words count before colours, which differ from bot to bot, and "minor nit" is a nit."""
    label = label.lower()
    words = _WORD.findall(_NIT_WORDS.sub("nit", label))
    symbols = [_SHORTCODES.get(symbol, symbol) for symbol in _SYMBOL.findall(label)]
    return next((levels[sign] for sign in (label, *words, *symbols) if levels.get(sign)), None)


def badge_severity(prose: str, levels: Levels) -> Severity | None:
    """From the name of an image in the first line."""
    for image in IMAGE.findall(prose.lstrip().partition("\n")[0]):
        for names in _BADGE_NAME.findall(image):
            if severity := levels.get(_BADGE_FILLER.sub("", "".join(names).lower())):
                return severity
    return None


def take_rating_line(prose: str, levels: Levels) -> tuple[Severity | None, str]:
    """A line such as `**High Severity**` or `Severity: low`."""
    lowered = prose.lower()
    if ("severity" in lowered or "priority" in lowered) and (line := _RATING_LINE.search(prose)):
        return severity_in(line["level"] or line["leading"], levels), prose[: line.start()] + prose[line.end() :]
    return None, prose


def take_label(prose: str, levels: Levels) -> tuple[Severity | None, str]:
    """An opening such as `P1:`, `[nit]` or 🔴. Of `**[P1] Title**`, `**Title**` is left."""
    label = _LABEL.match(prose)
    if not label or not (label["words"] or label["dot"] or label["inner_dot"]):
        return ("low" if _NIT_IN_PASSING.match(prose) else None), prose
    severity = severity_in(label["words"] or label["dot"] or label["inner_dot"], levels)
    rest = prose[label.end() :]
    if rest.startswith("\n"):
        return severity, rest.lstrip()
    opens, closes = label["opens"], label["closes"] or ""
    return severity, f"{label['heading'] or ''}{closes[len(opens) :] or opens[len(closes) :]}{rest}"
