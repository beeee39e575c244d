"""What a stage works with, and how its calls are paid for and recorded."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel

from daydreamd.backends import Budget, Caller, load_backend
from daydreamd.common.errors import DaydreamError
from daydreamd.common.progress import Progress
from daydreamd.common.threads import Item, Result, concurrently
from daydreamd.core.calls import Calls
from daydreamd.core.state.run import Row, RunFolder
from daydreamd.experiments.setup import Setup

MOST_ERRORS = 0.2
_RESUME = "The answers so far are saved and cost nothing again. To go on, run it again; a spent budget needs raising."


@dataclass
class Workspace:
    stage: str
    run: RunFolder
    setup: Setup
    progress: Progress
    facts: Row = field(default_factory=dict)  # for the stage's entry in the metadata

    @cached_property
    def calls(self) -> Calls:
        """One budget covers all the stages of a run, however they are started."""
        config, before = self.setup.config, self.run.metadata
        budget = Budget(config.budget_usd, config.unpriced_calls)
        budget.spent_usd, budget.unpriced_calls = before["cost_usd"], before["unpriced_calls"]
        return Calls(Caller(load_backend(config.backend), budget))

    def ask_each(
        self, work: Callable[[Item], Result], items: Sequence[Item], models: Mapping[str, str], prompts: Iterable[str]
    ) -> list[Result]:
        """Fails unless the whole stage was asked, since part of one would bias every figure."""
        before = self.calls.caller.budget.spent_usd
        try:
            results = concurrently(self.stage, work, items, self.setup.config.concurrency, self.progress)
        finally:
            self._record(models, prompts)
        self.facts |= {
            "backend": self.setup.config.backend,
            "cost_usd": round(self.run.metadata["cost_usd"] - before, 6),
        }
        self._require_answers()
        return results

    def write(self, name: str, rows: Iterable[BaseModel]) -> None:
        self.run.write_rows(f"{name}.jsonl", (row.model_dump() for row in rows))

    def _record(self, models: Mapping[str, str], prompts: Iterable[str]) -> None:
        budget, before = self.calls.caller.budget, self.run.metadata
        provenance = self.calls.provenance(models, prompts)
        merged = {key: before.get(key, {}) | provenance[key] for key in ("models", "prompts")}
        self.run.record(
            **provenance | merged, cost_usd=round(budget.spent_usd, 6), unpriced_calls=budget.unpriced_calls
        )
        self.run.write_rows(f"responses/{self.stage}.jsonl", self.calls.responses)

    def _require_answers(self) -> None:
        failures, stopped = self.calls.failures, f"The {self.stage} stage of {self.run.folder} stopped."
        if unasked := [failure for failure in failures if failure.status == "unasked"]:
            raise DaydreamError(f"{stopped} {unasked[0].detail}\n{_RESUME}")
        errors, attempts = [failure for failure in failures if failure.status == "error"], len(self.calls.attempted)
        if len(errors) > MOST_ERRORS * attempts:
            raise DaydreamError(f"{stopped} {len(errors)} of {attempts} calls failed: {errors[0].detail}\n{_RESUME}")
