"""Secrets that their own shape gives away: private keys, and tokens with their issuer's prefix."""

import re
import string
from collections.abc import Iterator

from stringzilla import find, translate

from daydreamd.common.redaction.text import Span

_KEY_HEADER = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_FOOTER = re.compile(rb"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_MATERIAL = re.compile(rb"[A-Za-z0-9+/]{16}")
_LINE_START = (
    rb"""(?:[\s"'>#*,-]|\\[nr])*+(?:(?:\S{1,200}?[-:])?\d{1,7}(?:[?:|-]|\s|\\t)\s*+)?"""  # as cat -n or grep do
)
_KEY_LINES = re.compile(rb"(?:%s(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))++" % _LINE_START)
_LONGEST_KEY = 20_000


def private_keys(raw: bytes) -> Iterator[Span]:
    """Code that only names the header is left alone; a key quoted without its footer is not."""
    if find(raw, b"PRIVATE KEY") < 0:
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
    | glsa_\w{40,} | sbp_[a-f0-9]{40} | sntry[su]_[\w-]{40,} | PMAK-[a-f0-9-]{59} | r8_[A-Za-z0-9]{37}
    | hvs\.[\w-]{24,} | ATATT3[\w-]{40,} | AGE-SECRET-KEY-1[A-Z0-9]{58} | SG\.[\w-]{22}\.[\w-]{43}
    | sk-(?:(?<![\w-]...)|(?<=\\[nrt]...))(?=[\w-]{0,60}[A-Za-z0-9]{20})(?=[\w-]{0,60}\d)[\w-]{20,}
    | eyJ(?:(?<![\w-]...)|(?<=\\[nrt]...))[\w-]{10,}+\.[\w-]{10,}+\.[\w-]{10,}
    """,
    re.VERBOSE,
)
_WORD_BYTES = (string.ascii_letters + string.digits + "_.-").encode()
_WORD_MASK = bytes(ord("w") if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_SHORTEST_TOKEN = b"w" * 20


def issued_tokens(raw: bytes) -> Iterator[Span]:
    """Secrets that their issuer's prefix gives away. Each lies inside one long word."""
    mask, end = translate(raw + b" ", _WORD_MASK), 0
    while (start := find(mask, _SHORTEST_TOKEN, end)) >= 0:
        end = mask.find(b" ", start)
        while token := _TOKEN.search(raw, start, end):
            yield token.span()
            start = token.end()
