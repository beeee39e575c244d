"""Options that take one of a few words."""

from enum import StrEnum
from functools import cache
from typing import Any


@cache  # Dagster refuses two types with one name
def one_of(option: str, *words: str) -> Any:
    """As an enumeration, so that the Launchpad offers the words and refuses a mistyped one."""
    return StrEnum(option.title().replace("_", ""), [str(word) for word in words])
