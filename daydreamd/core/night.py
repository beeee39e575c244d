"""A night's four stages. The command line and the Dagster assets both call these, and each is safe to run twice."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from filelock import FileLock

from daydreamd.backends import Budget, Caller, Provider
from daydreamd.common.errors import DaydreamError
from daydreamd.common.progress import Progress, unreported
from daydreamd.common.storage import home, write_text
from daydreamd.common.threads import concurrently
from daydreamd.core.answers.duplicates import mark_duplicates, stated
from daydreamd.core.answers.replies import Calls
from daydreamd.core.answers.stage import Models, ask, choose_models
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.morning.page import Morning
from daydreamd.core.morning.ticks import review_before_replacing
from daydreamd.core.options import Dream
from daydreamd.core.pairing.choice import choose
from daydreamd.core.pairing.embedders import load_embedder
from daydreamd.core.pairing.ranking import rank
from daydreamd.core.records import Outcome, Unit
from daydreamd.core.state.closed_pairs import closed_pairs
from daydreamd.core.state.ledger import Ledger
from daydreamd.core.state.run import RunFolder
from daydreamd.core.state.snapshot import drop_frozen_texts, freeze, frozen_corpus

NIGHTS_WITH_FROZEN_TEXTS = 7


class Night(NamedTuple):
    run: RunFolder
    outcomes: list[Outcome]
    morning: str


def dream(corpus: Corpus, options: Dream, provider: Provider, progress: Progress = unreported) -> Night:
    run = freeze_notes(corpus, options)
    pick_pairs(run, options, provider, progress)
    outcomes = find_connections(run, options, provider, progress)
    return Night(run, outcomes, write_morning(run, options))


def plan(corpus: Corpus, options: Dream, provider: Provider, progress: Progress = unreported) -> list[Unit]:
    """The units that a night would ask. Calls no model and records nothing."""
    asked = Ledger.of(options.path, provider.name).asked(_generator(options, provider))
    ranked = rank(corpus, load_embedder(options.embedder), seed=options.seed, asked=asked, progress=progress)
    return choose(ranked, options.n, asked)


def freeze_notes(corpus: Corpus, options: Dream) -> RunFolder:
    corpus.require_pairs(options.path)
    run = RunFolder.create_night(options.anonymise)
    for old in Ledger.of(options.path, options.backend).add_run(run.id)[:-NIGHTS_WITH_FROZEN_TEXTS]:
        drop_frozen_texts(RunFolder.of_night(old))
    freeze(run, corpus)
    run.record(kind=options.kind, source=str(options.path.resolve()), config=options.model_dump(mode="json"))
    return run


def pick_pairs(run: RunFolder, options: Dream, provider: Provider, progress: Progress = unreported) -> list[Unit]:
    if run.finished:
        return run.units()
    units = plan(frozen_corpus(run), options, provider, progress)
    run.discard("outcomes.jsonl")
    run.write_rows("units.jsonl", (unit.model_dump() for unit in units))
    run.record(seed=options.seed)
    return units


def find_connections(
    run: RunFolder, options: Dream, provider: Provider, progress: Progress = unreported
) -> list[Outcome]:
    if run.finished:
        return run.outcomes()
    corpus, units, ledger = frozen_corpus(run), run.units(), Ledger.of(options.path, provider.name)
    _prepare_out(options)
    calls = Calls(Caller(provider, Budget(options.budget_usd, options.unpriced_calls)))
    models = choose_models(options, provider)
    ask_one = partial(ask, calls, models=models, verdicts=list(ledger.verdicts().values()))
    with FileLock(home() / "locks" / ledger.vault):  # an overlapping night waits, then finds the answers saved
        outcomes = concurrently("Dreaming", ask_one, units, options.concurrency, progress)
    mark_duplicates(outcomes, stated(corpus, units), ledger.dreams(except_run=run.id), load_embedder(options.embedder))
    _record_outcomes(run, calls, models, outcomes)
    run.record(vault=ledger.vault, generator=_generator(options, provider))
    _require_an_answer(outcomes, options)
    return outcomes


def write_morning(run: RunFolder, options: Dream) -> str:
    """Only now do the pairs count as asked."""
    docs, units = {doc.id: doc for doc in frozen_corpus(run)}, {unit.unit_id: unit for unit in run.units()}
    outcomes, ledger, out = run.outcomes(), Ledger(run.metadata["vault"]), options.out.resolve()
    _require_an_answer(outcomes, options)
    review_before_replacing(out)
    morning = Morning(run.metadata, docs, units, outcomes, ledger.verdicts(), run.private, options.compact)
    write_text(run.private / "morning.md", morning.render())
    morning.folder, morning.anonymous = out.parent, run.anonymised
    write_text(out, text := morning.render())
    dreams = {f"{run.id}/{outcome.unit_id}": outcome.answer.connection for outcome in outcomes if outcome.answer}
    ledger.add_morning(run.id, list(closed_pairs(morning, ledger)), dreams)
    return text


def failure(outcomes: Sequence[Outcome]) -> str | None:
    """Why the backend gave up partway, if it did. A spent budget is no failure."""
    return next((outcome.detail for outcome in outcomes if outcome.reason == "fatal"), None)


def _prepare_out(options: Dream) -> None:
    """Before any money is spent, and so that tonight's critic sees the ticks."""
    review_before_replacing(options.out)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(options.out.parent, os.W_OK):
        raise DaydreamError(f"Cannot write to {options.out.parent}.")


def _require_an_answer(outcomes: Sequence[Outcome], options: Dream) -> None:
    if outcomes and all(outcome.status in ("error", "unasked") for outcome in outcomes):
        raise DaydreamError(f"{outcomes[0].detail}\nNo pair got an answer, so {options.out} was not written.")


def _record_outcomes(run: RunFolder, calls: Calls, models: Models, outcomes: Sequence[Outcome]) -> None:
    run.write_rows("outcomes.jsonl", (outcome.model_dump() for outcome in outcomes))
    run.write_rows("responses.jsonl", calls.responses)
    run.record(
        backend=calls.caller.provider.name,
        counts=dict(Counter(outcome.status for outcome in outcomes)),
        cost_usd=round(calls.caller.budget.spent_usd, 6),
        **calls.provenance(models._asdict(), ["generate", "critic"]),
    )


def _generator(options: Dream, provider: Provider) -> str:
    return f"{provider.name}:{options.model or provider.default_model}"
