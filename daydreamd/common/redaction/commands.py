"""Passwords in commands whose options do not say so, such as `mysql -pX` and `curl -u name:X`."""

import re
from collections.abc import Iterator

from daydreamd.common.redaction.literals import ValueSyntax, secret_at
from daydreamd.common.redaction.names import Kind
from daydreamd.common.redaction.text import QUOTE, Span, Text, cued

_FLAG = re.compile(r"-(?<=[ \"']-)(?:[abpuwPU]|-user\b|-auth\b)")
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
        "-b": [(r"htpasswd", r" \S{1,200}+ \S{1,80}+ ")],
        "-U": [(r"curl|smbclient", _USER)],
        "--user": [(r"curl", _USER)],
        "--auth": [(r"\bhttps?", _USER)],
    }.items()
}
_CONTINUED = re.compile(r"\\++[\r\n]++")
_COMMAND_REACH = 400
_PIPED = cued(
    "echo ",
    pattern=rf"""echo (?:-n )?{QUOTE}?(?:\w{{1,32}}+:)?+(?=[^\s"'`\\|]{{3,200}}+{QUOTE}? ?\|"""
    r"[^|\r\n]{0,200}?(?:chpasswd|password-stdin))",
)


def command_secrets(text: Text) -> Iterator[Span]:
    for start in (*_after_flags(text), *(match.end() for match in text.matches(_PIPED))):
        if span := secret_at(text, start, ValueSyntax.LITERAL, Kind.PASSWORD, (start, start)):
            yield span


def _after_flags(text: Text) -> Iterator[int]:
    for flag in _FLAG.finditer(text.plain) if "-" in text.plain else ():
        before = _CONTINUED.sub(" ", text.plain[max(0, flag.start() - _COMMAND_REACH) : flag.start()])
        command = before.rpartition("\n")[2].rpartition("\r")[2]
        for program, link in _PROGRAMS[flag[0]]:
            if (given := link.match(text.plain, flag.end())) and program.search(command):
                yield given.end()
