"""Any server with OpenAI's chat API: OpenAI itself, vLLM, llama.cpp, LM Studio."""

import os
import re
from typing import Any

from genai_prices import Usage

from daydreamd.backends.base import BackendError, Completion, CutOff, Request, api_key, without_credentials
from daydreamd.backends.faults import error_for
from daydreamd.backends.prices import list_price, listed_context, typical_price
from daydreamd.backends.structured import StructuredProvider
from daydreamd.backends.transport import is_local, request_json

_ABOUT_THE_LIMIT = re.compile(r"max_(completion_)?tokens|in the completion|output tokens")


class OpenAI(StructuredProvider):
    """`name` also gives the variables, such as OPENAI_BASE_URL, and the provider in the table of prices."""

    name = "openai"
    home_url = "https://api.openai.com/v1"

    def __init__(self) -> None:
        super().__init__()
        self.url = (os.environ.get(f"{self.name.upper()}_BASE_URL", "").strip() or self.home_url).rstrip("/")
        self._without_limits: set[str] = set()

    @property
    def destination(self) -> str:
        who = "OpenAI" if self.url == self.home_url else "the OpenAI-compatible server"
        return f"{who}, at {without_credentials(self.url)}"

    @property
    def needs_key(self) -> bool:
        return self.url == self.home_url

    @property
    def is_free(self) -> bool:
        """For a model with no list price."""
        return is_local(self.url)

    def resolve(self, model: str) -> str:
        """Two servers may give one name to different models."""
        return model if self.url == self.home_url else f"{model} at {without_credentials(self.url)}"

    def price(self, request: Request) -> float | None:
        listed = typical_price(self.name, request)
        return 0.0 if listed is None and self.is_free else listed

    def context_tokens(self, model: str) -> int | None:
        return listed_context(self.name, model) or self._served_context(model)

    def send(self, request: Request) -> Completion:
        reply = self._post(request)
        choice = (reply.get("choices") or [{}])[0]
        message, finish = choice.get("message") or {}, choice.get("finish_reason")
        completion = self._completion(message.get("content") or "", request.model, reply)
        if error := reply.get("error") or choice.get("error"):  # once generation has begun, these come inside a 200
            raise _late_error(f"{self.name}: {error}", error, completion if "usage" in reply else None)
        if finish == "length":
            raise CutOff(completion)
        if finish == "content_filter" or message.get("refusal"):
            completion.text = ""
        elif finish not in ("stop", "eos", None) or not completion.text.strip():
            raise BackendError(f"{self.name} gave no whole answer (finish reason {finish})", completion)
        return completion

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": request.model, "messages": [{"role": "user", "content": request.prompt}]}
        if request.schema:
            shape = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body

    def _post(self, request: Request) -> Any:
        """A server that turns our output limit down, as vLLM does when it passes the context, applies its own."""
        body, options = self.body(request), {"method": "POST", "path": "chat/completions", "timeout": request.timeout}
        if request.model not in self._without_limits:
            # OpenAI's reasoning models take only the new name, and some other servers only the old.
            limit = "max_completion_tokens" if self.url == OpenAI.home_url else "max_tokens"
            try:
                return self._request(json=body | {limit: request.room}, **options)
            except BackendError as error:
                if type(error) is not BackendError or not _ABOUT_THE_LIMIT.search(str(error)):
                    raise
                self._without_limits.add(request.model)
        return self._request(json=body, **options)

    def _request(self, **options: Any) -> Any:
        variable = f"{self.name.upper()}_API_KEY"
        keyed = self.needs_key or os.environ.get(variable, "").strip()
        headers = {"Authorization": f"Bearer {api_key(variable)}"} if keyed else {}
        url = f"{self.url}/{options.pop('path')}"
        # A proxy from the environment would carry local notes off the machine.
        return request_json(url=url, headers=headers, trust_env=not is_local(url), **options)

    def _completion(self, text: str, asked: str, reply: dict[str, Any]) -> Completion:
        usage, model = reply.get("usage") or {}, reply.get("model") or asked
        sent, written = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
        cost = _reported_cost(usage)
        if cost is None and usage:
            cost = list_price(self.name, model, Usage(input_tokens=sent, output_tokens=written))
        return Completion(text, model, sent, written, cost or 0.0, reply, priced=cost is not None or self.is_free)

    def _served_context(self, model: str) -> int | None:
        """No standard field holds it. These are vLLM's, OpenRouter's and llama.cpp's."""
        try:
            served = {entry["id"]: entry for entry in self._request(method="GET", path="models", timeout=10)["data"]}
        except (BackendError, LookupError, TypeError):
            return None
        entry = served.get(model, {})
        size = entry.get("max_model_len") or entry.get("context_length") or (entry.get("meta") or {}).get("n_ctx")
        return int(size) if size else None


def _reported_cost(usage: dict[str, Any]) -> float | None:
    if not isinstance(cost := usage.get("cost"), int | float):
        return None
    upstream: float = (usage.get("cost_details") or {}).get("upstream_inference_cost") or 0.0
    # With the user's own provider key, `cost` is only OpenRouter's fee.
    return cost + upstream if usage.get("is_byok", True) else cost


def _late_error(message: str, error: object, usage: Completion | None) -> BackendError:
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return error_for(message, int(code) if code.isdecimal() else 500, usage=usage)
