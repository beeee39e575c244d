"""A model served by Ollama."""

import logging
import os
import threading
from typing import Any
from urllib.parse import urlsplit

from daydreamd.backends.base import BackendError, Completion, CutOff, Fatal, Request, Transient, without_credentials
from daydreamd.backends.structured import StructuredProvider
from daydreamd.backends.transport import request_json

log = logging.getLogger(__name__)

_CONTEXT_STEP = 8192  # a new size reloads the model, so there are few sizes
_LARGEST_OFFERED_CONTEXT = 32_768  # models claim more than most machines have the memory for


class Ollama(StructuredProvider):
    name = "ollama"

    def __init__(self) -> None:
        super().__init__()
        self._url = _server_url(os.environ.get("OLLAMA_HOST") or "localhost")
        self._listings: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()

    @property
    def destination(self) -> str:
        return f"Ollama, at {without_credentials(self._url)} (and Ollama's cloud, if the model is a cloud model)"

    def price(self, request: Request) -> float:
        return 0.0

    def resolve(self, model: str) -> str:
        listing = self._listing(model)
        return f"ollama/{listing['name']}@{listing['digest']}"

    def context_tokens(self, model: str) -> int | None:
        try:
            facts: dict[str, Any] = self._request("POST", "show", json={"model": model}).get("model_info") or {}
        except BackendError:
            return None
        size = facts.get(f"{facts.get('general.architecture')}.context_length")
        return min(int(size), _LARGEST_OFFERED_CONTEXT) if size else None

    def send(self, request: Request) -> Completion:
        model_id, local = self.resolve(request.model), not self._listing(request.model).get("remote_host")
        reply = self._request("POST", "chat", json=_body(request), timeout=request.timeout)
        tokens = reply.get("prompt_eval_count", 0), reply.get("eval_count", 0)
        completion = Completion(reply.get("message", {}).get("content", ""), model_id, *tokens, 0.0, reply, local)
        if reply.get("done_reason") == "length":
            raise CutOff(completion)
        if not completion.text.strip():
            raise BackendError(f"Ollama gave no answer: {reply.get('error') or reply.get('done_reason')}", completion)
        return completion

    def _listing(self, model: str) -> dict[str, Any]:
        with self._lock:
            if model not in self._listings:
                self._listings[model] = self._look_up(model)
            return self._listings[model]

    def _look_up(self, model: str) -> dict[str, Any]:
        try:
            listed: dict[str, dict[str, Any]] = {m["name"].lower(): m for m in self._request("GET", "tags")["models"]}
        except Transient as error:
            raise Fatal(f"{error}. Is `ollama serve` running?") from error
        listing = listed.get(model.lower()) or listed.get(f"{model.lower()}:latest")
        if not listing:
            raise Fatal(f"Ollama has no model named {model!r}. It has: {', '.join(listed) or 'none'}.")
        if remote := listing.get("remote_host"):
            log.warning("%s runs at %s, not on this machine.", model, remote)
        return listing

    def _request(self, method: str, endpoint: str, **options: Any) -> Any:
        # A proxy from the environment would carry local notes off the machine.
        return request_json(method, f"{self._url}/api/{endpoint}", trust_env=False, **options)


def _body(request: Request) -> dict[str, Any]:
    """Thinking is off, so the answer's own limit is all the room that it needs."""
    needed = len(request.prompt.encode()) // 2 + request.answer_tokens
    context = (needed // _CONTEXT_STEP + 1) * _CONTEXT_STEP
    return {
        "model": request.model,
        "messages": [{"role": "user", "content": request.prompt}],
        "stream": False,
        "think": False,
        "truncate": False,  # otherwise a long prompt silently loses its beginning
        "options": {"num_ctx": context, "num_predict": request.answer_tokens, "temperature": 0.7, "seed": 0},
        **({"format": request.schema} if request.schema else {}),
    }


def _server_url(host: str) -> str:
    if "://" in host:
        return host.rstrip("/")
    parts = urlsplit(f"http://localhost{host}" if host.startswith(":") else f"http://{host}")
    has_port = parts.netloc.rpartition(":")[2].isdecimal()
    return f"http://{parts.netloc}{'' if has_port else ':11434'}{parts.path}".rstrip("/")
