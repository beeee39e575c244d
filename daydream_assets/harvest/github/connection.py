"""One GraphQL request: its spacing, its retries, and what each kind of failure means."""

import time
from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import cached_property
from typing import Any

import httpx
import tenacity
from githubkit import GitHub
from githubkit.exception import GraphQLFailed, PrimaryRateLimitExceeded, RequestError, RequestFailed, RequestTimeout
from githubkit.graphql import GraphQLError
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from daydream_assets.harvest.evidence import CouldNotLook, NoAccess, NoToken, RateLimited
from daydream_assets.harvest.github.server import HOW_TO_GET_A_TOKEN, Server
from daydream_assets.times import now

Reply = tuple[dict[str, Any], list[GraphQLError]]
TOO_HEAVY = ("RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED")
TRIES = 7
LONGEST_WAIT = 300  # seconds; told to wait longer, the sweep stops and says when to come back
OUTAGE = 24  # failures in a row: more than it takes to halve a batch down to one bad item


class TooHeavy(CouldNotLook):
    """A smaller query may succeed."""


class _Timeout(TooHeavy):
    """GitHub's ten-second limit or a passing fault, which look alike."""


class _Dropped(CouldNotLook):
    pass


class _TooFast(RateLimited):
    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = seconds
        super().__init__(f"GitHub's secondary rate limit was hit; {_come_back(timedelta(seconds=self.seconds or 600))}")


class Connection(ExitStack):
    """Once GitHub has said no for good, every later request fails at once in the same way."""

    def __init__(self, server: Server, spacing: float) -> None:
        super().__init__()
        self._server, self._spacing = server, spacing
        self._next_request_at = 0.0
        self._failures_in_a_row = 0
        self._retry_after: float | None = None  # seconds, by the last answer
        self._refusal: CouldNotLook | None = None

    def request(self, query: str, *, divisible: bool) -> Reply:
        if self._refusal:
            raise self._refusal
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((_Timeout, _Dropped, _TooFast)),
            stop=lambda state: _give_up(state, divisible),
            wait=_wait,
            reraise=True,
        )
        try:
            return retrying(self._spaced, query)
        except (NoAccess, NoToken, RateLimited, _Dropped) as refusal:
            self._refusal = refusal
            raise
        except _Timeout as failure:
            if self._failures_in_a_row >= OUTAGE:
                self._refusal = CouldNotLook(f"GitHub keeps failing: {failure}")
            raise

    @cached_property
    def _github(self) -> GitHub[Any]:
        token = self._server.token
        if not token:
            raise NoToken(f"there is no GitHub token: {HOW_TO_GET_A_TOKEN}")
        if not (token.isascii() and token.isprintable()):  # httpx would quote it in its error
            raise NoAccess(f"the GitHub token has characters that no token has: {HOW_TO_GET_A_TOKEN}")
        # githubkit's own retries sleep for up to an hour, and repeat a heavy query unchanged.
        client = GitHub(
            token,
            base_url=self._server.api_url,
            timeout=30,
            auto_retry=False,
            http_cache=False,
            event_hooks={"response": [self._note_retry_after]},  # githubkit shows no headers of a 200
        )
        self.enter_context(client)
        return client

    def _note_retry_after(self, response: httpx.Response) -> None:
        with suppress(InvalidHeader):
            self._retry_after = Retry().parse_retry_after(response.headers.get("retry-after", ""))

    def _spaced(self, query: str) -> Reply:
        time.sleep(max(0.0, self._next_request_at - time.monotonic()))
        self._failures_in_a_row += 1
        self._retry_after = None
        try:
            reply = self._send(query)
        except CouldNotLook:
            if self._retry_after is not None:
                raise _TooFast(self._retry_after) from None
            raise
        finally:
            self._next_request_at = time.monotonic() + self._spacing
        self._failures_in_a_row = 0
        self._hold_back(self._retry_after or 0)
        return reply

    def _hold_back(self, seconds: float) -> None:
        """An answer may be good, and still ask for a pause before the next request."""
        if seconds > LONGEST_WAIT:
            self._refusal = _TooFast(seconds)
        self._next_request_at = max(self._next_request_at, time.monotonic() + seconds)

    def _send(self, query: str) -> Reply:
        try:
            return self._github.graphql(query), []
        except GraphQLFailed as failed:
            return _partial(failed.response.data, failed.response.errors or [])
        except RequestFailed as failed:
            raise _http_failure(failed) from None
        except RequestTimeout:
            raise _Timeout("GitHub did not answer in time") from None
        except RequestError as error:
            raise _Dropped(f"{self._server.api_url} cannot be reached: {error.exc}") from None
        except ValueError:
            raise _Timeout("GitHub's answer was not JSON") from None


def _partial(data: dict[str, Any] | None, errors: list[GraphQLError]) -> Reply:
    for error in errors:
        message = error.message.lower()
        if "secondary rate" in message:
            raise _TooFast
        if error.type in TOO_HEAVY:
            raise TooHeavy(f"GitHub refused a query as too heavy: {error.message}")
        if error.type is None and ("timeout" in message or "went wrong" in message):
            raise _Timeout(f"GitHub timed out: {error.message}")
        if data is None or not error.path:
            raise CouldNotLook(f"GitHub refused a query: {error.message}")
    return data or {}, errors


def _http_failure(failed: RequestFailed) -> CouldNotLook:
    response, status = failed.response, failed.response.status_code
    if isinstance(failed, PrimaryRateLimitExceeded):
        return RateLimited(f"GitHub's hourly rate limit is spent; {_come_back(failed.retry_after)}")
    if status >= 500:
        return _Timeout(f"GitHub answered {status}")
    if status == 429 or "secondary rate" in response.text.lower():
        return _TooFast()
    if status in (401, 403):
        return NoAccess(f"GitHub refused the token ({status}): {HOW_TO_GET_A_TOKEN}")
    return CouldNotLook(f"{failed.request.url} answered {status}; is that GitHub's API?")


def _come_back(wait: timedelta) -> str:
    return f"run it again after {now() + wait:%Y-%m-%d %H:%M:%S} UTC"


def _failure(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _wait(state: tenacity.RetryCallState) -> float:
    growth = 2.0 ** (state.attempt_number - 1)
    if isinstance(failure := _failure(state), _TooFast):
        return 60 * growth if failure.seconds is None else failure.seconds
    return 0.1 * growth


def _give_up(state: tenacity.RetryCallState, divisible: bool) -> bool:
    tries = (2 if divisible else 4) if isinstance(_failure(state), _Timeout) else TRIES
    return state.attempt_number >= tries or _wait(state) > LONGEST_WAIT
