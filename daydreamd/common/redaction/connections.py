"""Secrets that their place gives away: in a URL, an HTTP header or a call that logs in."""

import re
from collections.abc import Iterator

from daydreamd.common.redaction.literals import ValueSyntax, secret_at
from daydreamd.common.redaction.names import Kind
from daydreamd.common.redaction.text import QUOTE, Span, Text, cued
from daydreamd.common.redaction.values import is_name, is_placeholder, is_secret

_IN_URL = r"""[^\s"'`\\<>@\0]"""
_URL = cued(
    "://",
    pattern=rf"""://(?:[^\s/:"'`\[\0]{{0,100}}+:(?!\d{{1,5}}[/?#,])(?P<password>{_IN_URL}{{1,200}}+"""
    r"(?:@[\w!#$%&*^.+-]{0,40}+(?=@))*+)@(?!sha\d+:)(?=[\w\[$%{(</])"
    r"|(?P<key>[\w-]{20,200}+)@"
    r"|(?:hooks\.slack\.com/services/\w++/\w++/|discord\.com/api/webhooks/\d++/)(?P<hook>[\w-]++))",
)
_GO_DSN = cued("@tcp(", pattern=r"@tcp\(")
_GO_PASSWORD = re.compile(r"""(?:^|[\s"'`=])\w++:([^\s"'`]{3,}+)$""")
_HEADERS = [
    cued("bearer ", pattern=r"bearer ([\w+/.~|-]{12,}+=*+)(?![(\[])"),
    cued(
        "authorization",
        pattern=rf"authorization{QUOTE}?\]? ?[:=,]>? ?{QUOTE}?(?:(?:basic|token|apikey|bot) )?"
        r"([\w+/.-]{12,}+=*+)(?![(\[])",
    ),
]
_USER_THEN_STRING = cued('",', "',", pattern=rf""",(?<=["'],) ?(?={QUOTE}[^\s"'\\]{{4}})""")
_CALL_THAT_LOGS_IN = re.compile(
    rf"(?:(?:auth(?: ?= ?)?|login|credentials?)\(|(?:connection|pdo|ftp)\([^,()]++,) ?{QUOTE}[\w.@-]++{QUOTE}$"
)
_BEFORE_A_PASSWORD = [
    cued("identified ", pattern=r"identified (?:with \w{1,40} )?by "),
    cued("convertto-", pattern=r"convertto-securestring (?:-string )?"),
]


def connection_secrets(text: Text) -> Iterator[Span]:
    yield from _in_urls(text)
    for header in text.matches(*_HEADERS):
        if is_secret(Kind.DOUBTFUL, value := text.plain[slice(*header.span(1))]) or value.endswith("="):
            yield header.span(1)
    for match in (*text.matches(*_BEFORE_A_PASSWORD), *_logins(text)):
        if span := secret_at(text, match.end(), ValueSyntax.QUOTED, Kind.PASSWORD, match.span()):
            yield span


def _logins(text: Text) -> Iterator[re.Match[str]]:
    for comma in text.matches(_USER_THEN_STRING):
        line = text.line_before(comma.start()).lower()
        if "(" in line and _CALL_THAT_LOGS_IN.search(line):
            yield comma


def _in_urls(text: Text) -> Iterator[Span]:
    for match in text.matches(_URL):
        part = str(match.lastgroup)
        value = text.plain[slice(*match.span(part))]
        if is_secret(Kind.DOUBTFUL, value) if part == "key" else _is_password(value):
            yield match.span(part)
    for match in text.matches(_GO_DSN):
        if (dsn := _GO_PASSWORD.search(text.line_before(match.start()))) and _is_password(dsn[1]):
            yield match.start() - len(dsn[1]), match.start()


def _is_password(value: str) -> bool:
    return len(value) >= 3 and not (is_placeholder(value) or is_name(value, "") or "://" in value)
