"""The Anthropic API."""

import os
from functools import cached_property

from genai_prices import Usage

from daydreamd.backends.base import BackendError, Completion, CutOff, Request, Transient, api_key, without_credentials
from daydreamd.backends.faults import error_for
from daydreamd.backends.prices import CLAUDE_ALIASES, list_price, listed_context, typical_price
from daydreamd.backends.structured import StructuredProvider
from daydreamd.common.errors import MissingExtra

try:
    import anthropic
    from anthropic.types import Message, OutputConfigParam
except ImportError as error:
    raise MissingExtra("The anthropic backend", "anthropic") from error


class Anthropic(StructuredProvider):
    name = "anthropic"
    default_model = "sonnet"
    cheap_model = "haiku"
    home_url = "https://api.anthropic.com"

    @property
    def url(self) -> str:
        return (os.environ.get("ANTHROPIC_BASE_URL", "").strip() or self.home_url).rstrip("/")

    @property
    def destination(self) -> str:
        who = "Anthropic" if self.url == self.home_url else "the server that ANTHROPIC_BASE_URL names"
        return f"{who}, at {without_credentials(self.url)}"

    def resolve(self, model: str) -> str:
        return CLAUDE_ALIASES.get(model, model)

    def price(self, request: Request) -> float | None:
        return typical_price("anthropic", request)

    def context_tokens(self, model: str) -> int | None:
        return listed_context("anthropic", model)

    def send(self, request: Request) -> Completion:
        message = self._create(request)
        completion = _completion(message)
        if message.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise CutOff(completion)
        if message.stop_reason == "refusal":
            completion.text = ""
        elif message.stop_reason not in ("end_turn", "stop_sequence") or not completion.text.strip():
            raise BackendError(f"Anthropic gave no whole answer (stop reason {message.stop_reason})", completion)
        return completion

    @cached_property
    def _client(self) -> anthropic.Anthropic:
        return anthropic.Anthropic(api_key=api_key("ANTHROPIC_API_KEY"), base_url=self.url, max_retries=0)

    def _create(self, request: Request) -> Message:
        shape: OutputConfigParam = {"format": {"type": "json_schema", "schema": request.schema or {}}}
        try:
            return self._client.messages.create(
                model=self.resolve(request.model),
                max_tokens=request.room,
                messages=[{"role": "user", "content": request.prompt}],
                output_config=shape if request.schema else anthropic.omit,
                timeout=request.timeout,
            )
        except anthropic.APIConnectionError as error:
            raise Transient(f"Could not reach {without_credentials(self.url)}: {error.__cause__ or error}") from error
        except anthropic.APIStatusError as error:
            raise error_for(f"Anthropic: {error}", error.status_code, error.response.headers) from error


def _completion(message: Message) -> Completion:
    used = message.usage
    read, written = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
    sent = used.input_tokens + read + written
    usage = Usage(
        input_tokens=sent, cache_read_tokens=read, cache_write_tokens=written, output_tokens=used.output_tokens
    )
    cost = list_price("anthropic", message.model, usage)
    text = "".join(block.text for block in message.content if block.type == "text")
    raw = message.to_dict(mode="json", warnings=False)
    return Completion(text, message.model, sent, used.output_tokens, cost or 0.0, raw, priced=cost is not None)
