"""Cleaning one run's values. A trajectory has hundreds of short strings, so they are scanned together."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any

from daydream_assets.privacy.addresses import without_addresses
from daydream_assets.privacy.logins import ANONYMOUS, NOBODY, PERSON_FIELDS, Logins
from daydreamd.common.redaction import MARK, Text, is_secret, kind_of, redact_code, secrets_in

INT64 = range(-(2**63), 2**63)  # Arrow refuses a larger number
BORDER = "\n\0\n"  # no rule reads across it
LONGEST_NAME = 80


class Scrubber:
    """Counts the secrets that it takes out."""

    def __init__(self, logins: Logins = NOBODY) -> None:
        self._logins, self.redactions = logins, 0

    def text(self, text: str) -> str:
        clean, count = redact_code(text)
        self.redactions += count
        return self._anonymous(clean)

    def json(self, value: Any) -> Any:
        """Of dicts, lists and scalars. A value with nothing to hide comes back as it is, not as a copy."""
        contents = _Contents(value)
        unclean = unclean_texts(list(contents.texts), self._logins)
        return self._rebuilt(value, "", unclean) if unclean or contents.has_odd_values else value

    def _anonymous(self, text: str) -> str:
        return self._logins.hidden(without_addresses(text))

    def _rebuilt(self, value: Any, name: str, unclean: Collection[str]) -> Any:
        if isinstance(value, dict):
            return {
                self._rebuilt(key, "", unclean): self._rebuilt(item, _name_of(key, value), unclean)
                for key, item in value.items()
            }
        if isinstance(value, list):
            names = _names_in_list(value, name)
            return [self._rebuilt(item, each, unclean) for item, each in zip(value, names, strict=False)]
        if _is_named_secret(name, value):
            self.redactions += 1
            return MARK
        if isinstance(value, str) and value in unclean:
            return ANONYMOUS if name in PERSON_FIELDS and value in self._logins else self.text(value)
        return str(value) if isinstance(value, int) and value not in INT64 else value


def unclean_texts(texts: Sequence[str], logins: Logins = NOBODY) -> set[str]:
    """Those that may have a secret, an address or a login in them."""
    scanned, unclean = Text.of(joined := BORDER.join(texts)), set[str]()
    if spans := secrets_in(scanned):
        ends = list(accumulate(len(text) + len(BORDER) for text in texts))
        unclean = {text for a, b in spans for text in texts[bisect_right(ends, a) : bisect_right(ends, b) + 1]}
    if (b"@" in scanned.raw and without_addresses(joined) != joined) or logins.found_in(scanned.raw):
        unclean.update(text for text in texts if "@" in text or logins.found_in(text))
    return unclean


class _Contents:
    """A value's distinct strings, and whether it holds something that a scan of them would not show."""

    def __init__(self, value: Any) -> None:
        self.texts: dict[str, None] = {}
        self.has_odd_values = False
        self._read(value)
        self.has_odd_values |= any(kind_of(text) for text in self.texts if _may_be_a_name(text))

    def _read(self, value: Any) -> None:
        texts, waiting = self.texts, [value]
        for item in waiting:
            if isinstance(item, str):
                texts[item] = None
            elif isinstance(item, dict):
                waiting += item
                waiting += item.values()
            elif isinstance(item, list):
                waiting += item
            elif isinstance(item, int) and item not in INT64:
                self.has_odd_values = True


def _may_be_a_name(text: str) -> bool:
    return len(text) <= LONGEST_NAME and " " not in text


def _name_of(key: str, fields: dict[str, Any]) -> str:
    """In {"name": "DB_PASSWORD", "value": …}, the name is another field's value."""
    given = fields.get("name", fields.get("key")) if key == "value" else None
    return given if isinstance(given, str) else key


def _names_in_list(items: list[Any], name: str) -> list[str]:
    """In a command's arguments, an option names the item after it."""
    return [name, *(item if isinstance(item, str) and item.startswith("--") else name for item in items)]


def _is_named_secret(name: str, value: object) -> bool:
    kind = kind_of(name) if _may_be_a_name(name) else None
    return kind is not None and isinstance(value, str) and "\n" not in value and is_secret(kind, value, name)
