"""A night's pairs: the scout's, and the local ranking's for a share of the night and for whatever the scout lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from daydreamd.backends import Provider, Request
from daydreamd.common.progress import Progress, unreported
from daydreamd.common.terminal import dollars
from daydreamd.core.calls import Calls, total_price
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.options import Dream
from daydreamd.core.pairing.aim import Aim, aim_of
from daydreamd.core.pairing.choice import choose, most_uses, spread
from daydreamd.core.pairing.embedders import load_embedder
from daydreamd.core.pairing.local.ranking import rank
from daydreamd.core.pairing.pairs import Asked, distinct
from daydreamd.core.pairing.scout.gists import Batch, Gists
from daydreamd.core.pairing.scout.memory import ScoutMemory
from daydreamd.core.pairing.scout.models import ASSUMED_CONTEXT_TOKENS, room_in
from daydreamd.core.pairing.scout.suggestions import Scout
from daydreamd.core.records import Unit

EVERY_NOTE_IS_SENT = "Every note that is not held back is sent once. `--pairing local` sends only those that it pairs."
GIST_SHARE = 0.5  # of a night's budget
SCOUTING_SHARE = 0.75  # with the gists, so that something is left to ask the pairs with
_TYPICAL_GIST = "word " * 55


class Forecast(NamedTuple):
    """What scouting would send tonight. A cost is None when a price is unknown."""

    notes_without_gist: int
    notes_to_send: int
    gists_cost_usd: float | None
    scout_cost_usd: float | None

    def notices(self, destination: str) -> Iterator[str]:
        if self.notes_to_send:
            cost = dollars(self.gists_cost_usd)
            yield f"{self.notes_to_send} notes are to be sent for gists (estimated cost: {cost}) to {destination}."
            yield EVERY_NOTE_IS_SENT
        if waiting := self.notes_without_gist - self.notes_to_send:
            yield f"{waiting} notes get no gist tonight. Gists take at most half the budget, newest notes first."


@dataclass(frozen=True)
class Planner:
    corpus: Corpus
    options: Dream
    provider: Provider
    asked: Asked
    memory: ScoutMemory
    local_share: float = 0.2  # of the pairs

    @cached_property
    def aim(self) -> Aim:
        return aim_of(self.corpus, self.options)

    @cached_property
    def gists(self) -> Gists:
        model = self.options.cards_model or self.options.model or self.provider.cheap_model or self.scout_model
        return Gists(self.provider.name, model, only_its_own=bool(self.options.cards_model))

    @property
    def scout_model(self) -> str:
        return self.options.model or self.provider.default_model or ""

    def units(self, progress: Progress = unreported) -> list[Unit]:
        """From what the scout has named so far. Calls no model."""
        options, aimed = self.options, self.aim.note
        scouted = self.scout.pairs() if options.pairing == "scout" else []
        best = islice(spread(scouted, most_uses(options.n), self.asked, aimed), self._wanted)
        embedder = load_embedder(options.embedder)
        local = rank(self.corpus, embedder, seed=options.seed, asked=self.asked, aim=self.aim, progress=progress)
        return choose(chain((pair for pair, _ in best), local, scouted), options.n, self.asked, aimed)

    def write_gists(self, calls: Calls, progress: Progress = unreported) -> list[str]:
        """Gives the faults of the calls that gave nothing, as does `read_gists`."""
        batches = self.gists.batches(self.corpus, self.aim, room_in(self.provider, self.gists.model))
        return self.gists.write(calls, batches, self.options.concurrency, progress)

    def read_gists(self, calls: Calls, verdicts: Sequence[str] = (), progress: Progress = unreported) -> list[str]:
        room = room_in(self.provider, self.scout_model)
        readings = self.scout.readings(self.gists.of(self.corpus), self._wanted, room, verdicts)
        return self.scout.read(calls, self.scout_model, readings, room, self.options.concurrency, progress)

    def forecast(self, share: float = GIST_SHARE) -> Forecast:
        """Contacts nobody. `share` is how much of the budget the gists may take."""
        known = self.gists.of(self.corpus)
        batches = list(self._affordable(self.gists.batches(self.corpus, self.aim), share))
        expected = {doc.id: _TYPICAL_GIST for batch in batches for doc in batch.docs}
        readings = self.scout.readings(known | expected, self._wanted, room := ASSUMED_CONTEXT_TOKENS)
        return Forecast(
            notes_without_gist=sum(doc.id not in known for doc in distinct(self.corpus)),
            notes_to_send=len(expected),
            gists_cost_usd=self._price([batch.request for batch in batches]),
            scout_cost_usd=self._price([reading.request(self.scout_model, room) for reading in readings]),
        )

    def _affordable(self, batches: Sequence[Batch], share: float) -> Iterator[Batch]:
        dollars_left, calls_left = self.options.budget_usd * share, self.options.unpriced_calls * share
        for batch in batches:
            price = self.provider.price(batch.request)
            if (price or 0) > dollars_left or calls_left <= 0:
                return
            dollars_left, calls_left = dollars_left - (price or 0), calls_left - (price is None)
            yield batch

    def _price(self, requests: Sequence[Request]) -> float | None:
        return total_price(map(self.provider.price, requests))

    @cached_property
    def scout(self) -> Scout:
        return Scout(self.corpus, self.aim, self.asked, self.memory, self.options.seed)

    @property
    def _wanted(self) -> int:
        """The local ranking cannot read a question, so it has no share of a night that asks one."""
        return self.options.n - (0 if self.aim.question else int(self.options.n * self.local_share))
