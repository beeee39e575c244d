"""Taking units through the generator, the quote check and the critic."""

from collections.abc import Sequence
from typing import NamedTuple

from daydreamd.backends import Provider
from daydreamd.common.errors import DaydreamError
from daydreamd.core.answers.critic import VERDICT_SCHEMA, critic_prompt, read_verdict
from daydreamd.core.answers.generator import ANSWER_SCHEMA, generator_prompt, read_answer
from daydreamd.core.answers.quotes import with_quotes_in_place
from daydreamd.core.calls import Calls, price
from daydreamd.core.options import Options
from daydreamd.core.records import Outcome, Unit, Verdict


class Models(NamedTuple):
    generator: str
    critic: str | None


def choose_models(options: Options, provider: Provider) -> Models:
    generator = options.model or provider.default_model
    if not generator:
        raise DaydreamError(f"The {provider.name} backend has no default model. Name one with --model.")
    critic = options.critic_model or options.model or provider.cheap_model or generator
    return Models(generator, critic if options.critic else None)


def estimate(units: Sequence[Unit], options: Options, provider: Provider) -> float | None:
    """As if every pair gets an answer, so that the critic reads both notes too. None when a price is unknown."""
    models = [model for model in choose_models(options, provider) if model]
    return price(provider, ((generator_prompt(unit), model) for unit in units for model in models))


def ask(calls: Calls, unit: Unit, models: Models, verdicts: Sequence[Verdict]) -> Outcome:
    """A unit goes all the way before the next starts, so a budget that runs out still leaves judged dreams."""
    return criticise(calls, unit, generate(calls, unit, models.generator), models.critic, verdicts)


def generate(calls: Calls, unit: Unit, model: str) -> Outcome:
    schema = ANSWER_SCHEMA if unit.is_dream else None
    reply = calls.ask(unit.unit_id, "generator", model, generator_prompt(unit), schema=schema)
    outcome = reply.failure or read_answer(unit, reply.text)
    if outcome.answer and unit.shows_notes:
        if answer := with_quotes_in_place(unit, outcome.answer):
            outcome.answer = answer
        else:
            outcome.status, outcome.reason = "killed", "quote_not_found"
    return outcome.model_copy(update={"usage": reply.usage})


def criticise(
    calls: Calls,
    unit: Unit,
    outcome: Outcome,
    model: str | None,
    verdicts: Sequence[Verdict] = (),
    role: str = "critic",
) -> Outcome:
    if outcome.status != "survivor" or not outcome.answer:
        return outcome
    if not model:
        return outcome.model_copy(update={"reason": "critic_off"})
    schema = VERDICT_SCHEMA if unit.is_dream else None
    reply = calls.ask(unit.unit_id, role, model, critic_prompt(unit, outcome.answer, verdicts), schema=schema)
    usage = [*outcome.usage, *reply.usage]
    if reply.failure and reply.failure.status != "cut_off":
        return reply.failure.model_copy(update={"usage": usage})
    keep, reason = read_verdict(reply.text)
    return outcome.model_copy(update={"status": "survivor" if keep else "killed", "reason": reason, "usage": usage})
