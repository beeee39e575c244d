"""Every pair of cards from different notes, seen a block at a time so that memory grows with the cards."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.pairing.cards import Card
from daydreamd.core.pairing.embedding import Indices, Vectors
from daydreamd.core.records import BANDS, Question, SinglePrompt

Mask = NDArray[np.bool_]

_BLOCK_CELLS = 500_000
_STEPS = 10_000  # distances have four decimals, so a histogram gives their exact quantiles
_BAND_EDGES = (0.25, 0.75, 0.95)
_NEIGHBOURS = 10


class CardPairs(NamedTuple):
    """Parallel arrays. `a` and `b` are places in the deck, and `band` in `BANDS`."""

    a: Indices
    b: Indices
    band: Indices
    across_domains: Mask


class Deck:
    def __init__(self, cards: Sequence[Card], vectors: Vectors, notes: Corpus) -> None:
        self.cards = cards
        # On this grid a product is exact, so a pair's distance is the same in any block.
        self.vectors = np.rint(vectors.astype(np.float64) * 2**20) / 2**20
        groups = {doc.id: doc.group or "" for doc in notes}
        self.notes = np.unique([card.source_note for card in cards], return_inverse=True)[1]
        domains, self._domains = np.unique([groups[card.source_note] for card in cards], return_inverse=True)
        if len(domains) < 2:
            self._domains = self.notes
        self.claims: dict[str, list[str]] = defaultdict(list)
        for card in cards:
            self.claims[card.source_note].append(card.claim)

    def pairs(self) -> Iterator[CardPairs]:
        for a, b, steps in self._distances():
            yield CardPairs(a, b, self._band(steps), self._domains[a] != self._domains[b])

    def draw(
        self, n: int, random: np.random.Generator, where: Callable[[CardPairs], Mask] | None = None
    ) -> list[Question]:
        """Uniformly and without replacement: each pair gets a random ticket, and the lowest tickets win."""
        winners, tickets = np.zeros((2, 0), np.intp), np.zeros(0)
        for block in self.pairs():
            entrants = np.array([block.a, block.b])[:, where(block) if where else slice(None)]
            winners, tickets = np.hstack([winners, entrants]), np.append(tickets, random.random(entrants.shape[1]))
            lowest = np.argpartition(tickets, n)[:n] if len(tickets) > n else slice(None)
            winners, tickets = winners[:, lowest], tickets[lowest]
        return [self.about_cards(a, b) for a, b in winners.T[np.argsort(tickets)]]

    def densest(self, share: float) -> Indices:
        """The cards that are closest to their nearest neighbours."""
        nearest = slice(-_NEIGHBOURS - 1, -1)
        density = [np.sort(self.vectors[rows] @ self.vectors.T)[:, nearest].sum(axis=1) for rows in self._blocks()]
        return np.argsort(-np.concatenate(density), kind="stable")[: max(1, round(share * len(self.cards)))]

    def remote_from(self, card: int) -> Indices:
        """Other notes' cards, in the two farthest bands."""
        bands = self._band(_steps(self.vectors @ self.vectors[card]))
        return np.flatnonzero((bands >= BANDS.index("Q4")) & (self.notes != self.notes[card]))

    def about_cards(self, a: int, b: int) -> Question:
        one, other, steps = self.cards[a], self.cards[b], _steps(self.vectors[[a]] @ self.vectors[b])
        return Question(
            note_a=one.source_note,
            note_b=other.source_note,
            text_a=one.claim,
            text_b=other.claim,
            prompt="generate_pair",
            card_a=one.id,
            card_b=other.id,
            band=BANDS[self._band(steps)[0]],
            distance=steps[0] / _STEPS,
        )

    def about_notes(self, a: str, b: str) -> Question:
        return Question(note_a=a, note_b=b, text_a=self._listed(a), text_b=self._listed(b), prompt="generate_pair")

    def about_note(self, note: str, prompt: SinglePrompt = "generate_single") -> Question:
        return Question(note_a=note, text_a=self._listed(note), prompt=prompt)

    def _listed(self, note: str) -> str:
        return "\n".join(f"- {claim}" for claim in self.claims.get(note, []))

    def _band(self, steps: Indices) -> Indices:
        return np.searchsorted(self._edges, steps, side="right")

    @cached_property
    def _edges(self) -> Indices:
        counts = np.zeros(2 * _STEPS + 1, np.int64)
        for *_, steps in self._distances():
            counts += np.bincount(steps, minlength=len(counts))
        return np.asarray(np.searchsorted(counts.cumsum(), counts.sum() * np.array(_BAND_EDGES), side="right"))

    def _distances(self) -> Iterator[tuple[Indices, Indices, Indices]]:
        for rows in self._blocks():
            later = rows[:, None] < np.arange(len(self.cards))
            at, b = np.nonzero(later & (self.notes[rows, None] != self.notes))
            yield rows[at], b, _steps((self.vectors[rows] @ self.vectors.T)[at, b])

    def _blocks(self) -> list[Indices]:
        return np.array_split(np.arange(len(self.cards)), len(self.cards) ** 2 // _BLOCK_CELLS + 1)


def _steps(cosines: Vectors) -> Indices:
    return np.asarray(np.clip(np.rint((1 - cosines) * _STEPS), 0, 2 * _STEPS), np.intp)
