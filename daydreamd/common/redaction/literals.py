"""Reading the value that is given to a credential's name. Without quotes, it may be a variable and not a literal."""

import re
from enum import Enum, auto

from daydreamd.common.redaction.names import Kind
from daydreamd.common.redaction.text import REACH, Span, Text
from daydreamd.common.redaction.values import is_random, is_secret


class ValueSyntax(Enum):
    """How the value after a credential's name is written."""

    QUOTED = auto()  # only a string counts
    LITERAL = auto()  # the syntax has no variables without a sigil, so a bare word is a value
    ELEMENT = auto()  # the text up to a closing tag
    ASSIGNED = auto()  # a bare word is a value in a config file, and a variable in a program
    ARGUMENT = auto()  # a bare word is a value in a command, and the next word in a sentence about the option
    PROSE = auto()


# A quote that punctuation follows is the end of another string, as in: "password=" + password + "&"
_STRING = re.compile(
    rf"""(?:[bru@LN]|f(?=["']))?(?P<quote>\\{{0,7}}+(?:\"{{3}}|["'`]))(?![\s,"'`]|[)\]}};.+][\s,;)$\w]?[\s,;)$]|\+\w+\+)"""
    rf"(?P<value>(?:\\.|[^\\\r\n\0]){{0,{REACH}}}?)(?P=quote)(?!\w)"
)
_LONG_KEY = re.compile(rf"""(?:\\{{0,7}}+["'`])?(?P<value>[\w+/=.-]{{{REACH}}})""")
_KEY_TAIL = re.compile(r"[\w+/=.-]*+")
_ELEMENT = re.compile(rf"(?P<value>[^<\s\0][^<\r\n\0]{{0,{REACH}}}?)(?:\]\]>)?\s{{0,40}}+</")
_WORD = re.compile(rf"""[^\s"'`\\\0]{{1,{REACH}}}+""")
_PHRASE = re.compile(r"[A-Za-z\d]++(?: [A-Za-z\d!]++){2,8}+(?=[\r\n\0]|$)")
_LINE_END = re.compile(r"""[ \t]{0,40}+(?:[\r\n\0]|$|(?<=\s)[#;]|\\{0,7}+["'][,}\]])""")
_NEXT_FIELD = re.compile(r"[;,]|&(?:amp;)?\w+=|[)\]}>.]*$")
_NOT_A_VALUE = re.compile(
    r"[-&*!<(\[{|>=?/]|[$@:]?[A-Za-z_][\w.:>?!-]*+[(\[{<]|\w+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)++!?$"
)
_IDENTIFIER = re.compile(r"[$@:]?[A-Za-z_]\w*+[?!]?")
_NAMED_FOR_IT = re.compile(r"(?i:pass|pw|secret|key|token|hash|cred|sha\d|base64)|Array$|^[a-z_]{1,5}\d$|^\d{1,5}$")
_PROGRAM = re.compile(
    r"\w\(|[;{,]\s*$|^\W*(?:def|class|return|import|end|if|else|const|let|var|type|self|this)\b(?!:)|\"\"\"|:param"
    r"|: (?:str|string|int|bool|boolean|number|bytes)\s*$",
    re.MULTILINE,
)
_MARGIN = re.compile(r"(?:\S{1,200}?[-:](?=\d+[-:]))?[\s\d?:|+#>-]*+(?:export )?")
_IN_A_LIST_OF_FIELDS = re.compile(r"""(?:[?&;"'`]|literal=|\w=[^\s,()]+ |-e |--env |(?:export|set|ENV|ARG) )$""")
_COMMAND_GOES_ON = re.compile(r" +(?:-|\\|[|>&])")


def secret_at(text: Text, start: int, syntax: ValueSyntax, kind: Kind, name: Span) -> Span | None:
    """`start` is where the value, or its opening quote, stands."""
    if (long := _LONG_KEY.match(text.plain, start)) and is_random(long["value"]):
        tail = _KEY_TAIL.match(text.plain, long.end())
        return long.start("value"), (tail or long).end()
    span = _value_at(text, start, syntax, name)
    return span if span and is_secret(kind, text.original[slice(*span)], text.plain[slice(*name)]) else None


def _value_at(text: Text, start: int, syntax: ValueSyntax, name: Span) -> Span | None:
    if syntax is ValueSyntax.ELEMENT:
        return element.span("value") if (element := _ELEMENT.match(text.plain, start)) else None
    if string := _STRING.match(text.plain, start):
        is_markdown = string["quote"] == "`" and not text.plain.endswith("= ", 0, start)
        return None if is_markdown and _reads_as_code(string["value"]) else string.span("value")
    if syntax is ValueSyntax.QUOTED or not (word := _WORD.match(text.plain, start)):
        return None
    return _bare_value(text, word, syntax, name)


def _bare_value(text: Text, word: re.Match[str], syntax: ValueSyntax, name: Span) -> Span | None:
    start, field = word.start(), _NEXT_FIELD.search(word[0])
    value = word[0][: field.start()] if field else word[0]
    if syntax is ValueSyntax.ASSIGNED and _is_setting(text, word, name):
        if phrase := _PHRASE.match(text.plain, start):
            return phrase.span()
        is_yaml_syntax = word[0][0] in "*&!|>" and ":" in text.plain[name[1] : start]
        return None if is_yaml_syntax or word[0][0] in "[{<" or _is_call(word[0]) else word.span()
    if _NOT_A_VALUE.match(value) and not is_random(value):
        return None
    end = start + len(value)
    if syntax is ValueSyntax.ASSIGNED:
        is_literal = _is_field(text, word, name)
    elif syntax is ValueSyntax.ARGUMENT:
        is_literal = not value.isupper() and bool(
            _LINE_END.match(text.plain, end) or _COMMAND_GOES_ON.match(text.plain, end)
        )
    else:
        is_literal = syntax is ValueSyntax.LITERAL
    return (start, end) if is_literal or _is_no_word(value) else None


def _is_setting(text: Text, word: re.Match[str], name: Span) -> bool:
    """A line of its own in a .env, INI, properties or YAML file."""
    if not _MARGIN.fullmatch(text.line_before(name[0])) or word[0].endswith((",", ";")):
        return False
    label, link = text.plain[slice(*name)], text.plain[name[1] : word.start()]
    if not _LINE_END.match(text.plain, word.end()):
        may_be_a_phrase = label.isupper() or label.lower().endswith("phrase")
        if not (may_be_a_phrase and _PHRASE.match(text.plain, word.start())):
            return False
    if link == "=" and label.isupper():
        return True
    if _NOT_A_VALUE.match(word[0]) and not re.search(r"\d[^.]*$", word[0]):
        return False
    before = text.plain[max(0, name[0] - REACH) : name[0]].rpartition("\0")[2]
    after = text.plain[word.end() : word.end() + REACH].partition("\0")[0]
    return not _PROGRAM.search(f"{before}x{after}x".replace("\r", "\n"))


def _is_field(text: Text, word: re.Match[str], name: Span) -> bool:
    """One `name=value` among others: in a command, a query or a connection string."""
    label = text.plain[slice(*name)]
    if text.plain[name[1] : word.start()] != "=" or "," in word[0]:
        return False
    if label.isupper() or label.startswith("-") or (label.istitle() and ";" in word[0]):
        return True
    return bool(_IN_A_LIST_OF_FIELDS.search(text.line_before(name[0])))


def _reads_as_code(value: str) -> bool:
    return bool(_NOT_A_VALUE.match(value) or (_IDENTIFIER.fullmatch(value) and not _is_no_word(value)))


def _is_call(word: str) -> bool:
    return bool(re.match(r"[A-Za-z_][\w.]*+[(\[](?:.*[)\]])?$", word))


def _is_no_word(value: str) -> bool:
    """No program would name a variable so, nor a sentence hold it."""
    if is_random(value):
        return True
    if _IDENTIFIER.fullmatch(value) or value.isdigit():
        return any(each.isdigit() for each in value) and not _NAMED_FOR_IT.search(value)
    return len(value) >= 6 and bool(re.search(r"\d|\w[!@#$%^&*]+\w", value)) and bool(re.search("[A-Za-z]", value))
