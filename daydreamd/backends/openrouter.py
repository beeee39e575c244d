"""OpenRouter, limited to providers that neither keep prompts nor train on them."""

import os
from typing import Any

from daydreamd.backends.base import MAX_OUTPUT_TOKENS, BackendError, Completion, CutOff, Provider, api_key, http_error
from daydreamd.backends.prices import typical_price
from daydreamd.backends.transport import request


class OpenRouter(Provider):
    name = "openrouter"
    default_model = "anthropic/claude-sonnet-4.5"
    cheap_model = "anthropic/claude-haiku-4.5"

    def __init__(self) -> None:
        self._url = os.environ.get("OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1").rstrip("/")

    @property
    def destination(self) -> str:
        return f"OpenRouter, at {self._url}, and the provider that it routes to"

    def estimate(self, prompt: str, model: str) -> float | None:
        return typical_price("openrouter", model, prompt)

    def complete(self, prompt: str, *, model: str) -> Completion:
        body = {
            "model": model,
            "messages": [{"role": "user", "content": prompt}],
            "max_tokens": MAX_OUTPUT_TOKENS,
            "provider": {"data_collection": "deny", "require_parameters": True},
        }
        headers = {"Authorization": f"Bearer {api_key('OPENROUTER_API_KEY')}"}
        return _answer(request("POST", f"{self._url}/chat/completions", json=body, headers=headers).json())


def _answer(reply: dict[str, Any]) -> Completion:
    choice = (reply.get("choices") or [{}])[0]
    message, finish = choice.get("message") or {}, choice.get("finish_reason")
    completion = _completion(message.get("content") or "", reply)
    if error := reply.get("error") or choice.get("error"):  # once generation has begun, these come inside a 200
        status = int(code) if (code := str(error.get("code"))).isdecimal() else 500
        raise http_error(status, f"OpenRouter: {error.get('message')}", {}, completion if "usage" in reply else None)
    if finish == "length":
        raise CutOff(completion)
    if finish == "content_filter" or message.get("refusal"):
        completion.text = ""
    elif finish not in ("stop", None) or not completion.text.strip():
        raise BackendError(f"OpenRouter gave no whole answer (finish reason {finish})", completion)
    return completion


def _completion(text: str, reply: dict[str, Any]) -> Completion:
    usage = reply.get("usage") or {}
    cost = usage.get("cost") or 0.0
    if usage.get("is_byok", True):  # with the user's own provider key, `cost` is only OpenRouter's fee
        cost += (usage.get("cost_details") or {}).get("upstream_inference_cost") or 0.0
    tokens = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    return Completion(text, reply.get("model", "unknown"), *tokens, cost, reply, priced=usage.get("cost") is not None)
