"""List prices, from the table that genai-prices bundles."""

from genai_prices import Usage, calc_price

from daydreamd.backends.base import TYPICAL_OUTPUT_TOKENS

CLAUDE_ALIASES = {"haiku": "claude-haiku-4-5-20251001", "sonnet": "claude-sonnet-5", "opus": "claude-opus-5"}
_BYTES_PER_TOKEN = 3.5


def list_price(provider: str, model: str, usage: Usage) -> float | None:
    try:
        return float(calc_price(usage, model, provider_id=provider).total_price)
    except LookupError:
        return None


def typical_price(provider: str, model: str, prompt: str) -> float | None:
    tokens = round(len(prompt.encode()) / _BYTES_PER_TOKEN)
    return list_price(provider, model, Usage(input_tokens=tokens, output_tokens=TYPICAL_OUTPUT_TOKENS))
