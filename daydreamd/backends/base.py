"""What a backend is, what it returns, and the ways in which a call can fail."""

import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Protocol

from daydreamd.common.errors import DaydreamError
from daydreamd.common.redaction import MARK, redact_code

MAX_OUTPUT_TOKENS = 4096
THINKING_TOKENS = 12_000
KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENROUTER_API_KEY")
_SHORTEST_KEY = 8  # local servers are given stand-ins such as "x", which would be found in every message
_TYPICAL_OUTPUT_TOKENS = 400
_BYTES_PER_TOKEN = 3.5
_SLOWEST_TOKENS_PER_SECOND = 25

Schema = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """A backend may ignore `schema` and `max_output_tokens`, which is the limit for the answer without any thinking."""

    prompt: str
    model: str
    schema: Schema | None = None
    max_output_tokens: int | None = None

    @property
    def answer_tokens(self) -> int:
        return self.max_output_tokens or MAX_OUTPUT_TOKENS

    @property
    def room(self) -> int:
        """Providers count a model's thinking against the limit, and many models think unasked."""
        return self.answer_tokens + THINKING_TOKENS

    @property
    def typical_output_tokens(self) -> int:
        return self.max_output_tokens // 2 if self.max_output_tokens else _TYPICAL_OUTPUT_TOKENS

    @property
    def timeout(self) -> int:
        return self.room // _SLOWEST_TOKENS_PER_SECOND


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
        for key in (os.environ.get(variable, "").strip() for variable in KEY_VARIABLES):
            message = message.replace(key, MARK) if len(key) >= _SHORTEST_KEY else message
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

    def context_tokens(self, model: str) -> int | None:
        """How many tokens a prompt and its answer may have together, or None when unknown. Sends no text."""
        return None

    def answer(self, request: Request) -> Completion:
        """Override this to use the request's schema and limit."""
        return self.complete(request.prompt, model=request.model)

    def price(self, request: Request) -> float | None:
        """Override this to count the request's limit in the estimate."""
        return self.estimate(request.prompt, request.model)

    @staticmethod
    def of(backend: Backend) -> "Provider":
        return backend if isinstance(backend, Provider) else _PlainBackend(backend)


class _PlainBackend(Provider):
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


def tokens_in(text: str) -> int:
    """A guess, since each model has its own tokenizer."""
    return round(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def without_credentials(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url)
