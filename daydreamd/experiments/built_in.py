"""The arms that come with daydreamd. Each names what it needs, and takes its options by keyword."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from numpy.random import Generator
from pydantic import NonNegativeInt, PositiveInt

from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.pairing.choice import choose
from daydreamd.core.pairing.embedding import Embedder
from daydreamd.core.pairing.local.ranking import rank
from daydreamd.core.records import BANDS, Band, Question, SinglePrompt
from daydreamd.eval.gold import Gold
from daydreamd.experiments.arms import Scouting
from daydreamd.experiments.deck import Deck

_ANCHOR_SHARE = 0.2
_ATTEMPTS_PER_UNIT = 50


def ranked(corpus: Corpus, embedder: Embedder | None, seed: int, *, n: PositiveInt = 100) -> Sequence[Question]:
    """What `dream --pairing local` would ask on its first night."""
    return choose(rank(corpus, embedder, seed=seed), n)


def scouted(scout: Scouting, *, n: PositiveInt = 50) -> Sequence[Question]:
    """The pairs that the scout names on a first night."""
    return scout(n)


def oracle(
    corpus: Corpus,
    deck: Deck,
    gold: Gold,
    random: Generator,
    *,
    random_pairs: NonNegativeInt = 42,
    planted_limit: NonNegativeInt | None = None,
    decoy_limit: NonNegativeInt | None = None,
) -> list[Question]:
    """All claims of each planted pair, each decoy pair, and random pairs across domains."""
    planted, decoys = [bridge.notes for bridge in gold.bridges.values()], list(gold.decoys.values())
    known, groups = set(map(frozenset, [*planted, *decoys])), {doc.id: doc.group or doc.id for doc in corpus}
    others = ((a, b) for a, b in combinations(deck.claims, 2) if groups[a] != groups[b] and {a, b} not in known)
    drawn = heapq.nsmallest(random_pairs, others, key=lambda _: random.random())
    return [deck.about_notes(*pair) for pair in [*planted[:planted_limit], *decoys[:decoy_limit], *drawn]]


def wrong_partner(corpus: Corpus, deck: Deck, gold: Gold, random: Generator) -> Iterator[Question]:
    """All claims of each planted note, with a filler from its partner's domain."""
    groups = {doc.id: doc.group for doc in corpus}
    for name, bridge in gold.bridges.items():
        for note, partner in (bridge.notes, bridge.notes[::-1]):
            if fillers := [each for each in deck.claims if each in gold.fillers and groups[each] == groups[partner]]:
                question = deck.about_notes(note, fillers[random.integers(len(fillers))])
                yield question.model_copy(update={"label": f"partner:{name}"})


def uniform(deck: Deck, random: Generator, *, n: PositiveInt = 100) -> list[Question]:
    """One claim a side, at random."""
    return deck.draw(n, random)


def banded(deck: Deck, random: Generator, *, per_band: PositiveInt = 25) -> list[Question]:
    """One claim a side, as many from each band of distance."""

    def draw(band: int) -> list[Question]:
        return deck.draw(per_band, random, lambda pairs: pairs.band == band)

    return [question for band in range(len(BANDS)) for question in draw(band)]


def anchored(deck: Deck, random: Generator, *, n: PositiveInt = 50) -> Iterator[Question]:
    """A claim from a dense region, with a remote one."""
    anchors = deck.densest(_ANCHOR_SHARE)
    seen: set[frozenset[int]] = set()
    for _ in range(_ATTEMPTS_PER_UNIT * n):
        remote = deck.remote_from(anchor := random.choice(anchors))
        if len(remote) and (pair := frozenset([anchor, partner := random.choice(remote)])) not in seen:
            seen.add(pair)
            yield deck.about_cards(anchor, partner)
        if len(seen) == n:
            return


def across_domains(deck: Deck, random: Generator, *, n: PositiveInt = 100, band: Band = "Q1") -> list[Question]:
    """One claim a side, from one band and two domains."""
    return deck.draw(n, random, lambda pairs: (pairs.band == BANDS.index(band)) & pairs.across_domains)


def reflection(
    deck: Deck,
    random: Generator,
    gold: Gold | None = None,
    *,
    notes: Literal["bridge", "bridge+filler", "all", "random"] = "bridge",
    n: PositiveInt = 50,
    limit: PositiveInt | None = None,
    prompt: SinglePrompt = "generate_single",
) -> list[Question]:
    """All claims of one note. `n` is for `notes: random`."""
    if notes in ("all", "random"):
        chosen = list(deck.claims) if notes == "all" else random.permutation(list(deck.claims))[:n].tolist()
    elif gold:
        chosen = [note for bridge in gold.bridges.values() for note in bridge.notes]
        chosen += gold.fillers if notes == "bridge+filler" else []
    else:
        raise DaydreamError(f"`notes: {notes}` needs a corpus with planted connections. Choose `all` or `random`.")
    return [deck.about_note(note, prompt) for note in chosen[:limit]]
