"""What the gist writer and the scout have in common: the room in a model, and a list in its reply."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from daydreamd.backends import Provider
from daydreamd.common import prompts
from daydreamd.common.config_files import Model
from daydreamd.core.calls import Reply

ASSUMED_CONTEXT_TOKENS = 48_000
_INSTRUCTION_TOKENS = 900


def room_in(provider: Provider, model: str) -> int:
    """Tokens for the material and the answer together, less a margin, since our count is a guess."""
    return int((provider.context_tokens(model) or ASSUMED_CONTEXT_TOKENS) * 0.85) - _INSTRUCTION_TOKENS


def list_schema(key: str, **fields: str) -> dict[str, Any]:
    entry = prompts.object_schema(**{name: {"type": kind} for name, kind in fields.items()})
    return prompts.object_schema(**{key: {"type": "array", "items": entry}})


def listed(reply: str, key: str) -> list[Any] | None:
    """None if the reply holds no list. Some models give it bare."""
    bare = f'{{"{key}": {reply[reply.find("[") : reply.rfind("]") + 1] or "null"}}}'
    entries = (prompts.find_object(reply, key) or prompts.find_object(bare, key) or {}).get(key)
    return entries if isinstance(entries, list) else None


def valid(entries: list[Any] | None, model: type[Model]) -> Iterator[Model]:
    """One bad entry costs no other."""
    for entry in entries or []:
        with suppress(ValidationError):
            yield model.model_validate(entry)


def fault(reply: Reply) -> str:
    """Why a call gave nothing."""
    if reply.failure and reply.failure.reason == "budget":
        return "Scouting has spent its share of the budget, and goes on in the next night."
    if reply.failure:
        return reply.failure.detail
    return "The reply was not the list that was asked for." if reply.text else "The model refused."
