"""What is taken out of every text that leaves the archive: secrets, and the logins of the run's reviewers."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from daydreamd.common.redaction import MARK, redact_code

MENTION = re.compile(r"@[A-Za-z0-9][\w-]*")
ANONYMOUS = "reviewer"
NO_WORD = re.compile(r"(?=.*[A-Za-z])(?=.*[\d-]).{6,}")  # a login that cannot be mistaken for a word of the code
SHORT = 300  # characters; no secret that only its label gives away is longer
INT64 = range(-(2**63), 2**63)
_redact_short = lru_cache(maxsize=8192)(redact_code)  # keys, roles and paths recur in every message


def without_logins(text: str, logins: Iterable[str]) -> str:
    for login in logins:
        if login in text or "@" in text:
            text = _uses_as_a_name(login).sub(rf"\g<1>{ANONYMOUS}", text)
    return text


@lru_cache(maxsize=1024)
def _uses_as_a_name(login: str) -> re.Pattern[str]:
    """Not as a decorator (`@pytest.fixture`), or as the owner of a repository."""
    anywhere = r"|\\n|(?<![\w-])" if NO_WORD.fullmatch(login) else ""
    before = rf"""(@|github\.com/|(?:login|author|user)\\?["']?:\s*\\?["']?{anywhere})"""
    return re.compile(rf"{before}{re.escape(login)}(?![\w/(-]|\.\w)", re.IGNORECASE)


class Scrubber:
    """Cleans one run's values, and counts the secrets that it takes out."""

    def __init__(self, logins: Iterable[str] = ()) -> None:
        self._logins, self.redactions = list(logins), 0

    def text(self, text: str) -> str:
        clean, count = _redact_short(text) if len(text) < SHORT else redact_code(text)
        self.redactions += count
        return without_logins(clean, self._logins)

    def json(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(name): self.json(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.json(item, key) for item in value]
        if isinstance(value, str):
            return self._labelled(key, value)
        return str(value) if isinstance(value, int) and value not in INT64 else value  # Arrow refuses a larger one

    def _labelled(self, key: str, value: str) -> str:
        """Some secrets are known only by the name that they go under."""
        clean = self.text(value)
        if clean == value and len(value) < SHORT and _redact_short(f'{key}="{value}"').count:
            self.redactions += 1
            return MARK
        return clean
