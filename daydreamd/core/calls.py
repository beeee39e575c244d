"""A stage's model calls: what each used, and why it gave no text if it did not."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

from daydreamd.backends import BackendError, BudgetSpent, Caller, Completion, CutOff, Fatal, Provider, Transient
from daydreamd.backends.base import Request, Schema
from daydreamd.common import prompts
from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import digest
from daydreamd.core.records import Outcome, Usage


class Reply(NamedTuple):
    text: str
    usage: list[Usage]
    failure: Outcome | None = None


class Calls:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.failures: list[Outcome] = []
        self.attempted: list[str] = []
        self._responses: list[dict[str, Any]] = []

    def ask(
        self,
        unit_id: str,
        role: str,
        model: str,
        prompt: str,
        *,
        schema: Schema | None = None,
        max_output_tokens: int | None = None,
    ) -> Reply:
        """The prompt must ask for the shape too, since a backend may ignore `schema`."""
        self.attempted.append(unit_id)
        try:
            completion = self.caller.ask(prompt, model=model, schema=schema, max_output_tokens=max_output_tokens)
        except (BackendError, BudgetSpent) as error:
            used = error.usage if isinstance(error, BackendError) else None
            self.failures.append(failure := _failure(unit_id, error))
            return Reply("", [self._log(unit_id, role, used)] if used else [], failure)
        return Reply(completion.text, [self._log(unit_id, role, completion)])

    def send(self, unit_id: str, role: str, request: Request) -> Reply:
        limit = request.max_output_tokens
        return self.ask(unit_id, role, request.model, request.prompt, schema=request.schema, max_output_tokens=limit)

    @property
    def responses(self) -> list[dict[str, Any]]:
        return sorted(self._responses, key=lambda response: response["unit_id"])

    def provenance(self, aliases: Mapping[str, str | None], prompt_names: Iterable[str]) -> dict[str, Any]:
        """For a run's metadata: the exact models that answered in each role, and each prompt's hash."""
        used = {(row["usage"]["role"], row["usage"]["model_id"]) for row in self._responses}
        return {
            "models": {
                role: {"alias": alias, "model_ids": sorted(model for user, model in used if user == role)}
                for role, alias in aliases.items()
            },
            "models_resolved": f"{datetime.now(UTC):%Y-%m-%d}",
            "prompts": {name: digest(prompts.source(name)) for name in prompt_names},
        }

    def _log(self, unit_id: str, role: str, completion: Completion) -> Usage:
        usage = Usage(role=role, **asdict(completion))
        self._responses.append({"unit_id": unit_id, "usage": usage.model_dump(), "raw": completion.raw})
        return usage


def price(provider: Provider, prompts_and_models: Iterable[tuple[str, str]]) -> float | None:
    return total_price(provider.estimate(prompt, model) for prompt, model in prompts_and_models)


def total_price(prices: Iterable[float | None]) -> float | None:
    """None when any price is unknown."""
    prices = list(prices)
    return None if None in prices else round(sum(filter(None, prices), 0.0), 6)


def widespread_failure(outcomes: Sequence[Outcome]) -> str | None:
    """The commonest error, if most of the pairs that were asked ended in one."""
    asked = sum(outcome.status != "unasked" for outcome in outcomes)
    errors = Counter(outcome.detail for outcome in outcomes if outcome.status == "error")
    if 2 * errors.total() <= asked:
        return None
    return f"The calls for {errors.total()} of {asked} pairs failed: {errors.most_common(1)[0][0]}"


def _failure(unit_id: str, error: DaydreamError) -> Outcome:
    if isinstance(error, CutOff):
        return Outcome(unit_id=unit_id, status="cut_off", detail=str(error))
    if isinstance(error, BudgetSpent | Fatal):
        reason = "fatal" if isinstance(error, Fatal) else "budget"
        return Outcome(unit_id=unit_id, status="unasked", reason=reason, detail=str(error))
    reason = "outage" if isinstance(error, Transient) else "rejected"
    return Outcome(unit_id=unit_id, status="error", reason=reason, detail=str(error))
