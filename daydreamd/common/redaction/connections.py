"""Secrets that their place gives away: in a URL, an HTTP header, a known command or a call that logs in."""

import re
from collections.abc import Iterator

from daydreamd.common.redaction.literals import Writing, secret_at
from daydreamd.common.redaction.names import Kind
from daydreamd.common.redaction.text import QUOTE, Span, Text
from daydreamd.common.redaction.values import is_name, is_placeholder, is_secret

_UNQUOTED = r"""[^\s"'`\\|\0]"""
_IN_URL = r"""[^\s"'`\\<>@\0]"""
_URL = re.compile(
    rf"""://(?:[^\s/:"'`\[\0]{{0,100}}+:(?!\d{{1,5}}[/?#,])(?P<password>{_IN_URL}{{1,200}}+"""
    r"(?:@[\w!#$%&*^.+-]{0,40}+(?=@))*+)@(?!sha\d+:)(?=[\w\[$%{(</])"
    r"|(?P<key>[\w-]{20,200}+)@"
    r"|(?:hooks\.slack\.com/services/\w++/\w++/|discord\.com/api/webhooks/\d++/)(?P<hook>[\w-]++))"
)
_GO_DSN = re.compile(r"@tcp\(")
_GO_PASSWORD = re.compile(r"""(?:^|[\s"'`=])\w++:([^\s"'`]{3,}+)$""")
_HEADERS = {
    "bearer ": re.compile(r"bearer ([\w+/.~|-]{12,}+=*+)(?![(\[])"),
    "authorization": re.compile(
        rf"authorization{QUOTE}?\]? ?[:=,]>? ?{QUOTE}?(?:(?:basic|token|apikey|bot) )?([\w+/.-]{{12,}}+=*+)(?![(\[])"
    ),
}
_FLAG = re.compile(r"-(?<=[ \"']-)(?:[puawPU]|-user\b|-auth\b)")
_SEPARATE = rf"(?:{QUOTE},)? ++"
_USER = rf"[ =]?+{QUOTE}?[\w.@$%{{}}+-]{{0,80}}+[:%]"
# For each flag: the programs in which it takes a password, and what stands between the two.
_PROGRAMS = {
    flag: [(re.compile(rf"(?:{programs})\b[^|;&]*$"), re.compile(link)) for programs, link in uses]
    for flag, uses in {
        "-p": [
            (r"\b(?:mysql|mariadb)(?:dump|admin|import|check)?(?= |\W,)|\b7za?", r"(?![ =])"),
            (r"sshpass(?= *$)", r" *+"),
            (r"(?:docker|podman|az|oc|cf|registry) login|\bmongo(?:sh|dump|restore|import|export)?(?= -)", _SEPARATE),
        ],
        "-P": [(r"sqlcmd|\bbcp|mosquitto_[ps]ub|ipmitool|zip", _SEPARATE)],
        "-a": [(r"redis-cli|valkey-cli", _SEPARATE), (r"\bhttps? ", _USER)],
        "-w": [(r"ldap(?:search|add|modify|delete|whoami)", _SEPARATE)],
        "-u": [(r"curl", _USER)],
        "-U": [(r"curl|smbclient", _USER)],
        "--user": [(r"curl", _USER)],
        "--auth": [(r"\bhttps?", _USER)],
    }.items()
}
_PIPED = re.compile(
    rf"echo (?:-n )?{QUOTE}?(?:\w{{1,32}}+:)?({_UNQUOTED}{{3,200}}+){QUOTE}? ?\|"
    r"[^|\r\n]{0,200}?(?:chpasswd|password-stdin)"
)
_CONTINUED = re.compile(r"\\++[\r\n]++")
_COMMAND_REACH = 400
_SERVER = r"[^,()\n]{1,200}+,"
_ACCOUNT = rf" ?{QUOTE}[\w.@-]{{1,60}}+{QUOTE}, ?"
_LOGINS = {
    "auth": re.compile(rf"auth(?: ?= ?)?\({_ACCOUNT}"),
    "login(": re.compile(rf"login\({_ACCOUNT}"),
    "credential": re.compile(rf"credentials?\({_ACCOUNT}"),
    "connection(": re.compile(rf"connection\({_SERVER}{_ACCOUNT}"),
    "pdo(": re.compile(rf"pdo\({_SERVER}{_ACCOUNT}"),
    "convertto-": re.compile(r"convertto-securestring (?:-string )?"),
    "identified ": re.compile(r"identified (?:with \w{1,40} )?by "),
}


def connection_secrets(text: Text) -> Iterator[Span]:
    yield from _in_urls(text)
    yield from _in_headers(text)
    yield from _in_commands(text)
    yield from _piped_in(text)
    for cue, pattern in _LOGINS.items():
        for match in text.matches(cue, pattern):
            if span := secret_at(text, match.end(), Writing.QUOTED, Kind.PASSWORD, match.span()):
                yield span


def _in_urls(text: Text) -> Iterator[Span]:
    for match in text.matches("://", _URL):
        part = str(match.lastgroup)
        value = text.plain[slice(*match.span(part))]
        if is_secret(Kind.DOUBTFUL, value) if part == "key" else _is_password(value):
            yield match.span(part)
    for match in text.matches("@", _GO_DSN):
        if (dsn := _GO_PASSWORD.search(text.line_before(match.start()))) and _is_password(dsn[1]):
            yield match.start() - len(dsn[1]), match.start()


def _is_password(value: str) -> bool:
    return len(value) >= 3 and not (is_placeholder(value) or is_name(value, "") or "://" in value)


def _in_headers(text: Text) -> Iterator[Span]:
    for cue, pattern in _HEADERS.items():
        for match in text.matches(cue, pattern):
            if is_secret(Kind.DOUBTFUL, (value := text.plain[slice(*match.span(1))])) or value.endswith("="):
                yield match.span(1)


def _piped_in(text: Text) -> Iterator[Span]:
    if "chpasswd" in text.lowered or "-stdin" in text.lowered:
        for match in _PIPED.finditer(text.plain):
            if _is_password(match[1]):
                yield match.span(1)


def _in_commands(text: Text) -> Iterator[Span]:
    for flag in _FLAG.finditer(text.plain):
        before = _CONTINUED.sub(" ", text.plain[max(0, flag.start() - _COMMAND_REACH) : flag.start()])
        command = before.rpartition("\n")[2].rpartition("\r")[2]
        for program, link in _PROGRAMS[flag[0]]:
            if (given := link.match(text.plain, flag.end())) and program.search(command):
                if span := secret_at(text, given.end(), Writing.LITERAL, Kind.PASSWORD, flag.span()):
                    yield span
                break
