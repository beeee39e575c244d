"""A spending limit that concurrent calls share."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from daydreamd.backends.base import Completion
from daydreamd.common.errors import DaydreamError

DEFAULT_USD = 5.0
DEFAULT_UNPRICED_CALLS = 100


class BudgetSpent(DaydreamError):
    """The call was not made."""


class Budget:
    """Admits a call only if it fits beside those in flight, at its estimate or the dearest of its kind so far."""

    def __init__(self, usd: float = DEFAULT_USD, unpriced_calls: int = DEFAULT_UNPRICED_CALLS) -> None:
        self.limit_usd, self.unpriced_limit = usd, unpriced_calls
        self.spent_usd, self.calls, self.unpriced_calls = 0.0, 0, 0
        self._dearest: dict[Hashable, float] = {}
        self._in_flight: list[tuple[float, Hashable]] = []
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, estimate: float | None, kind: Hashable = None) -> Iterator[None]:
        with self._changed:
            # The first call of a kind goes alone: it shows the real price, or that the login is bad.
            self._changed.wait_for(
                lambda: not self._in_flight or (kind in self._dearest and not self._obstacle(estimate, kind))
            )
            if obstacle := self._obstacle(estimate, kind):
                raise BudgetSpent(obstacle)
            self._in_flight.append(call := (estimate or 0, kind))
        try:
            yield
        finally:
            with self._changed:
                self._in_flight.remove(call)
                self._changed.notify_all()

    def charge(self, usage: Completion, kind: Hashable = None) -> None:
        with self._changed:
            self.calls += 1
            self.unpriced_calls += not usage.priced
            self.spent_usd += usage.cost_usd
            self._dearest[kind] = max(self._dearest.get(kind, 0), usage.cost_usd)

    def _obstacle(self, estimate: float | None, kind: Hashable) -> str | None:
        owed = sum(max(cost, self._dearest.get(its, 0)) for cost, its in [*self._in_flight, (estimate or 0, kind)])
        if self.spent_usd + owed > self.limit_usd + 1e-9 or (estimate is None and not self.limit_usd):
            return f"The budget of ${self.limit_usd:g} allows no further call."
        if self.unpriced_calls and self.unpriced_calls + len(self._in_flight) >= self.unpriced_limit:
            return f"Reached the limit of {self.unpriced_limit} calls to a model with no known price."
        return None
