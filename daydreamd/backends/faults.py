"""Whose fault a failed call is. Providers use one status for unlike faults, so their words decide too."""

import re
from collections.abc import Mapping

from daydreamd.backends.base import BackendError, Completion, Fatal, Transient


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_PROMPT = _any_of(
    *("(prompt|input) is too long", "request.too.large", r"context.(length|size|window)", "answered 413"),
    *("moderation", "flagged", "content.(filter|policy|management)", "request blocked", "invalid_prompt"),
)
# These do not pass, even when they come with the status of a rate limit or an outage.
_SPENT = _any_of(
    *("credit.balance", "insufficient.(quota|credits)", "key limit exceeded", "spend(ing)?.(limit|cap)"),
    *(
        "(?<!not your )(usage|session|weekly|hour).limit",
        "hit your",
        "out of (extra )?usage",
        "billing.not.active",
        "more system memory",
    ),
)
_ACCOUNT = _any_of(
    *(r"\blog ?in\b", "logged", "api.key", "authenticat", "oauth", "credentials", "billing", "usage credits"),
    *("organi[sz]ation.*(disabled|verified)", "subscription", "answered 40[123]", "certificate"),
)
_MODEL = _any_of(
    *("(invalid|unknown|unsupported|not a valid|selected|failed to load) model", "model.not.found", "no models loaded"),
    r"model\b.{0,80}(not found|not exist|not available|deprecated|retired|end.of.life|does not support chat)",
)
_PASSING = _any_of(
    *("rate.?limit", "temporarily", "overloaded", "timed? ?out", "connect", "network", "socket"),
    r"API Error: .*\b(429|5\d\d)\b",
)


def blames_prompt(message: str) -> bool:
    """It is too long, or a filter stopped it."""
    return bool(_PROMPT.search(message))


def blames_setup(message: str) -> bool:
    """The account, the model's name or the network: any prompt would have failed."""
    return type(error_for(message)) is not BackendError


def error_for(
    message: str, status: int | None = None, headers: Mapping[str, str] | None = None, usage: Completion | None = None
) -> BackendError:
    wait = (headers or {}).get("retry-after", "")
    in_flight = status == 402 and wait  # at OpenRouter: the calls under way have reserved all the credit
    if blames_prompt(message) and status in (None, 400, 403, 413, 422):
        return BackendError(message, usage)
    if _SPENT.search(message) and not in_flight:
        return Fatal(message, usage)
    if in_flight or (status and (status in (408, 409, 429) or status >= 500)):
        return Transient(message, usage, retry_after=float(wait) if wait.replace(".", "", 1).isdecimal() else 0)
    if status not in (None, 400, 413, 422) or _ACCOUNT.search(message) or _MODEL.search(message):
        return Fatal(message, usage)
    return (Transient if not status and _PASSING.search(message) else BackendError)(message, usage)
