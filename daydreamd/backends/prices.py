"""List prices and context sizes, from the table that genai-prices bundles."""

from genai_prices import Usage, calc_price
from genai_prices.types import PriceCalculation

from daydreamd.backends.base import Request, tokens_in

CLAUDE_ALIASES = {"haiku": "claude-haiku-4-5-20251001", "sonnet": "claude-sonnet-5", "opus": "claude-opus-5"}


def list_price(provider: str, model: str, usage: Usage) -> float | None:
    listed = _listed(provider, model, usage)
    return float(listed.total_price) if listed else None


def typical_price(provider: str, request: Request) -> float | None:
    usage = Usage(input_tokens=tokens_in(request.prompt), output_tokens=request.typical_output_tokens)
    return list_price(provider, request.model, usage)


def listed_context(provider: str, model: str) -> int | None:
    listed = _listed(provider, model, Usage())
    return listed.model.context_window if listed else None


def _listed(provider: str, model: str, usage: Usage) -> PriceCalculation | None:
    try:
        return calc_price(usage, CLAUDE_ALIASES.get(model, model), provider_id=provider)
    except LookupError:
        return None
