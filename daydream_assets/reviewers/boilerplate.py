"""Removes what any bot may put around a finding. All of it works on prose whose code is set aside."""

import re

IMAGE = re.compile(r"!\[[^\[\]\n]*+\]\([^()\s]*+(?: \"[^\"\n]*+\")?\)|<img\s(?=[^<>]*\bsrc=)[^<>]*+>")
_GAP = "\x01"  # where an image was, until the tags that held only it are gone too
_SOURCE = re.compile(r"<source\s(?=[^<>]*\bsrcset=)[^<>]*+>")
_WRAPPED_GAP = re.compile(
    r"<(a|picture|sub|sup|div|p|span)\b[^<>]*+>(?:\s|&nbsp;)*+\x01(?:\s|&nbsp;|\x01)*+</\1>|\[\x01\]\([^()\s]*+\)"
)
_GAPS = re.compile(r"\x01(?:[ \t\x01]|&nbsp;)*+")
_DEEPEST_WRAPPING = 5

_COMMITS = r"(?:the |latest )*+(?:commits? )?[\[`(]{0,2}(?:https://\S{1,200}/)?(?=[a-f]*+\d|[a-f]{7})[0-9a-f]{7,40}\b"
_SETTLED = r"(?:addressed|resolved|fixed)"
_TICK = r"(?:[✅☑✔✓]\ufe0f?|:white_check_mark:|:heavy_check_mark:)"
_VERDICT = (
    rf"(?:(?:edit|update)\W{{1,5}})?(?:{_SETTLED}[*_]* (?:in|by|as of|with)|no longer relevant as of) {_COMMITS}"
    rf"|(?:addressed|resolved) in (?:commits? |(?:a |the )?(?:later|latest|follow-up) commit)"
    rf"|confirmed as {_SETTLED}|(?:addressed|resolved)\W*+$"
)
_APPENDED_VERDICT = re.compile(rf"{_TICK} ?[*_]{{0,2}}{_SETTLED}[*_]{{0,2}}(?::| (?:in|by)\b).*", re.IGNORECASE)
_PLEA = (
    r"(?:useful|helpful|(?:was|is) this (?:\w+ )?(?:helpful|useful)|did we get this right)\?"
    r".{0,80}(?:👍|:\+1:|:thumbsup:|\breact|\bfeedback|let us know)"
    r"|(?:please )?(?:react|rate (?:it|this))\b.{0,40}(?:👍|:\+1:|:thumbsup:)"
)
_CREDIT = r"(?:spotted|reviewed|powered|generated|posted) (?:by|with) \[|(?:\[)?fix in (?:cursor|web)\b"
_BOILERPLATE_LINE = re.compile(
    rf"^(?:[^\w\n\0]|_|</?(?:sub|sup|i|em|b|p|br ?/?)>|:[a-z_]{{1,20}}:){{0,12}}+(?:{_VERDICT}|{_PLEA}|{_CREDIT}).*",
    re.IGNORECASE | re.MULTILINE,
)
_SMALL_PRINT = re.compile(r"^[ \t]*+<(sub|sup|h6)>(?:(?!<\1>).){0,1500}?</\1>[ \t]*+$", re.MULTILINE | re.DOTALL)
_STRUCK = re.compile(r"~~(?=\S)([^~\n]++)~~|<(s|del|strike)>((?:(?!<\2>).)+?)</\2>")
_STRUCK_TICK = re.compile(rf"[ ]?{_TICK}(?: ?(?:{_SETTLED}|\0\d+\0))?[ ]?", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n){2,}")
_RULES = ("---", "___", "***", "<hr>", "<br>", "<br/>", "<br />", ">")


def without_images(prose: str) -> str:
    if "![" not in prose and "<img" not in prose:
        return prose
    prose, found = IMAGE.subn(_GAP, _SOURCE.sub("", prose))
    for _ in range(_DEEPEST_WRAPPING):
        if found:
            prose, found = _WRAPPED_GAP.subn(_GAP, prose)
    return _GAPS.sub("", prose)


def without_footers(prose: str) -> str:
    """Removes verdicts such as "Addressed in …", pleas for feedback and credits."""
    prose = _BOILERPLATE_LINE.sub("", prose)
    return prose if prose.isascii() and "_check_mark:" not in prose else _APPENDED_VERDICT.sub("", prose)


def without_small_print(prose: str) -> str:
    return _SMALL_PRINT.sub("", prose) if "<su" in prose or "<h6" in prose else prose


def without_strikes(prose: str) -> str:
    """A bot strikes a finding through once it is fixed. The words stay, as they were before."""
    if "~~" not in prose and "</" not in prose:
        return prose
    return "\n".join(map(_unstruck, prose.split("\n")))


def _unstruck(line: str) -> str:
    line, found = _STRUCK.subn(lambda match: match[1] or match[3], line)
    return _STRUCK_TICK.sub("", line) if found else line


def tidied(prose: str) -> str:
    """Drops the blank lines and the rules that stood beside what was removed."""
    lines = _BLANK_LINES.sub("\n\n", prose).split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip() not in ("", *_RULES)]
    return "\n".join(lines[filled[0] : filled[-1] + 1]).strip() if filled else ""
