"""The scout as an arm: a first night's gists and readings, with no share for the local ranking."""

from dataclasses import replace
from pathlib import Path

from daydreamd.backends import Provider
from daydreamd.common.storage import digest
from daydreamd.core.calls import Calls, total_price
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.options import Dream
from daydreamd.core.pairing.choice import choose
from daydreamd.core.pairing.planning import Planner
from daydreamd.core.pairing.scout.memory import ScoutMemory
from daydreamd.core.records import Unit
from daydreamd.experiments.config import Experiment


def scouted(calls: Calls, corpus: Corpus, config: Experiment, run_id: str, seed: int, n: int) -> list[Unit]:
    planner = _first_night(calls.caller.provider, corpus, config, run_id, seed=seed, n=n)
    planner.write_gists(calls)
    planner.read_gists(calls)
    return choose(planner.scout.pairs(), n)


def scouting_cost(provider: Provider, corpus: Corpus, config: Experiment) -> float | None:
    forecast = _first_night(provider, corpus, config, "preview").forecast(share=1)
    return total_price([forecast.gists_cost_usd, forecast.scout_cost_usd])


def _first_night(provider: Provider, corpus: Corpus, config: Experiment, run_id: str, **choices: int) -> Planner:
    """The files' times are left out, since a planted pair's notes were written one after the other."""
    timeless = Corpus((replace(doc, modified=None) for doc in corpus), across_groups=corpus.across_groups)
    given = config.model_dump(include={"backend", "budget_usd", "unpriced_calls", "concurrency"}) | choices
    options = Dream(path=Path(), model=config.models.generator, cards_model=config.models.gists, **given)
    memory = ScoutMemory(digest(run_id, options.model_dump_json()), night=0)
    return Planner(timeless, options, provider, (), memory, local_share=0)
