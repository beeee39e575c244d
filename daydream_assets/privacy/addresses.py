"""E-mail addresses, among the many other things that are written with an @."""

import re

from daydreamd.common.redaction.text import words

STAND_IN = "someone@example.com"

_DOMAIN = re.compile(
    r"@(?<=[A-Za-z0-9_]@)((?:[A-Za-z0-9-]{1,63}+\.){1,6}([a-z]{2,12}+|[A-Z]{2,3}+))(?![\w(\[-]|\.\w|:[\w/~])"
)
_MAILBOX = re.compile(r"(?:\\[nrt]|\\u[0-9a-f]{4}|[.+%-]*+)([A-Za-z0-9_][\w.+%-]*+)$", re.ASCII)
_LONGEST_MAILBOX = 64
_AN_ACCOUNT_ON_A_HOST = re.compile(r"(?://[^\s/]*|\b(?:ssh|sftp|mosh)(?: -\S+(?: \S+)?)* )$")
_LONGER_ENDINGS = words(
    "agency app biz blog cloud club com company design dev digital edu email gov group info int live mil name net "
    "network online org pro shop site software solutions space store studio systems team tech work xyz"
)
_FILE_TYPES = words("cs db go gz js kt md pb py rb rs sh so ts")
_NOBODY = words("git hg noreply no-reply")
_NO_MAIL = re.compile(r"(?:^|\.)(?:example\.\w+|openssh\.com|libssh\.org)$|^\d+x\.|^v?\d+\.\d+\.")


def without_addresses(text: str) -> str:
    kept, position = [], 0
    for domain in _DOMAIN.finditer(text) if "@" in text else ():
        if (start := _start_of_address(text, domain, position)) is not None:
            kept.append(text[position:start])
            position = domain.end()
    return STAND_IN.join([*kept, text[position:]])


def _start_of_address(text: str, domain: re.Match[str], earliest: int) -> int | None:
    ending, at = domain[2].lower(), domain.start()
    is_a_domain = ending in _LONGER_ENDINGS or (len(ending) == 2 and ending not in _FILE_TYPES)
    if not is_a_domain or _NO_MAIL.search(domain[1].lower()):
        return None
    mailbox = _MAILBOX.search(text, max(earliest, at - _LONGEST_MAILBOX), at)
    if not mailbox or mailbox[1] in _NOBODY:
        return None
    start = mailbox.start(1)
    return None if _AN_ACCOUNT_ON_A_HOST.search(text, max(0, start - _LONGEST_MAILBOX), start) else start
