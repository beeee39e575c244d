"""The Anthropic API."""

import os
from functools import cached_property

from genai_prices import Usage

from daydreamd.backends import BackendError, Completion, CutOff, Fatal, Provider, Transient
from daydreamd.backends.base import MAX_OUTPUT_TOKENS, TIMEOUT_SECONDS, api_key, http_error
from daydreamd.backends.prices import CLAUDE_ALIASES, list_price, typical_price
from daydreamd.common.errors import MissingExtra

try:
    import anthropic
    from anthropic.types import Message
except ImportError as error:
    raise MissingExtra("The anthropic backend", "anthropic") from error


class Anthropic(Provider):
    name = "anthropic"
    default_model = "sonnet"
    cheap_model = "haiku"

    @property
    def destination(self) -> str:
        return f"Anthropic, at {os.environ.get('ANTHROPIC_BASE_URL', 'https://api.anthropic.com')}"

    def resolve(self, model: str) -> str:
        return CLAUDE_ALIASES.get(model, model)

    def estimate(self, prompt: str, model: str) -> float | None:
        return typical_price("anthropic", self.resolve(model), prompt)

    def complete(self, prompt: str, *, model: str) -> Completion:
        message = self._send(prompt, self.resolve(model))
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
        return anthropic.Anthropic(api_key=api_key("ANTHROPIC_API_KEY"), max_retries=0, timeout=TIMEOUT_SECONDS)

    def _send(self, prompt: str, model: str) -> Message:
        try:
            return self._client.messages.create(
                model=model, max_tokens=MAX_OUTPUT_TOKENS, messages=[{"role": "user", "content": prompt}]
            )
        except anthropic.APIConnectionError as error:
            raise Transient(f"Could not reach Anthropic: {error}") from error
        except anthropic.PermissionDeniedError as error:
            raise Fatal(f"Anthropic: {error}") from error
        except anthropic.APIStatusError as error:
            raise http_error(error.status_code, f"Anthropic: {error}", error.response.headers) from error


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
