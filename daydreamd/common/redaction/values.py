"""Whether a literal, given as a credential, is one: not a placeholder, a reference, a type or a message."""

import re
from itertools import pairwise

from daydreamd.common.redaction.names import Kind, words_of
from daydreamd.common.redaction.text import words

_PLACEHOLDER = re.compile(
    r"""
      \$\{ | \$\( | \{\{ | \#\{ | %\( | <% | \{[\w.\[\]'"]*\} | ^<.*>$ | ^\[.*\]$ | ^\{.*\}$ | ^\(\(.*\)\)$
    | ^\$[a-z_][\w:.>-]*$ | ^\$\d$ | ^[:@][a-z_]+$ | ^%\w+%?$ | ^@[\w.]+@$ | ^__\w+__$ | (?:^|[\s:=])%[sdvq]\b
    | xxx | \*{3} | \.{3} | … | ^(.)\1*$ | ^[\W_]*$
    | example | ^your | your[\s_-] | change[_-]?(?:me|this|it) | replace[_-]?(?:me|with) | placeholder | redacted
    | ^(?:new|old|wrong|bad|(?:in)?valid|test|other)(?:pass|password|secret)$ | dummy | ^fake | [_-]here$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LOCATION = re.compile(
    r"[a-z][a-z\d+]*://|arn:|(?:env|file|vault|classpath):|ENC[\[(]|\.{1,2}/|~/|[A-Z]:\\|--?[a-z-]+$"
    r"|/[a-z_.:-]+(?:/[\w.:-]+)*/?$|[a-z_.-]+(?:/[a-z_.-]+)+$|[\w./-]+\.(?:txt|pem|key|json|ya?ml|html?|php|[jt]sx?|py)$"
)
_RULE = re.compile(
    r"[a-z_]+(?::[\w,.]+)?(?:\|[a-z_]*(?::[\w,.]+)?)+|(?:min|max):\d+|[#.][a-z_-]+|[\^~>=<]*\d{1,2}\.\d+(?:[.-]\S*)?|\^.*\$"
    r"|(?i:(?:n?var)?char\(\d+\).*|(?:sha|md|base|utf|aes|argon|pbkdf|[hre]s|u?int|ed|x)-?\d+(?:id)?(?:-[a-z]+)?)"
)
# A value made only of these words, and of the words in its own name, describes a credential.
_DESCRIPTIVE = words(
    "a access any api array auth bad bar baz bcrypt blank bool boolean buffer bytes char client confirm confirmation "
    "credential credentials current db default disabled empty enabled encrypted env error false field foo foobar hash "
    "hashed hidden id input int integer invalid key masked missing name new nil no none not null nullable number "
    "object off old on optional other pass passphrase passwd password plain prompt pw pwd required secret securestring "
    "sensitive set some str string test text the todo token true type undefined unknown unset user username valid "
    "value varchar void wrong yes"
)
_MESSAGE = words(
    "are be cannot characters choose enter failed for if incorrect invalid least match must not optional or please "
    "provide provided required should specify string to too used when will with wrong you"
)
_ABOUT_PASSWORDS = re.compile(
    r"pass(?:word|phrase|wort|e\b|ord)|kennwort|contras[ei]|senha|wachtwoord|hasło|heslo|lösenord|salasana|parol|şifre"
    r"|jelszó|adgangskode|sandi|palavra|\b(?:secret|key|token)\b",
    re.IGNORECASE,
)
_SEPARATED_NAME = re.compile(r"[A-Z]+(?:_[A-Z]+\d?)+|[A-Za-z]+(?:(?:[_.-]|::)[A-Za-z]+)+")
_BOASTS = words("my super top very strong secure prod dev insecure")
_CREDENTIAL_WORDS = words("password passwords passwd pass pwd secret secrets key token credentials auth")
_WORDS_AND_NUMBERS = re.compile(r"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|[vVX](?=\d)|Ed(?=\d))\d{0,5}+[_./:-]*+)++")
_KEY_CHARACTERS = re.compile(r"[\w+/=.~:|-]{16,}", re.ASCII)
_KEY_TYPE = re.compile(r"^[A-Za-z]\w*(?:Key|Token|_key|_token)$")
_DIGIT = re.compile(r"\d")


def is_secret(kind: Kind, value: str, name: str = "") -> bool:
    if len(value) < 4 or ("_" in value and value.replace("_", "").lower() == name.lower()):
        return False
    if is_random(value):
        return not (_LOCATION.match(value) or "example" in value.lower() or "xxxx" in value.lower())
    if kind is Kind.DOUBTFUL or is_placeholder(value) or _LOCATION.match(value) or _RULE.fullmatch(value):
        return False
    if " " in value:
        return kind is Kind.PASSWORD and not _is_message(value)
    if _DIGIT.search(value):
        return kind is Kind.PASSWORD or (len(value) >= 7 and not _KEY_TYPE.search(value))
    if kind is Kind.KEY:
        return len(value) >= 12 and value.isalpha() and not is_name(value, name)
    return not is_name(value, name)


def is_placeholder(value: str) -> bool:
    match = _PLACEHOLDER.search(value)
    # $ecr3tPa55 is a password, and $db_password a variable.
    return bool(match) and not (value[0] == "$" and value[1:].isalnum() and re.search(r"[a-z]\d+[A-Za-z]", value))


def is_random(value: str) -> bool:
    """Long, and not made of words."""
    if not _KEY_CHARACTERS.fullmatch(value) or _WORDS_AND_NUMBERS.fullmatch(value):
        return False
    classes = [each.isdigit() + 2 * each.isupper() for each in value if each.isalnum()]
    changes = sum(one != other for one, other in pairwise(classes))
    return changes >= len(value) * (0.2 if _DIGIT.search(value) else 0.42)


def is_name(value: str, name: str) -> bool:
    """Such as "new_password", "string" or "DB_PASSWORD", where "SuperSecretPass" is not."""
    parts = set(words_of(value))
    if not value.isascii():
        return not value[0].islower() or bool(_ABOUT_PASSWORDS.search(value))
    if _SEPARATED_NAME.fullmatch(value) and (value.isupper() or (parts & _CREDENTIAL_WORDS and not parts & _BOASTS)):
        return True
    wordy = re.sub(r"[_-]|:$", "", value).isalpha()
    return wordy and (parts <= _DESCRIPTIVE.union(words_of(name)) or _is_translation(value))


def _is_translation(value: str) -> bool:
    return value.istitle() and any(_ABOUT_PASSWORDS.match(part) for part in value.split("-"))


def _is_message(value: str) -> bool:
    parts = set(words_of(value))
    if not value.isascii() or value != value.strip() or _ABOUT_PASSWORDS.search(value):
        return bool(not parts & {"my", "super"})
    return value.endswith((".", ":", "?")) or len(parts & _MESSAGE) >= (1 if value[0].isupper() else 2)
