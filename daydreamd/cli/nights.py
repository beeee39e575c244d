"""A night, or its preview, at the terminal."""

import json

from daydreamd.adapters import load_notes
from daydreamd.backends import load_backend
from daydreamd.cli.sources import announce
from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import dollars, progress_bars, say, show
from daydreamd.core import night
from daydreamd.core.answers.stage import choose_models, estimate
from daydreamd.core.calls import total_price
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.morning.page import CANNED, scouting_faults, summary
from daydreamd.core.options import Dream
from daydreamd.core.state.run import Row
from daydreamd.core.state.sending import inherited_choices

_SO_FAR = "These are the pairs known so far. The scout may find better ones in the night itself."


def preview(given: Dream, as_json: bool = False) -> None:
    options = _inheriting(given, corpus := load_notes(given))
    provider = load_backend(options.backend)
    announce(corpus, provider, every_exclusion=True)
    _announce_move(corpus, options)
    corpus.require_pairs(options.path)
    with progress_bars() as progress:
        units = night.plan(corpus, options, provider, progress)
    for row, unit in zip(night.pair_rows(units, corpus), units, strict=True):
        show(json.dumps(row | {"estimated_cost_usd": estimate([unit], options, provider)}) if as_json else _listed(row))
    tell, costs = say if as_json else show, [estimate(units, options, provider)]
    if forecast := night.forecast(corpus, options, provider):
        costs += [forecast.gists_cost_usd, forecast.scout_cost_usd]
        tell("\n".join([*forecast.notices(provider.destination), _SO_FAR]))
    tell(f"{len(units)} pairs. Estimated cost: {dollars(total_price(costs))}. Budget: ${options.budget_usd:g}.")


def run(given: Dream, as_json: bool = False) -> None:
    options = _inheriting(given, corpus := load_notes(given))
    provider = load_backend(options.backend)
    choose_models(options, provider)
    announce(corpus, provider, every_exclusion=False)
    _announce_move(corpus, options)
    if forecast := night.forecast(corpus, options, provider):
        for notice in forecast.notices(provider.destination):
            say(notice)
    with progress_bars() as progress:
        made = night.dream(corpus, options, provider, progress)
    if as_json:
        for row, outcome in zip(night.pair_rows(made.run.units(), corpus), made.outcomes, strict=True):
            show(json.dumps(row | outcome.model_dump()))
    (say if as_json else show)(_summary(made, options))
    if failure := night.failure(made.outcomes):
        raise DaydreamError(failure)


def _inheriting(given: Dream, corpus: Corpus) -> Dream:
    if choices := inherited_choices(given, corpus):
        say(f"As last time: {' '.join(f'--{name}'.replace('_', '-') + f' {value}' for name, value in choices.items())}")
    return given.overridden(choices)


def _listed(row: Row) -> str:
    pair = f"{row['rank']:>3}  {row['score']:5.2f}  {row['note_a']}  +  {row['note_b']}"
    return f"{pair}\n{'':12}{row['pairing']}: {row['why']}"


def _announce_move(corpus: Corpus, options: Dream) -> None:
    if notice := night.move_notice(corpus, options):
        say(notice)


def _summary(made: night.Night, options: Dream) -> str:
    stops = sorted({outcome.detail for outcome in made.outcomes if outcome.reason == "budget"})
    lines = [summary(made.outcomes, made.run.metadata["cost_usd"]), *stops, *scouting_faults(made.run.metadata)]
    canned = [CANNED] if options.backend == "fake" else []
    return "\n".join(
        [
            *lines,
            *canned,
            *(f"Kept: {note}" for note in made.kept_notes),
            f"Morning: {made.morning}",
            f"Run: {made.run.folder}",
        ]
    )
