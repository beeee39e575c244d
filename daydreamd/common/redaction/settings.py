"""Secrets that a name gives away: in assignments, config files, markup, default arguments and options."""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from daydreamd.common.redaction.literals import ValueSyntax, secret_at
from daydreamd.common.redaction.names import ENDINGS, kind_of
from daydreamd.common.redaction.text import QUOTE, REACH, Span, Text

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_LONGEST_NAME = 80
_NAME = r"[\w.:-]++"
_GAP = r"[ \t]{0,40}+"
_BREAK = rf"{_GAP}\\{{0,3}}+[\r\n]{{1,4}}+(?:[+-]|{_GAP}\d{{1,6}}[?:|\t])?{_GAP}"  # with a diff's or cat -n's margin
_SPACE = rf"(?:{_BREAK}|{_GAP})"
_TYPE = r"(?:\??: ?[&\w][\w.\[\]|?<>&' ]{1,40}?| string| as string| \{ get; \w{3,4}; \}|\[\d{0,4}\])"
_WRAPPER = rf"(?:(?:new )?(?:secret\w{{0,9}}|some|string|\[\]byte|field)(?:::\w{{3,4}})?\((?:default=)?(?={QUOTE}))?"
_ATTRIBUTES = rf"(?:\s{{1,40}}+[\w-]{{1,20}}+={QUOTE}[\w -]{{0,40}}+{QUOTE}){{0,4}}?"
_LOOK_UP = r"(?:env|get|set|put|fetch|define|config|option|argument|header|flag\.string)\w{0,22}\( ?"


class _Form(NamedTuple):
    syntax: ValueSyntax
    link: re.Pattern[str]  # from the name to the value
    line: re.Pattern[str] | None  # what the line must end with, the name included


def _form(syntax: ValueSyntax, link: str, line: str = "") -> _Form:
    return _Form(syntax, re.compile(link), re.compile(f"(?:{line})$") if line else None)


# The first that fits is taken.
_FORMS = [
    # ${DB_PASSWORD:-x}
    _form(ValueSyntax.LITERAL, r":[-=]?(?![?+])", rf"\$\{{{_NAME}"),
    # openssl's -passin pass:x
    _form(ValueSyntax.LITERAL, ":", r"-pass\w* pass"),
    # <password>x</password>
    _form(ValueSyntax.ELEMENT, r"(?: [^<>\n]{0,80}+)?>\s{0,40}+(?:<!\[cdata\[)?", rf"<{_NAME}"),
    # <key>Password</key><string>x</string>
    _form(ValueSyntax.ELEMENT, rf"</key>{_SPACE}<string>"),
    # <add key="Password" value="x"/>
    _form(ValueSyntax.QUOTED, rf"{QUOTE}{_ATTRIBUTES}\s{{1,40}}+(?:value|content)=", rf"={QUOTE}{_NAME}"),
    # <entry key="password">x</entry>
    _form(ValueSyntax.ELEMENT, rf"{QUOTE}>(?:\s{{0,40}}+<value>)?", rf"(?:name|key)={QUOTE}{_NAME}"),
    # name: DB_PASSWORD, value: x
    _form(
        ValueSyntax.LITERAL,
        rf"{QUOTE}?,?{_SPACE}{QUOTE}?(?:parameter)?value{QUOTE}?{_GAP}[:=]{_GAP}",
        rf"(?:name|key){QUOTE}?{_GAP}[:=] ?{QUOTE}?{_NAME}",
    ),
    # variable "db_password" { default = "x" }
    _form(ValueSyntax.QUOTED, rf"{QUOTE} \{{[^{{}}]{{0,{REACH}}}?default{_GAP}= ", rf"variable {QUOTE}{_NAME}"),
    # getenv("DB_PASSWORD", "x")
    _form(ValueSyntax.QUOTED, rf"{QUOTE}(?:,{_SPACE}(?:default ?[=:] ?)?|\) \{{ )", rf"{_LOOK_UP}{QUOTE}{_NAME}"),
    # env.DB_PASSWORD || "x"
    _form(ValueSyntax.QUOTED, rf"{QUOTE}?[\])]?{_GAP}(?:\|\||\?\?|\?:|(?<= )or ){_SPACE}(?!`)(?={QUOTE})"),
    # password: str = "x"
    _form(ValueSyntax.QUOTED, rf"{_TYPE} ?={_SPACE}{_WRAPPER}(?=b?{QUOTE})"),
    # a YAML block
    _form(ValueSyntax.LITERAL, rf": [>|]-?{_BREAK}"),
    # password == "x", or the value on the next line
    _form(ValueSyntax.QUOTED, rf"{QUOTE}?\]?{_GAP}(?:[!=]==?{_GAP}|=(?<= =){_BREAK})"),
    # password = x
    _form(
        ValueSyntax.ASSIGNED,
        rf"(?:{QUOTE}|\*\*)?\]?{_GAP}(?:=>|<-|\|\|=|[:?]?=|(?<! ):(?!:)|: )(?:\*\*(?= ))?{_GAP}{_WRAPPER}",
    ),
    # setPassword("x")
    _form(ValueSyntax.QUOTED, rf"\((?={QUOTE})", r"(?:\.|(?:set|with)\w{0,20})(?:password|secret|key|token)"),
    # ["--password", "x"]
    _form(ValueSyntax.QUOTED, rf"{QUOTE},{_SPACE}", rf"{QUOTE}--{_NAME}"),
    # --password x
    _form(ValueSyntax.ARGUMENT, r" {1,8}+", rf"(?:^|[\s`])-{_NAME}"),
    # a Dockerfile, .netrc or redis.conf
    _form(
        ValueSyntax.LITERAL,
        r" {1,40}+",
        rf"^[\W\d]{{0,40}}+(?:(?:env|setx|setenv) +{_NAME}|requirepass|masterauth"
        r"|(?:machine \S+ +)?login \S+ +password)",
    ),
    _form(ValueSyntax.PROSE, r" (?:is|was):? "),
    # #define PASSWORD "x", and SQL's WITH PASSWORD 'x'
    _form(
        ValueSyntax.QUOTED,
        r"""[ \t]{1,40}+(?=\\{0,7}["'])""",
        rf"(?:(?:define|with|encrypted|login|user \S+|role \S+) +|\{{ |^[+-]?\s*+){_NAME}",
    ),
    # password x, on a line of its own
    _form(ValueSyntax.PROSE, r" {1,40}+(?=\S{4,80}+(?:[\r\n]|$))", r"^[+-]?\s*+password"),
    # set api_key x
    _form(ValueSyntax.PROSE, r" {1,40}+(?=[\w+/=-]{20})"),
]
_ANY_LINK = re.compile("|".join(form.link.pattern for form in _FORMS))


def named_secrets(text: Text) -> Iterator[Span]:
    taken = 0
    for end in sorted(match.end() for match in text.matches(*ENDINGS)):
        if end > taken and _ANY_LINK.match(text.lowered, end) and (span := _secret_after(text, end)):
            yield span
            taken = span[1]


def _secret_after(text: Text, name_end: int) -> Span | None:
    nearby = text.plain[max(0, name_end - _LONGEST_NAME) : name_end]
    name = nearby[len(nearby.rstrip(_NAME_CHARACTERS)) :]
    if not (kind := kind_of(name)):
        return None
    line = text.line_before(name_end).lower()
    for form in _FORMS:
        if (link := form.link.match(text.lowered, name_end)) and (not form.line or form.line.search(line)):
            return secret_at(text, link.end(), form.syntax, kind, (name_end - len(name), name_end))
    return None
