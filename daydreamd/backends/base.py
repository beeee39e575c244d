"""What a backend is, what it returns, and the ways in which a call can fail."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from daydreamd.common.errors import DaydreamError
from daydreamd.common.redaction import MARK, redact_code

MAX_OUTPUT_TOKENS = 4096
TYPICAL_OUTPUT_TOKENS = 400
TIMEOUT_SECONDS = 300
KEY_VARIABLES = ("ANTHROPIC_API_KEY", "OPENROUTER_API_KEY")


@dataclass
class Completion:
    """Empty `text` is a refusal. `priced` is false when the call cost money and nobody knows how much."""

    text: str
    model_id: str
    input_tokens: int
    output_tokens: int
    cost_usd: float
    raw: dict[str, Any] = field(default_factory=dict)
    priced: bool = True


class Backend(Protocol):
    name: str

    def complete(self, prompt: str, *, model: str) -> Completion: ...


class BackendError(DaydreamError):
    """This call failed; the next may not. `usage` is what it consumed all the same."""

    def __init__(self, message: str, usage: Completion | None = None) -> None:
        for key in filter(None, (os.environ.get(variable, "").strip() for variable in KEY_VARIABLES)):
            message = message.replace(key, MARK)
        super().__init__(redact_code(message).text[:600])
        self.usage = usage


class CutOff(BackendError):
    """The model ran out of room before it finished."""

    def __init__(self, usage: Completion) -> None:
        super().__init__(f"{usage.model_id} was cut off after {usage.output_tokens} tokens", usage)


class Transient(BackendError):
    """A transport failure or a rate limit: the only kind that is retried."""

    def __init__(self, message: str, usage: Completion | None = None, retry_after: float = 0) -> None:
        super().__init__(message, usage)
        self.retry_after = retry_after


class Fatal(BackendError):
    """No further call can succeed: a bad login, no credit, an unknown model."""


class Provider(ABC):
    """A backend that can also say where text goes and what it will cost."""

    name: str
    default_model: str | None = None
    cheap_model: str | None = None

    @abstractmethod
    def complete(self, prompt: str, *, model: str) -> Completion: ...

    @property
    def destination(self) -> str:
        return f"the {self.name} backend"

    def estimate(self, prompt: str, model: str) -> float | None:
        """A typical call's price in dollars, or None when unknown. Contacts nobody."""
        return None

    def resolve(self, model: str) -> str:
        """What the name stands for today, so that cached answers do not outlive their model."""
        return model

    @staticmethod
    def of(backend: Backend) -> "Provider":
        return backend if isinstance(backend, Provider) else _Plain(backend)


class _Plain(Provider):
    default_model = "default"

    def __init__(self, backend: Backend) -> None:
        self.name = backend.name
        self._backend = backend

    def complete(self, prompt: str, *, model: str) -> Completion:
        return self._backend.complete(prompt, model=model)


def api_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key or not (key.isascii() and key.isprintable()):
        raise Fatal(f"Set {variable} to your API key to use this backend.")
    return key


def http_error(status: int, message: str, headers: Mapping[str, str], usage: Completion | None = None) -> BackendError:
    wait = headers.get("retry-after", "")
    if status in (408, 429) or status >= 500 or (status == 402 and wait):
        return Transient(message, usage, retry_after=float(wait) if wait.replace(".", "", 1).isdecimal() else 0)
    return (Fatal if status in (401, 402, 404) else BackendError)(message, usage)
