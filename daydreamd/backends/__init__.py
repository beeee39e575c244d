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
    "anthropic": "daydreamd.backends.anthropic:Anthropic",
    "claude-cli": "daydreamd.backends.claude_cli:ClaudeCli",
    "fake": "daydreamd.backends.fake:Fake",
    "ollama": "daydreamd.backends.ollama:Ollama",
    "openai": "daydreamd.backends.openai:OpenAI",
    "openrouter": "daydreamd.backends.openrouter:OpenRouter",
}


def load_backend(name: str) -> Provider:
    """Needs no key and contacts nobody until the first call."""
    return Provider.of(load_plugin("backend", name, BACKENDS)())
