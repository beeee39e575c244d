"""The one secret scanner: tokens, keys, passwords and private keys.

Clean text is the usual case, so no pattern runs over all of it: substring searches find the few places worth a look.
"""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

MARK = "[REDACTED]"

Span = tuple[int, int]


class Redacted(NamedTuple):
    text: str
    count: int  # type: ignore[assignment]  # shadows tuple.count


def redact_code(text: str) -> Redacted:
    """Replace each secret with `MARK`, in time linear in the text."""
    raw = text.encode("ascii", "replace")  # one byte a character, so offsets carry over
    spans = sorted([*_private_keys(raw), *_tokens(raw), *_labelled(raw)])
    kept, position = [], 0
    for start, end in spans:
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return Redacted(MARK.join([*kept, text[position:]]), len(kept))


def redact_note(text: str) -> Redacted:
    """For a person's notes, where a needless redaction costs nothing."""
    return redact_code(text)


_KEY_HEADER = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_FOOTER = re.compile(rb"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_MATERIAL = re.compile(rb"[A-Za-z0-9+/]{16}")
_LINE_START = (
    rb"""(?:[\s"'>#*,-]|\\[nr])*+(?:(?:\S{1,200}?[-:])?\d{1,7}(?:[?:|-]|\s|\\t)\s*+)?"""  # as cat -n or grep do
)
_KEY_LINES = re.compile(rb"(?:%s(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))++" % _LINE_START)
_LONGEST_KEY = 20_000


def _private_keys(raw: bytes) -> Iterator[Span]:
    """Code that only names the header is left alone; a key quoted without its footer is not."""
    if b"PRIVATE KEY" not in raw:
        return
    headers = list(_KEY_HEADER.finditer(raw))
    for header, limit in zip(headers, [*(later.start() for later in headers[1:]), len(raw)], strict=False):
        footer = _KEY_FOOTER.search(raw, header.end(), min(limit, header.end() + _LONGEST_KEY))
        if footer and _KEY_MATERIAL.search(raw, header.end(), footer.start()):
            yield header.start(), footer.end()
        elif lines := _KEY_LINES.match(raw, header.end(), limit):
            yield header.start(), lines.end()


_TOKEN = re.compile(
    rb"""
      gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{40,} | gl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.\w\w\.\w{9})?
    | sk-(?:ant-[a-z]{3,5}\d\d|or-v\d)-[\w-]{20,}
    | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9]{24,}
    | A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9]) | AIza[\w-]{35} | GOCSPX-[\w-]{24,} | ya29\.[\w-]{30,}
    | xox[abeoprs]-\d[A-Za-z0-9-]{12,} | xapp-\d-[A-Za-z0-9-]{20,}
    | npm_[A-Za-z0-9]{36} | pypi-AgE[\w-]{40,} | hf_[A-Za-z0-9]{34,} | dckr_pat_[\w-]{24,}
    | do[opr]_v1_[a-f0-9]{64} | shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32} | lin_api_[A-Za-z0-9]{40} | dapi[a-f0-9]{32}
    | gsk_[A-Za-z0-9]{48,} | xai-[A-Za-z0-9]{60,} | pplx-[A-Za-z0-9]{40,} | ntn_[A-Za-z0-9]{40,}
    | hvs\.[\w-]{24,} | ATATT3[\w-]{40,} | AGE-SECRET-KEY-1[A-Z0-9]{58} | SG\.[\w-]{22}\.[\w-]{43}
    | sk-(?:(?<![\w-]...)|(?<=\\[nrt]...))(?=[\w-]{0,60}[A-Za-z0-9]{20})(?=[\w-]{0,60}\d)[\w-]{20,}
    | eyJ(?:(?<![\w-]...)|(?<=\\[nrt]...))[\w-]{10,}+\.[\w-]{10,}+\.[\w-]{10,}
    """,
    re.VERBOSE,
)
_WORD_BYTES = (string.ascii_letters + string.digits + "_.-").encode()
_WORD_MASK = bytes(ord("w") if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_SHORTEST_TOKEN = b"w" * 20


def _tokens(raw: bytes) -> Iterator[Span]:
    """Secrets that their issuer's prefix gives away. Each lies inside one long word."""
    mask, end = raw.translate(_WORD_MASK) + b" ", 0
    while (start := mask.find(_SHORTEST_TOKEN, end)) >= 0:
        end = mask.find(b" ", start)
        while token := _TOKEN.search(raw, start, end):
            yield token.span()
            start = token.end()


_GIVEN = rb"""(?:\\?["'`]|\*\*)?\]?(?:: ?str(?:ing)?)?[ \t]{0,20}(?::=|=>|[:=]|[ ]is:?[ ])(?:\*\*)?[ \t]{0,20}"""
_KEY = rb"""(?:\\?["'`])?(?P<key>[\w+/.~-]{16,}+=*+)(?![(\[])"""
_PASSWORD = (
    rb"""(?:\\?["'`](?P<quoted>[^\s"'`\\]{6,200}+)\\?["'`]|(?P<bare>[^\s"'`\\,;()\[\]{}<>]{6,200}+)(?![(\[{]))"""
)
_KEY_KINDS = (b"api", b"access", b"secret", b"private", b"account", b"auth", b"signing", b"encryption", b"master")
_KEY_NAME = b"key(?:%s)" % b"|".join(b"(?<=%skey)|(?<=%s[ _-]key)" % (kind, kind) for kind in _KEY_KINDS)
_LABELS = {
    cue: re.compile(pattern)
    for cue, pattern in {
        b"pass": rb"pass(?:word|wd|phrase|(?<=_pass))" + _GIVEN + _PASSWORD,
        b"secret": rb"secret(?:_key_base)?" + _GIVEN + _KEY,
        b"token": rb"token" + _GIVEN + _KEY,
        b"key": _KEY_NAME + _GIVEN + _KEY,
        b"bearer ": rb"bearer " + _KEY,
        b"authorization": rb"authorization" + _GIVEN + rb"""\\?["']?(?:basic|token) (?P<url>[\w+/]{12,}+=*+)""",
        b"://": rb"://(?:[^\s/:@\"']{0,100}+:(?=[^\s/@\"']{3,200}+@)"
        rb"|hooks\.slack\.com/services/\w++/\w++/|discord\.com/api/webhooks/\d++/)(?P<url>[^\s/@\"'\\)>]++)",
    }.items()
}
_PLACEHOLDER = re.compile(
    rb"^[$%<{\[*/~]|\$\{|\{\{|x{4}|\*{3}|\.{3}|example|your[_-]|changeme|placeholder|redacted|^pass(?:word|wd)?$",
    re.IGNORECASE,
)
_NAME = re.compile(rb"(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+|[vV](?=\d))\d{0,3}+[_./-]*+)++")
_ATTRIBUTE = re.compile(rb"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)++|[a-z][a-z0-9]*+(?:_[a-z0-9]++)++")
_DIGIT = re.compile(rb"\d")


def _labelled(raw: bytes) -> Iterator[Span]:
    """Secrets that only the words before them give away."""
    lowered = raw.lower()
    for cue, pattern in _LABELS.items():
        if (first := lowered.find(cue)) >= 0:
            for match in pattern.finditer(lowered, first):
                kind = str(match.lastgroup)
                start, end = match.span(kind)
                if _is_secret(kind, raw[start:end]):
                    yield start, end


def _is_secret(kind: str, value: bytes) -> bool:
    if _PLACEHOLDER.search(value):
        return False
    if kind == "url":
        return True
    if kind == "bare":
        return bool(_DIGIT.search(value)) and not _ATTRIBUTE.fullmatch(value)
    if kind == "quoted":
        return bool(_DIGIT.search(value)) or b"pass" not in value.lower()
    return bool(_DIGIT.search(value)) and not _NAME.fullmatch(value)
