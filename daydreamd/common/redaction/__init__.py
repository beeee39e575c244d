"""The secret scanner. In code a needless redaction is damage and in a note it costs nothing, so notes get more rules.

Clean text is the usual case, so substring searches find the few places that are worth a pattern's look. Whatever is
tried at such a place reads a bounded stretch of text, which keeps the time linear.
"""

from collections.abc import Iterable
from typing import NamedTuple

from daydreamd.common.redaction.commands import command_secrets
from daydreamd.common.redaction.connections import connection_secrets
from daydreamd.common.redaction.names import kind_of
from daydreamd.common.redaction.notes import labelled_in_prose
from daydreamd.common.redaction.settings import named_secrets
from daydreamd.common.redaction.text import MARK, Span, Text
from daydreamd.common.redaction.tokens import issued_tokens, private_keys
from daydreamd.common.redaction.values import is_secret

__all__ = ["MARK", "Redacted", "Span", "Text", "is_secret", "kind_of", "redact_code", "redact_note", "secrets_in"]


class Redacted(NamedTuple):
    text: str
    count: int  # type: ignore[assignment]  # shadows tuple.count


def redact_code(text: str) -> Redacted:
    """For code and training data: a value goes only if it is written as a credential and could be one."""
    return _marked(text, secrets_in(Text.of(text)))


def redact_note(text: str) -> Redacted:
    """For a person's notes: all that `redact_code` takes, and whatever follows a label such as "Password:"."""
    return _marked(text, [*secrets_in(Text.of(text)), *labelled_in_prose(text)])


def secrets_in(text: Text) -> list[Span]:
    by_shape = (*private_keys(text.raw), *issued_tokens(text.raw))
    return [*by_shape, *named_secrets(text), *connection_secrets(text), *command_secrets(text)]


def _marked(text: str, spans: Iterable[Span]) -> Redacted:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return Redacted(MARK.join([*kept, text[position:]]), len(kept))
