"""Retries, the cache and the budget, once for every backend."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import tenacity

from daydreamd.backends.base import (
    Backend,
    BackendError,
    Completion,
    CutOff,
    Fatal,
    Provider,
    Request,
    Schema,
    Transient,
)
from daydreamd.backends.budget import Budget
from daydreamd.backends.cache import CallCache, SavedCall
from daydreamd.backends.faults import error_for
from daydreamd.common.redaction import redact_code
from daydreamd.common.storage import home

log = logging.getLogger(__name__)

RETRIES = 3
FIRST_WAIT_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 300
FAILURES_IN_A_ROW = 5
# Some chat templates open the tag themselves, so that only its end is in the reply. In a JSON string it is a quotation.
_THINKING = re.compile(r"\A\s*<think>.*?</think>\s*|\A.*?</think>(?:[ \t]*\r?\n\s*|\s*(?=\{|```|NONE\s*\Z))", re.DOTALL)


class Caller:
    """Safe to share between threads. Each answer is saved as it returns, and never paid for again."""

    def __init__(self, backend: Backend, budget: Budget | None = None, cache: Path | None = None) -> None:
        self.provider = Provider.of(backend)
        self.budget = budget or Budget()
        self._cache = CallCache(self.provider, cache or home() / "cache" / "calls.db")
        self._failures = 0
        self._fatal: str | None = None

    def ask(
        self, prompt: str, *, model: str, schema: Schema | None = None, max_output_tokens: int | None = None
    ) -> Completion:
        """Raises `CutOff` or `BackendError` for this prompt, and `Fatal` or `BudgetSpent` when it is time to stop."""
        request = Request(redact_code(prompt.encode(errors="replace").decode()).text, model, schema, max_output_tokens)
        completion, whole = self._cache.recall(request) or self._buy(request)
        if not whole:
            raise CutOff(completion)
        return replace(completion, text=_THINKING.sub("", completion.text) or completion.text)

    def _buy(self, request: Request) -> SavedCall:
        with self.budget.reserve(self.provider.price(request), kind=request.max_output_tokens):
            if self._fatal:
                raise Fatal(self._fatal)
            if saved := self._cache.recall(request):  # the call that this one waited for may have confirmed an alias
                return saved
            self._cache.save(request, saved := self._call(request))
        self._failures = 0
        return saved

    def _call(self, request: Request) -> SavedCall:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Transient),
            stop=tenacity.stop_after_attempt(1 + RETRIES),
            wait=_backoff,
            before_sleep=tenacity.before_sleep_log(log, logging.WARNING),
            reraise=True,
        )
        try:
            return SavedCall(retrying(self._attempt, request), whole=True)
        except BackendError as error:
            if isinstance(error, CutOff) and error.usage:
                return SavedCall(error.usage, whole=False)
            self._note_failure(error)
            raise

    def _attempt(self, request: Request) -> Completion:
        try:
            completion = self.provider.answer(request)
        except BackendError as error:
            if error.usage:
                self.budget.charge(error.usage, kind=request.max_output_tokens)
            raise
        except (ConnectionError, TimeoutError) as error:
            raise Transient(f"{self.provider.name}: {error!r}") from error
        except Exception as error:  # another package's backend, or a reply in no shape that we know
            raise error_for(f"{self.provider.name}: {error!r}") from error
        self.budget.charge(completion, kind=request.max_output_tokens)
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
