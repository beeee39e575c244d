"""OpenRouter, limited to providers that neither keep prompts nor train on them."""

from typing import Any

from daydreamd.backends.base import Request, without_credentials
from daydreamd.backends.providers.openai import OpenAI


class OpenRouter(OpenAI):
    name = "openrouter"
    home_url = "https://openrouter.ai/api/v1"
    default_model = "anthropic/claude-sonnet-5"
    cheap_model = "anthropic/claude-haiku-4.5"
    needs_key = True
    is_free = False

    @property
    def destination(self) -> str:
        return f"OpenRouter, at {without_credentials(self.url)}, and the provider that it routes to"

    def body(self, request: Request) -> dict[str, Any]:
        return super().body(request) | {"provider": {"data_collection": "deny", "require_parameters": True}}
