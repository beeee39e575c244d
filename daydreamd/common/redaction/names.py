"""What the name of a variable, key or option says about its value."""

import re
from enum import Enum, auto
from functools import lru_cache

from daydreamd.common.redaction.text import cued, words


class Kind(Enum):
    PASSWORD = auto()  # a person chose it, so it may be any text
    KEY = auto()  # it has digits, or is random
    DOUBTFUL = auto()  # the word has other senses (a lexer's token), so only a long random value counts


_VARIANT = r"(?:[_.-]?(?:\d{1,2}|prod(?:uction)?|dev|staging|test|live|value|data|base(?:64)?|b64|confirmation))?"
_IN_A_SENTENCE = r"(?:(?<=\stoken)|(?<=\skey)|(?<=\sauth))(?:\n| (?!is |was )[a-z?])"
# How the names of credentials end. Words share a pattern where they can, since each costs a pass over the text.
ENDINGS = [
    cued(*cues, pattern=rf"{word}{_VARIANT}(?![\w-])")
    for cues, word in {
        ("pass", "pw", "psk"): "p(?:ass(?:word|wd|phrase|code|[_-]phrase)?|wd?|sk)",
        ("key", "ken"): rf"ke(?:y|n(?<=token))(?!{_IN_A_SENTENCE})",
        ("secret",): "secret",
        ("auth",): rf"auth(?!{_IN_A_SENTENCE})",
    }.items()
]
_CUE = re.compile("pass|pw|psk|key|token|secret|auth")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_VARIANTS = words("prod production dev staging test live value data base b confirmation")
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pwd", "psk", "secret", "secretkey", "masterauth")
_ACCOUNTS = (
    "admin amqp api app auth basic become bind broker cert client database db default elastic email ftp git http imap "
    "key keystore ldap login mail mariadb master mongo mongodb mq mqtt mysql pg postgres proxy rabbit rabbitmq redis "
    "registry require root server service sftp smtp sql ssh store sudo user vpn web wifi"
)
_SHORT_PASSWORD = re.compile(rf"(?:{'|'.join(_ACCOUNTS.split())})(?:pass|pw)$")
_KEY = re.compile(
    r"(?:api|access|account|app|auth|client|consumer|encryption|hmac|jwt|licen[cs]e|master|private|service|shared"
    r"|signing|subscription)key$|(?:access|admin|api|auth|bearer|bot|oauth|private|refresh|secret|session)token$"
)
# These name a question, a message or where a secret is kept.
_ABOUT = words(
    "allow ask bad change empty enter err error existing forgot has hide incorrect invalid is label missing msg no "
    "prompt pull reset show skip tls use wrong"
)
_INTERFACE_TEXT = re.compile(r"(?:^|\.)(?:form|label|page|error|message|hint|title|placeholder)s?\.\w+[._]")
_NOT_SECRET = words("cache continuation idempotency next page partition primary pub public publishable site sort gpg")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    """None for a name that is not a credential's."""
    parts = words_of(name) if _CUE.search(name.lower()) else []
    while parts and parts[-1] in _VARIANTS:
        parts.pop()
    joined = "".join(parts)
    if not parts or _NOT_SECRET.intersection(parts[-3:]):
        return None
    if joined.endswith(_PASSWORDS) or _SHORT_PASSWORD.search(joined):
        is_about_one = _ABOUT.intersection(words_of(name.rpartition(".")[2])) or _INTERFACE_TEXT.search(name)
        return Kind.DOUBTFUL if is_about_one else Kind.PASSWORD
    if _KEY.search(joined) or parts[-1] == "pw" or joined == "pass" or (name.isupper() and parts[-1] == "pass"):
        return Kind.KEY
    if joined.endswith("token") or parts[-1] in ("auth", "pass") or (name.isupper() and parts[-1] == "key"):
        return Kind.DOUBTFUL
    return None
