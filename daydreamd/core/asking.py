"""Taking units through the generator, the quote check and the critic."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from daydreamd.backends import BackendError, BudgetSpent, Caller, Completion, CutOff, Fatal, Provider, Transient
from daydreamd.core.critic import critic_prompt, read_verdict
from daydreamd.core.generator import generator_prompt, quotes_hold, read_answer
from daydreamd.core.ledger import Verdict
from daydreamd.core.options import Options
from daydreamd.core.progress import Progress, unreported
from daydreamd.core.records import Answer, Outcome, Unit, Usage
from daydreamd.errors import DaydreamError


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
    prices = [provider.estimate(generator_prompt(unit), model) for unit in units for model in models]
    return None if None in prices else round(sum(filter(None, prices), 0.0), 6)


@dataclass
class Asker:
    """A unit goes all the way before the next starts, so a budget that runs out still leaves judged dreams."""

    caller: Caller
    models: Models
    verdicts: Sequence[Verdict] = ()
    responses: list[dict[str, Any]] = field(default_factory=list)

    def ask_all(self, units: Sequence[Unit], concurrency: int, progress: Progress = unreported) -> list[Outcome]:
        pool = ThreadPoolExecutor(concurrency)
        try:
            futures = [pool.submit(self.ask, unit) for unit in units]
            progress("Dreaming", 0, len(units))
            for done, _ in enumerate(as_completed(futures), 1):
                progress("Dreaming", done, len(units))
            return [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)  # on Ctrl-C, calls in flight still finish and are saved

    def ask(self, unit: Unit) -> Outcome:
        usage: list[Usage] = []
        try:
            outcome = self._generate_and_judge(unit, usage)
        except CutOff as error:
            outcome = Outcome(unit_id=unit.unit_id, status="cut_off", detail=str(error))
        except (BudgetSpent, Fatal) as error:
            reason = "fatal" if isinstance(error, Fatal) else "budget"
            outcome = Outcome(unit_id=unit.unit_id, status="unasked", reason=reason, detail=str(error))
        except BackendError as error:
            reason = "outage" if isinstance(error, Transient) else "rejected"
            outcome = Outcome(unit_id=unit.unit_id, status="error", reason=reason, detail=str(error))
        return outcome.model_copy(update={"usage": usage})

    def _generate_and_judge(self, unit: Unit, usage: list[Usage]) -> Outcome:
        outcome = read_answer(unit, self._call(unit, "generator", self.models.generator, generator_prompt(unit), usage))
        if outcome.answer:
            keep, outcome.reason = self._judge(unit, outcome.answer, usage)
            outcome.status = "survivor" if keep else "killed"
        return outcome

    def _judge(self, unit: Unit, answer: Answer, usage: list[Usage]) -> tuple[bool, str]:
        if not quotes_hold(unit, answer):
            return False, "quote_not_found"
        if not self.models.critic:
            return True, "critic_off"
        try:
            reply = self._call(unit, "critic", self.models.critic, critic_prompt(unit, answer, self.verdicts), usage)
        except CutOff:
            reply = ""
        return read_verdict(reply)

    def _call(self, unit: Unit, role: str, model: str, prompt: str, usage: list[Usage]) -> str:
        completion: Completion | None = None
        try:
            completion = self.caller.ask(prompt, model=model)
            return completion.text
        except BackendError as error:
            completion = error.usage
            raise
        finally:
            if completion:
                usage.append(Usage(role=role, **asdict(completion)))
                self.responses.append({"unit_id": unit.unit_id, "usage": usage[-1].model_dump(), "raw": completion.raw})
