"""A night's stages, each safe to run twice, and what is done with its dreams afterwards.

The command line, the Dagster assets and the MCP server all call these.
"""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from daydreamd.backends import Budget, Caller, Provider
from daydreamd.common.errors import DaydreamError
from daydreamd.common.progress import Progress, unreported
from daydreamd.common.redaction import redact_note
from daydreamd.common.storage import home
from daydreamd.common.threads import concurrently
from daydreamd.core.answers.critic import verdict_lines
from daydreamd.core.answers.duplicates import mark_duplicates, stated
from daydreamd.core.answers.stage import Models, ask, choose_models
from daydreamd.core.calls import Calls, widespread_failure
from daydreamd.core.ingest.documents import Corpus, Doc
from daydreamd.core.morning.closed_pairs import closed_pairs
from daydreamd.core.morning.delivery import deliver, morning_of
from daydreamd.core.morning.kept_notes import write_notes
from daydreamd.core.morning.markup import escaped
from daydreamd.core.morning.page import WITHDRAWN
from daydreamd.core.morning.ticks import review_before_replacing
from daydreamd.core.options import Dream
from daydreamd.core.pairing.aim import aim_of
from daydreamd.core.pairing.embedders import load_embedder
from daydreamd.core.pairing.planning import GIST_SHARE, SCOUTING_SHARE, Forecast, Planner
from daydreamd.core.pairing.scout.gists import Gists, note_key
from daydreamd.core.pairing.scout.memory import ScoutMemory
from daydreamd.core.records import FrozenNote, Marks, Outcome, Unit
from daydreamd.core.state.dreams import RecordedDream
from daydreamd.core.state.exclusions import remember_exclusions
from daydreamd.core.state.history import sendable_verdicts, shareable, standing
from daydreamd.core.state.kept import without_a_note
from daydreamd.core.state.ledger import Ledger
from daydreamd.core.state.marks import replace_ticks
from daydreamd.core.state.run import Row, RunFolder
from daydreamd.core.state.search import newest_first
from daydreamd.core.state.sending import remember_sending
from daydreamd.core.state.snapshot import drop_frozen_texts, freeze, is_frozen, sendable_corpus, withdrawn
from daydreamd.core.state.status import VaultStatus, coverage_of, status_of
from daydreamd.core.state.vaults import remember

NIGHTS_WITH_FROZEN_TEXTS = 7
_HELD_BACK = "Some pairs were held back: since they were chosen, a note has been excluded or has lost text."


class Night(NamedTuple):
    run: RunFolder
    outcomes: list[Outcome]
    morning: Path
    kept_notes: list[Path]


def dream(corpus: Corpus, options: Dream, provider: Provider, progress: Progress = unreported) -> Night:
    return finish(freeze_notes(corpus, options, datetime.now().astimezone().date()), options, provider, progress)


def finish(run: RunFolder, options: Dream, provider: Provider, progress: Progress = unreported) -> Night:
    """Every stage after `freeze_notes`."""
    scout(run, options, provider, progress)
    outcomes = find_connections(run, options, provider, progress)
    return Night(run, outcomes, write_morning(run, options), keep_tonight(run, options))


def plan(corpus: Corpus, options: Dream, provider: Provider, progress: Progress = unreported) -> list[Unit]:
    """The units that a night would ask with the pairs known so far. Calls no model and records nothing."""
    return _planner(corpus, options, provider).units(progress)


def forecast(corpus: Corpus, options: Dream, provider: Provider) -> Forecast | None:
    """What scouting would send, if the night has any. Calls no model."""
    return _planner(corpus, options, provider).forecast() if options.pairing == "scout" else None


def move_notice(corpus: Corpus, options: Dream) -> str | None:
    old = _ledger(options, corpus).moved_from
    return old and f"These are the notes of {old}. The pairs asked there stay asked, and its dreams and ticks are kept."


def freeze_notes(corpus: Corpus, options: Dream, day: date, name: str | None = None) -> RunFolder:
    """Begins a night. One that has a name is had once a day: the second time, this gives the same run."""
    corpus.require_pairs(options.path)
    aim_of(corpus, options)  # fails on a note that is not there
    with FileLock(home() / "locks" / "new-night"):
        remember_exclusions(options, corpus)
        ledger = _ledger(options, corpus)
        run = ledger.night(day.isoformat(), name) if name else None
        if not run or not _goes_on(run, corpus, options):
            run = _begin(corpus, options, day, ledger)
            ledger.add_night(run, name, options.path, corpus)
        remember(ledger, options)
    for old in ledger.runs()[:-NIGHTS_WITH_FROZEN_TEXTS]:
        if old != run.id:
            drop_frozen_texts(RunFolder.of_night(old))
    run.record(kind=options.kind, source=str(options.path.resolve()), config=options.model_dump(mode="json"))
    return run


def hold_back(run: RunFolder, current: Corpus) -> list[str]:
    """For a night that goes on after a pause. Gives the names of the frozen notes that may no longer be sent."""
    docs = withdrawn(run, current)
    run.record(withdrawn=[doc.id for doc in docs])
    return [doc.name for doc in docs]


def pick_pairs(run: RunFolder, options: Dream, provider: Provider, progress: Progress = unreported) -> list[Unit]:
    if run.answered:
        return run.units()
    units = plan(sendable_corpus(run), options, provider, progress)
    run.discard("outcomes.jsonl")
    run.write_rows("units.jsonl", (unit.model_dump() for unit in units))
    run.record(seed=options.seed)
    return units


def scout(run: RunFolder, options: Dream, provider: Provider, progress: Progress = unreported) -> list[Unit]:
    """Has the gists written and read, then picks the pairs. A call that fails leaves more to the local ranking."""
    if options.pairing == "scout" and not run.answered:
        choose_models(options, provider)
        _prepare_out(options)
        with FileLock(home() / "locks" / _ledger(options).vault):
            run.record(scouting=_scouting(run, options, provider, progress))
    return pick_pairs(run, options, provider, progress)


def find_connections(
    run: RunFolder, options: Dream, provider: Provider, progress: Progress = unreported
) -> list[Outcome]:
    """Asks the pairs that have no answer yet."""
    ledger, models = _ledger(options), choose_models(options, provider)
    _prepare_out(options)
    # An overlapping night waits, then finds the answers saved.
    with FileLock(home() / "locks" / ledger.vault), night_calls(run, options, provider) as calls:
        found = {outcome.unit_id: outcome for outcome in run.outcomes() if outcome.settled} if run.answered else {}
        left = [unit for unit in run.units() if unit.unit_id not in found]
        if not found or (left and not _is_out_of_money(run, options)):
            found |= _answers(run, left, list(found.values()), calls, models, options, progress)
            _record_outcomes(run, calls, models, [found[unit.unit_id] for unit in run.units()])
            run.record(generator=_generator(options, provider), limits=_limits(options))
    _require_an_answer(outcomes := run.outcomes(), options)
    return outcomes


def write_morning(run: RunFolder, options: Dream) -> Path:
    """Only now do the pairs count as asked. Gives the file to read, which is `out` unless a later night has that."""
    _require_an_answer(run.outcomes(), options)
    run.record(vault=(ledger := _ledger(options)).vault)
    morning = morning_of(run, options.compact)
    written = deliver(run, morning, options.out, anonymous=run.anonymised or options.anonymise)
    ledger.reopen_pairs(run)
    ledger.add_morning(run, options.out, closed_pairs(morning, ledger))
    remember(ledger, options)
    return written


def keep_tonight(run: RunFolder, options: Dream) -> list[Path]:
    return keep(_ledger(options), options.keep_in, lambda: sendable_corpus(run))


def keep(ledger: Ledger, folder: Path | None, read_notes: Callable[[], Corpus]) -> list[Path]:
    """Writes each kept dream that has never had a note. The vault is read only if there is one."""
    waiting = without_a_note(ledger.dreams()) if folder else []
    return list(write_notes(waiting, read_notes(), folder)) if folder and waiting else []


def catch_up(ledger: Ledger) -> None:
    """Records what has been ticked in the latest morning, if it is still there."""
    with suppress(DaydreamError, OSError):
        if morning := ledger.last_morning():
            review_before_replacing(morning)


def shareable_dreams(ledger: Ledger, corpus: Corpus) -> list[RecordedDream]:
    """All that may be given to an assistant, newest first."""
    catch_up(ledger)
    return newest_first(shareable(ledger.dreams(), corpus))


def record_verdict(ledger: Ledger, corpus: Corpus, dream_id: str, box: str, remark: str = "") -> None:
    """For an assistant, to which a withheld dream is as good as none. The remark is added below the owner's."""
    catch_up(ledger)
    if not (found := standing((each for each in ledger.dreams() if each.id == dream_id), corpus)):
        raise DaydreamError(f"There is no dream {dream_id}.")
    added = escaped(redact_note(remark).text)
    remarks = ("\n\n".join([*found[0].marks.remarks[-1:], added]),) if added else ()
    replace_ticks(dream_id, Marks((box,), remarks))


def status(ledger: Ledger, corpus: Corpus | None) -> VaultStatus:
    catch_up(ledger)
    if corpus is None:
        return status_of(ledger, None)
    gists = Gists("fake" if ledger.is_canned else "", model="").of(corpus)  # by any writer
    return status_of(ledger, coverage_of(ledger, corpus, len(gists)))


@contextmanager
def night_calls(run: RunFolder, options: Dream, provider: Provider, share: float = 1) -> Iterator[Calls]:
    """One budget covers all of a night's stages, however often they are run. These calls stop at `share` of it."""
    budget, before = Budget(options.budget_usd * share, math.ceil(options.unpriced_calls * share)), run.metadata
    budget.spent_usd, budget.unpriced_calls = before.get("cost_usd", 0.0), before.get("unpriced_calls", 0)
    remember_sending(_ledger(options), options, provider.destination)
    try:
        yield Calls(Caller(provider, budget))
    finally:
        run.record(cost_usd=(spent := round(budget.spent_usd, 6)), unpriced_calls=budget.unpriced_calls)
        _ledger(options).record_cost(run, spent)


def failure(outcomes: Sequence[Outcome]) -> str | None:
    """Why the backend gave up partway, failed most pairs, or was still out of reach at the end. Not a spent budget."""
    fatal = (outcome.detail for outcome in outcomes if outcome.reason == "fatal")
    asked = [outcome for outcome in outcomes if outcome.status != "unasked"]
    outage = asked[-1].detail if asked and asked[-1].reason == "outage" else None
    return next(fatal, None) or widespread_failure(outcomes) or outage


def pair_rows(units: Sequence[Unit], notes: Iterable[Doc | FrozenNote]) -> list[Row]:
    """The pairs as a person is shown them."""
    names = {note.id: note.name for note in notes}
    return [
        {"rank": rank, "score": unit.score, "note_a": names[unit.note_a], "note_b": names[unit.note_b]}
        | {"pairing": unit.arm, "why": unit.reason}
        for rank, unit in enumerate(units, 1)
    ]


def _ledger(options: Dream, corpus: Corpus | None = None) -> Ledger:
    return Ledger.of(options.path, options.backend, corpus or ())


def _planner(corpus: Corpus, options: Dream, provider: Provider) -> Planner:
    ledger = _ledger(options, corpus)
    asked = ledger.asked(_generator(options, provider))
    return Planner(corpus, options, provider, asked, ScoutMemory(ledger.vault, ledger.mornings()))


def _scouting(run: RunFolder, options: Dream, provider: Provider, progress: Progress) -> Row:
    planner = _planner(corpus := sendable_corpus(run), options, provider)
    before, verdicts = planner.gists.of(corpus), sendable_verdicts(_ledger(options).dreams(), corpus)
    with night_calls(run, options, provider, GIST_SHARE) as gisting:
        faults = planner.write_gists(gisting, progress)
    with night_calls(run, options, provider, SCOUTING_SHARE) as reading:
        faults += planner.read_gists(reading, verdict_lines(verdicts)[::-1], progress)
    run.add_rows("responses.jsonl", [*gisting.responses, *reading.responses])
    gists = len(planner.gists.of(corpus))
    return {
        "notes_with_gist": gists,
        "new_gists": gists - len(before),
        "scout_calls": len(reading.attempted),
        "faults": list(dict.fromkeys(faults)),
        "gists": gisting.provenance({"gists": planner.gists.model}, ["gists"]),
        "scout": reading.provenance({"scout": planner.scout_model}, ["scout"]),
    }


def _goes_on(run: RunFolder, corpus: Corpus, options: Dream) -> bool:
    """A night that has only been previewed begins again when its notes change."""
    if not run.has("metadata.yaml"):
        return False
    spent = run.answered or run.metadata.get("cost_usd")
    return bool(spent) or (run.anonymised == options.anonymise and is_frozen(run, corpus))


def _begin(corpus: Corpus, options: Dream, day: date, ledger: Ledger) -> RunFolder:
    freeze(run := RunFolder.create_night(options.anonymise), corpus, ledger.asked_texts())
    run.record(date=day.isoformat())
    return run


def _answers(
    run: RunFolder,
    units: Sequence[Unit],
    settled: Sequence[Outcome],
    calls: Calls,
    models: Models,
    options: Dream,
    progress: Progress,
) -> dict[str, Outcome]:
    corpus, dreams = sendable_corpus(run), (ledger := _ledger(options)).dreams()
    sendable = _sendable_units(units, corpus, ledger)
    ask_one = partial(ask, calls, models=models, verdicts=sendable_verdicts(dreams, corpus))
    outcomes = concurrently("Dreaming", ask_one, sendable, options.concurrency, progress)
    earlier = [dream.connection for dream in dreams if dream.run != run.id]
    mark_duplicates([*settled, *outcomes], stated(corpus, sendable), earlier, load_embedder(options.embedder))
    held_back = [Outcome(unit_id=unit.unit_id, status="unasked", reason=WITHDRAWN, detail=_HELD_BACK) for unit in units]
    return {outcome.unit_id: outcome for outcome in [*held_back, *outcomes]}


def _sendable_units(units: Sequence[Unit], corpus: Corpus, ledger: Ledger) -> list[Unit]:
    """The scout's reason for a pair may speak of any third note that it knew."""
    notes = {doc.id for doc in corpus}
    reasons = ScoutMemory(ledger.vault, ledger.mornings()).sendable_reasons(set(map(note_key, corpus)))
    return [
        unit if unit.arm != "scout" or unit.reason in reasons else unit.model_copy(update={"reason": None})
        for unit in units
        if {unit.note_a, unit.note_b} <= notes
    ]


def _is_out_of_money(run: RunFolder, options: Dream) -> bool:
    """The budget stopped this night, and has not been changed since."""
    return run.metadata.get("limits") == _limits(options) and any(each.reason == "budget" for each in run.outcomes())


def _limits(options: Dream) -> Row:
    return options.model_dump(include={"budget_usd", "unpriced_calls"})


def _prepare_out(options: Dream) -> None:
    """Before any money is spent, and so that tonight's critic sees the ticks."""
    review_before_replacing(options.out)
    for folder in filter(None, [options.out.parent, options.keep_in]):
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise DaydreamError(f"Cannot write to {folder}.")


def _require_an_answer(outcomes: Sequence[Outcome], options: Dream) -> None:
    if outcomes and not any(outcome.settled for outcome in outcomes):
        why = failure(outcomes) or outcomes[0].detail
        raise DaydreamError(f"{why}\nNo pair got an answer, so {options.out} was not written.")


def _record_outcomes(run: RunFolder, calls: Calls, models: Models, outcomes: Sequence[Outcome]) -> None:
    run.write_rows("outcomes.jsonl", (outcome.model_dump() for outcome in outcomes))
    run.add_rows("responses.jsonl", calls.responses)
    provenance = calls.provenance(models._asdict(), ["dream", "dream_critic"])
    for role, model in provenance["models"].items():  # an earlier attempt's answers count too
        model["model_ids"] = sorted({use.model_id for each in outcomes for use in each.usage if use.role == role})
    counts = dict(Counter(outcome.status for outcome in outcomes))
    run.record(backend=calls.caller.provider.name, counts=counts, **provenance)


def _generator(options: Dream, provider: Provider) -> str:
    return f"{provider.name}:{options.model or provider.default_model}"
