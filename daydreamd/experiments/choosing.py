"""The stages from frozen notes to units. Each gives its counts."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.pairing.cards import Card, card_vectors, in_content_order, model_cards, sentence_cards
from daydreamd.core.records import BANDS, Unit
from daydreamd.core.state.run import Row
from daydreamd.core.state.snapshot import frozen_corpus
from daydreamd.eval.gold import Gold, frozen_gold
from daydreamd.experiments.config import SENTENCES
from daydreamd.experiments.deck import Deck
from daydreamd.experiments.scouting import scouted
from daydreamd.experiments.workspace import Workspace

_VECTORS = "embeddings.npy"


def cards(workspace: Workspace) -> Row:
    docs = in_content_order(frozen_corpus(workspace.run)) if workspace.setup.needs_cards else []
    model = workspace.setup.config.models.cards
    if model == SENTENCES or not docs:
        made = list(map(sentence_cards, docs))
    else:
        made = workspace.ask_each(partial(model_cards, workspace.calls, model=model), docs, {"cards": model}, ["cards"])
    workspace.write("cards", (card for note in made for card in note))
    return {"n_cards": sum(map(len, made)), "n_docs": len(docs), "zero_card_docs": made.count([])}


def embed(workspace: Workspace) -> Row:
    vectors = card_vectors(workspace.run.read("cards.jsonl", Card), workspace.setup.embedder, workspace.progress)
    np.save(workspace.run.private / _VECTORS, vectors)
    return {"n": len(vectors), "model": Path(workspace.setup.config.embedder).name}


def sample(workspace: Workspace) -> Row:
    run, corpus, gold = workspace.run, frozen_corpus(workspace.run), frozen_gold(workspace.run)
    deck = Deck(run.read("cards.jsonl", Card), np.load(run.private / _VECTORS), corpus)
    if workspace.setup.needs_cards and len(deck.claims) < 2:
        raise DaydreamError(f"Fewer than two notes have cards. The replies are in {run.private / 'responses'}.")
    units = workspace.setup.sample(corpus, deck, gold, run.metadata["seed"], partial(_scouted, workspace, corpus))
    workspace.write("units", units)
    sizes = Counter(unit.arm for unit in units)
    arms = [{"name": arm.name, "n": sizes[arm.name], "sees_gold": "gold" in arm.needs} for arm in workspace.setup.arms]
    return {"n_units": len(units), "arms": arms, "pools": list(_pools(deck, gold)) if gold and deck.cards else []}


def _scouted(workspace: Workspace, corpus: Corpus, n: int) -> list[Unit]:
    config, run = workspace.setup.config, workspace.run
    work = partial(scouted, workspace.calls, corpus, config, run.id, run.metadata["seed"])
    models = {"gists": config.models.gists, "scout": config.models.generator}
    return workspace.ask_each(work, [n], models, ["gists", "scout"])[0]


def _pools(deck: Deck, gold: Gold) -> Iterator[Row]:
    """Each band's card pairs and the planted among them, counted exactly, where an arm only draws a few."""
    number = {card.source_note: int(note) for card, note in zip(deck.cards, deck.notes, strict=True)}
    both = [bridge.notes for bridge in gold.bridges.values() if number.keys() >= set(bridge.notes)]
    planted = [number[a] * len(number) + number[b] for notes in both for a, b in (notes, notes[::-1])]
    counts = np.zeros((2, len(BANDS), 2), np.int64)  # by: across domains, band, planted
    for pairs in deck.pairs():
        is_planted = np.isin(deck.notes[pairs.a] * len(number) + deck.notes[pairs.b], planted)
        np.add.at(counts, (pairs.across_domains * 1, pairs.band, is_planted * 1), 1)
    for suffix, pool in (("", counts.sum(axis=0)), (" across domains", counts[1])):
        yield from (
            {"pool": band + suffix, "pairs": int(row.sum()), "planted": int(row[1])}
            for band, row in zip(BANDS, pool, strict=True)
        )
