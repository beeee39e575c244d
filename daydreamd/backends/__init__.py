"""Model providers. A backend sends one prompt; a `Caller` adds retries, the cache and the budget."""

from daydreamd.backends.base import Backend, BackendError, Completion, CutOff, Fatal, Provider, Request, Transient
from daydreamd.backends.budget import Budget, BudgetSpent
from daydreamd.backends.caller import Caller
from daydreamd.common.plugins import load_plugin

__all__ = [
    "BACKENDS",
    "Backend",
    "BackendError",
    "Budget",
    "BudgetSpent",
    "Caller",
    "Completion",
    "CutOff",
    "Fatal",
    "Provider",
    "Request",
    "Transient",
    "load_backend",
]

BACKENDS = {
    "anthropic": "daydreamd.backends.providers.anthropic:Anthropic",
    "claude-cli": "daydreamd.backends.providers.claude_cli:ClaudeCli",
    "fake": "daydreamd.backends.providers.fake:Fake",
    "ollama": "daydreamd.backends.providers.ollama:Ollama",
    "openai": "daydreamd.backends.providers.openai:OpenAI",
    "openrouter": "daydreamd.backends.providers.openrouter:OpenRouter",
}


def load_backend(name: str) -> Provider:
    """Needs no key and contacts nobody until the first call."""
    return Provider.of(load_plugin("backend", name, BACKENDS)())
