"""Retries, the cache and the budget, once for every backend."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

import tenacity

from daydreamd.backends.base import Backend, BackendError, Completion, CutOff, Fatal, Provider, Transient
from daydreamd.backends.budget import Budget
from daydreamd.common.redaction import redact_code
from daydreamd.common.storage import database, digest, home

log = logging.getLogger(__name__)

RETRIES = 3
FIRST_WAIT_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 300
FAILURES_IN_A_ROW = 5
_SCHEMA = "CREATE TABLE IF NOT EXISTS calls (key TEXT PRIMARY KEY, completion TEXT NOT NULL, whole INTEGER NOT NULL)"


class Caller:
    """Safe to share between threads. Each answer is saved as it returns, and never paid for again."""

    def __init__(self, backend: Backend, budget: Budget | None = None, cache: Path | None = None) -> None:
        self.provider = Provider.of(backend)
        self.budget = budget or Budget()
        self._cache = cache or home() / "cache" / "calls.db"
        self._failures = 0
        self._fatal: str | None = None

    def ask(self, prompt: str, *, model: str) -> Completion:
        """Raises `CutOff` or `BackendError` for this prompt, and `Fatal` or `BudgetSpent` when it is time to stop."""
        prompt = redact_code(prompt.encode(errors="replace").decode()).text
        key = digest(self.provider.name, self.provider.resolve(model), prompt)
        completion, whole = self._recall(key) or self._buy(key, prompt, model)
        if not whole:
            raise CutOff(completion)
        return completion

    def _recall(self, key: str) -> tuple[Completion, bool] | None:
        with database(self._cache, _SCHEMA) as db:
            row = db.execute("SELECT completion, whole FROM calls WHERE key = ?", [key]).fetchone()
        return (Completion(**json.loads(row[0])), row[1]) if row else None

    def _buy(self, key: str, prompt: str, model: str) -> tuple[Completion, bool]:
        with self.budget.reserve(self.provider.estimate(prompt, model)):
            if self._fatal:
                raise Fatal(self._fatal)
            completion, whole = self._call(prompt, model)
            with database(self._cache, _SCHEMA) as db:
                db.execute(
                    "REPLACE INTO calls VALUES (?, ?, ?)", [key, json.dumps(asdict(completion), default=str), whole]
                )
        self._failures = 0
        return completion, whole

    def _call(self, prompt: str, model: str) -> tuple[Completion, bool]:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Transient),
            stop=tenacity.stop_after_attempt(1 + RETRIES),
            wait=_backoff,
            before_sleep=tenacity.before_sleep_log(log, logging.WARNING),
            reraise=True,
        )
        try:
            return retrying(self._attempt, prompt, model), True
        except BackendError as error:
            if isinstance(error, CutOff) and error.usage:
                return error.usage, False
            self._note_failure(error)
            raise

    def _attempt(self, prompt: str, model: str) -> Completion:
        try:
            completion = self.provider.complete(prompt, model=model)
        except BackendError as error:
            if error.usage:
                self.budget.charge(error.usage)
            raise
        except (ConnectionError, TimeoutError) as error:
            raise Transient(f"{self.provider.name}: {error!r}") from error
        except Exception as error:  # another package's backend, or a reply in no shape that we know
            raise BackendError(f"{self.provider.name}: {error!r}") from error
        self.budget.charge(completion)
        return completion

    def _note_failure(self, error: BackendError) -> None:
        """Only an outage counts towards stopping: a prompt that is turned down says nothing about the next."""
        self._failures += isinstance(error, Transient)
        if isinstance(error, Fatal):
            self._fatal = str(error)
        elif self._failures >= FAILURES_IN_A_ROW:
            self._fatal = f"{FAILURES_IN_A_ROW} calls in a row failed. The last: {error}"


def asked_wait(state: tenacity.RetryCallState) -> float:
    """The failed attempt's Retry-After. One that would stall the run ends it instead."""
    error = state.outcome and state.outcome.exception()
    asked = error.retry_after if isinstance(error, Transient) else 0
    if asked > LONGEST_WAIT_SECONDS:
        raise Fatal(f"{error} (the service asks for a wait of {asked:.0f} s)")
    return asked


def _backoff(state: tenacity.RetryCallState) -> float:
    return max(asked_wait(state), tenacity.wait_exponential(FIRST_WAIT_SECONDS)(state))
