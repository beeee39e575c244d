import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from daydreamd.core.ingest import Corpus, Doc
from daydreamd.core.pairing.cards import Card
from daydreamd.core.pairing.embedding import unit_rows
from daydreamd.experiments.built_in import across_domains, anchored, banded, uniform
from daydreamd.experiments.deck import Deck


def deck_of(notes, domains=3):
    docs = [Doc(f"n{number}", "", "", "", group=f"d{number % domains}") for number in range(notes)]
    cards = [
        Card(id=str(3 * at + nth), source_note=doc.id, claim="A") for at, doc in enumerate(docs) for nth in range(3)
    ]
    return Deck(cards, unit_rows(np.random.default_rng(0).normal(size=(len(cards), 8))), Corpus(docs))


def places(questions):
    return [tuple(sorted([int(each.card_a), int(each.card_b)])) for each in questions]


@pytest.fixture
def chance():
    return np.random.default_rng(1)


@pytest.fixture(params=[50, 500_000])
def deck(request, monkeypatch):
    monkeypatch.setattr("daydreamd.experiments.deck._BLOCK_CELLS", request.param)
    return deck_of(16)


def test_a_draw_past_the_pool_gives_each_pair_once_in_its_quantiles_band(deck, chance):
    drawn = uniform(deck, chance, n=10**6)
    assert sorted(places(drawn)) == [(a, b) for a, b in combinations(range(48), 2) if a // 3 != b // 3]
    distances = [1 - deck.vectors[a] @ deck.vectors[b] for a, b in places(drawn)]
    assert [each.distance for each in drawn] == pytest.approx(distances, abs=1e-4)
    bands = [each.band for each in sorted(drawn, key=lambda each: each.distance)]
    assert bands == ["Q1"] * 270 + ["Q2-3"] * 540 + ["Q4"] * 216 + ["top5"] * 54


def test_every_pair_is_as_likely(monkeypatch, chance):
    monkeypatch.setattr("daydreamd.experiments.deck._BLOCK_CELLS", 20)
    deck = deck_of(3)
    seen = Counter(pair for _ in range(300) for pair in places(uniform(deck, chance, n=9)))
    assert len(seen) == 27
    assert 70 < min(seen.values()) <= max(seen.values()) < 130


def test_each_arm_keeps_to_its_pool(deck, chance):
    assert Counter(each.band for each in banded(deck, chance, per_band=60)) == {
        "Q1": 60,
        "Q2-3": 60,
        "Q4": 60,
        "top5": 54,
    }
    near = across_domains(deck, chance, n=50)
    assert {(each.band, int(each.note_a[1:]) % 3 == int(each.note_b[1:]) % 3) for each in near} == {("Q1", False)}
    remote = list(anchored(deck, chance, n=30))
    density = np.sort(deck.vectors @ deck.vectors.T)[:, -11:-1].mean(axis=1)
    assert len(set(places(remote))) == 30
    assert {each.band for each in remote} == {"Q4", "top5"}
    assert {int(each.card_a) for each in remote} <= set(np.argsort(-density)[:10])


def test_with_one_domain_any_two_notes_are_across_domains(chance):
    assert len(across_domains(deck_of(16, domains=1), chance, n=50)) == 50


def test_memory_grows_with_cards_and_not_with_their_pairs(monkeypatch, chance):
    monkeypatch.setattr("daydreamd.experiments.deck._BLOCK_CELLS", 20_000)

    def peak(deck):
        tracemalloc.start()
        assert len([*across_domains(deck, chance, n=5), *anchored(deck, chance, n=5)]) == 10
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(deck_of(800)) < 2 * peak(deck_of(200))
