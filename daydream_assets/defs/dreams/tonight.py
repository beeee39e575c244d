"""Which night a partition stands for, and with which options. A vault has one night a day, however it is launched."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import dagster as dg

from daydream_assets.defs.dreams.launches import CHOSEN, Metadata, last_metadata
from daydream_assets.defs.dreams.partitions import date_of, night_key, vault_of
from daydream_assets.defs.dreams.resources import dream_options
from daydream_assets.defs.settings import load_settings
from daydream_assets.defs.vaults import Vault
from daydreamd.common.errors import DaydreamError
from daydreamd.core.options import Dream, carried_over

if TYPE_CHECKING:
    from daydreamd.core.ingest.documents import Corpus
    from daydreamd.core.state.run import RunFolder

Context = dg.AssetExecutionContext
_SET_BY_PREVIEW = ("path", "kind", "backend", "anonymise")


class NightIsOver(Exception):
    """Nothing is to be done for this partition, for the reason given."""


@dataclass(frozen=True)
class Tonight:
    run: "RunFolder"
    options: Dream
    corpus: "Corpus"  # the notes as they are now

    @property
    def anonymous(self) -> bool:
        return self.options.anonymise or self.run.anonymised


def begin(context: Context, changes: Metadata) -> Tonight:
    """Freezes the notes, unless the night has already been paid for."""
    from daydreamd.adapters import load_notes
    from daydreamd.core.night import freeze_notes, move_notice
    from daydreamd.core.state.sending import as_last_sent

    day = _day_meant(context)
    chosen = carried_over(_chosen_earlier(context, day, changes), changes)
    given = dream_options(name := vault_of(context), chosen)
    options = as_last_sent(given, corpus := load_notes(given))
    if notice := move_notice(corpus, options):
        context.log.warning(notice)
    return _prepared(context, Tonight(freeze_notes(corpus, options, day, name), options, corpus), chosen)


def go_on(context: Context, changes: Metadata) -> Tonight:
    """The night that `notes` began for this partition."""
    from daydreamd.adapters import load_notes
    from daydreamd.core.state.ledger import has_later_morning
    from daydreamd.core.state.sending import as_last_sent

    _require_current(date_of(context), today := _today(context))
    if not (run := _last_begun(context, date_of(context))):
        raise DaydreamError("This night has not begun. Materialize `notes` first.")
    _require_near(date.fromisoformat(run.date), today)
    chosen = carried_over(run.metadata.get(CHOSEN, {}), changes)
    options = as_last_sent(dream_options(vault_of(context), chosen), ())
    if has_later_morning(run, options.out):
        raise NightIsOver(f"The night of {run.date} is over: a later one has written {options.out}.")
    _require_as_previewed(run, options)
    return _prepared(context, Tonight(run, options, load_notes(options)), chosen)


def _day_meant(context: Context) -> date:
    """A later key means tonight. So does yesterday's, if it has no night of its own: it is today somewhere else."""
    _require_current(keyed := date_of(context), today := _today(context))
    own = _last_begun(context, keyed) if keyed < today or context.run.parent_run_id else None
    _require_near(day := date.fromisoformat(own.date) if own else today, today)
    return day


def _last_begun(context: Context, day: date) -> "RunFolder | None":
    from daydreamd.core.state.run import RunFolder

    begun = last_metadata(context, "notes", night_key(day, vault_of(context)))
    run = RunFolder.of_night(Path(begun["run"]).name) if "run" in begun else None
    return run if run and run.has("metadata.yaml") else None


def _chosen_earlier(context: Context, day: date, changes: Metadata) -> Metadata:
    """What this night's launches have set for the same notes. A schedule takes only their exclusions."""
    runs = (_last_begun(context, day + timedelta(days)) for days in (-1, 0, 1, 2))
    facts = [run.metadata for run in runs if run and run.date == str(day)]
    earlier: Metadata = max(facts, key=lambda each: each["created"]).get(CHOSEN, {}) if facts else {}
    if "path" in earlier and changes.get("path", earlier["path"]) != earlier["path"]:
        return {}
    return {"exclude": earlier.get("exclude", [])} if "dagster/schedule_name" in context.run.tags else earlier


def _today(context: Context) -> date:
    vault = load_settings().vaults.get(vault_of(context))
    return datetime.now(vault.timezone if isinstance(vault, Vault) else None).date()


def _require_current(keyed: date, today: date) -> None:
    """The UI's Latest is tomorrow in UTC, which on an evening in America is two days ahead."""
    if not today <= keyed <= datetime.now(UTC).date() + timedelta(1):
        _require_near(keyed, today)


def _require_near(day: date, today: date) -> None:
    if abs((day - today).days) > 1:
        raise NightIsOver(f"{day} is not tonight, which is {today}. Nothing was asked: no other night is made up.")


def _require_as_previewed(run: "RunFolder", options: Dream) -> None:
    previewed, now = run.metadata["config"], options.model_dump(mode="json")
    for name in _SET_BY_PREVIEW:
        if previewed[name] != now[name]:
            change = f"This night began with {name} {previewed[name]}, not {now[name]}."
            raise DaydreamError(f"{change} To change that, materialize it from `notes` again.")


def _prepared(context: Context, tonight: Tonight, chosen: Metadata) -> Tonight:
    """The choices are recorded first, so that an exclusion outlasts a stage that fails."""
    from daydreamd.core.night import hold_back
    from daydreamd.core.state.exclusions import remember_exclusions

    tonight.run.record(**{CHOSEN: chosen})
    remember_exclusions(tonight.options)
    if names := hold_back(tonight.run, tonight.corpus):
        which = len(names) if tonight.anonymous else ", ".join(names)
        context.log.warning(f"Notes held back, as they were excluded or lost text after the night began: {which}")
    return tonight
