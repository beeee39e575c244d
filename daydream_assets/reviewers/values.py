from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

Severity = Literal["high", "medium", "low"]


class ParsedComment(NamedTuple):
    title: str  # empty when the comment has none of its own
    text: str
    severity: Severity | None = None
    suggestion: str | None = None  # empty to delete the lines; None when there is none, or several
    is_finding: bool = True


class Reviewer(NamedTuple):
    """What sets a bot apart. The forms that many bots share need no mention.

    `label` and `boilerplate` are regular expressions that never see code, so they cannot damage it.
    """

    logins: tuple[str, ...] = ()  # of its GitHub apps, without "[bot]"
    users: tuple[str, ...] = ()  # of the ordinary accounts that it posts from
    levels: Mapping[str, Severity | None] = {}  # its own words or emoji for a severity, in lower case; None unsets
    label: str | None = None  # opens a comment; is read for a severity and removed
    boilerplate: str | None = None  # removed wherever it stands
    notice: str | None = None  # found in the raw body of a comment that is no finding
    rewrite: Callable[[str], str] | None = None  # turns the raw body into ordinary Markdown
    parse: Callable[[str], ParsedComment] | None = None  # replaces all of the reading
