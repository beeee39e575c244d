"""What an experiment would ask and cost, found with no model: the notes' own sentences stand in for cards."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from daydreamd.backends import Provider
from daydreamd.common.progress import Progress, unreported
from daydreamd.core.answers.generator import generator_prompt
from daydreamd.core.calls import price, total_price
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.pairing.cards import card_prompts, card_vectors, in_content_order, sentence_cards
from daydreamd.core.records import Question, Unit
from daydreamd.eval.gold import Gold, bridge_of
from daydreamd.eval.match import match_prompts
from daydreamd.eval.reach import reach
from daydreamd.eval.table import Table
from daydreamd.experiments.built_in import ranked
from daydreamd.experiments.config import SENTENCES
from daydreamd.experiments.deck import Deck
from daydreamd.experiments.scouting import scouting_cost
from daydreamd.experiments.setup import Setup

STAND_INS = "The notes' own sentences stand in for cards."
SCOUT_STAND_IN = "The local ranking stands in for the scout."


class Preview(NamedTuple):
    setup: Setup
    corpus: Corpus
    gold: Gold | None
    provider: Provider
    units: list[Unit]

    def cost(self, units: Sequence[Unit]) -> float | None:
        """As if every unit gets an answer."""
        return price(self.provider, self._calls(units))

    def total_cost(self) -> float | None:
        model = self.setup.config.models.cards
        carded = self.corpus if self.setup.needs_cards and model != SENTENCES else []
        cards = [(prompt, model) for doc in carded for prompt in card_prompts(doc)]
        scouting = scouting_cost(self.provider, self.corpus, self.setup.config) if self.setup.needs_scout else 0
        return total_price([price(self.provider, [*cards, *self._calls(self.units)]), scouting])

    def table(self) -> Table:
        curves, rows = reach(self.units) if self.gold else {}, []
        for arm in self.setup.arms:
            units = [unit for unit in self.units if unit.arm == arm.name]
            planted = curves[arm.name][-1] if arm.name in curves else None
            rows.append({"arm": arm.name, "units": len(units), "planted pairs": planted, "cost": self.cost(units)})
        notes = [STAND_INS] * self.setup.needs_cards + [SCOUT_STAND_IN] * self.setup.needs_scout
        return Table("preview", "Dry run", rows, " ".join(notes))

    def _calls(self, units: Sequence[Unit]) -> Iterator[tuple[str, str]]:
        models, votes = self.setup.config.models, self.setup.config.stats.match_votes
        for unit in units:
            yield from ((generator_prompt(unit), model) for model in [models.generator, *models.critics])
            if self.gold and (bridge := bridge_of(unit.label)):
                yield from ((prompt, models.judge) for prompt in match_prompts(self.gold.bridges[bridge], "", votes))


def preview(
    setup: Setup, corpus: Corpus, gold: Gold | None, provider: Provider, progress: Progress = unreported
) -> Preview:
    cards = [card for doc in in_content_order(corpus) for card in sentence_cards(doc)] if setup.needs_cards else []
    deck = Deck(cards, card_vectors(cards, setup.embedder, progress), corpus)

    def stand_in(n: int) -> Sequence[Question]:
        return ranked(corpus, setup.embedder, setup.config.seed, n=n)

    return Preview(setup, corpus, gold, provider, setup.sample(corpus, deck, gold, setup.config.seed, stand_in))
