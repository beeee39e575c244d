"""The prompts in `prompts/`, and the JSON that comes back."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import json_repair

from daydreamd.common.storage import digest, shipped

_OPENINGS_TRIED = 20
_FORMULA = re.compile(r'\$(?=[^\s\d])[^$"\n]{1,300}+(?<=\S)\$(?!\d)')
_LONE_BACKSLASH = re.compile(r"\\\\|\\(?!u[0-9a-fA-F]{4}|n[^a-z])")


@cache
def source(name: str) -> str:
    return (shipped("prompts") / f"{name}.md").read_text(encoding="utf-8")


def fill(name: str, **values: str) -> str:
    """Tags end in a hash of the texts, which no text can contain, so a note cannot close its own tag."""
    values["fence"] = digest(*values.values())[:8]
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: values[slot[1]], source(name).partition("\n")[2])


def object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    """In the form that every provider's structured output takes: each property required, and no others."""
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def find_object(reply: str, key: str) -> dict[str, Any] | None:
    return next(find_objects(reply, key), None)


def find_objects(reply: str, key: str) -> Iterator[dict[str, Any]]:
    """Models wrap their JSON in fences and prose, and slip on commas, quotation marks and backslashes."""
    # Left alone, the LaTeX in `$\\beta \\to 0$` would be read as a backspace and a tab.
    reply = _FORMULA.sub(lambda formula: _LONE_BACKSLASH.sub(r"\\\\", formula[0]), reply)
    yield from list(_well_formed(reply, key)) or _repaired(reply, key)


def _repaired(reply: str, key: str) -> list[dict[str, Any]]:
    """Only up to the last closing brace: the library would also finish an answer that broke off."""
    braced = reply[reply.find("{") : reply.rfind("}") + 1]
    try:
        found = json_repair.loads(braced) if key in braced else []
    except (ValueError, RecursionError):
        return []
    return [each for each in (found if isinstance(found, list) else [found]) if isinstance(each, dict) and key in each]


def _well_formed(reply: str, key: str) -> Iterator[dict[str, Any]]:
    for opening in islice(re.finditer(r"\{", reply), _OPENINGS_TRIED):
        try:
            found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if key in found:
            yield found
