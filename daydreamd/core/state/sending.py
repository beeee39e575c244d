"""Who got a vault's text on its latest night, and how much of it. A night that is not told otherwise does the same."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from daydreamd.backends import load_backend
from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.documents import Doc
from daydreamd.core.options import DEFAULT_BACKEND, MODEL_OPTIONS, Dream
from daydreamd.core.state.ledger import Ledger
from daydreamd.core.state.ledger_file import ledger_file, store_sending


class _Sending(NamedTuple):
    choices: dict[str, Any]
    destination: str | None  # an older release did not record it


def remember_sending(ledger: Ledger, options: Dream, destination: str) -> None:
    with ledger_file() as db:
        store_sending(db, ledger.vault, options, destination)


def inherited_choices(given: Dream, notes: Sequence[Doc]) -> dict[str, Any]:
    """The options that were not given, and that earlier nights had other than by default."""
    latest = _latest_by_vault()
    own = latest.get(Ledger.of(given.path, given.backend, notes).vault)
    choices = {"pairing": own.choices["pairing"]} if own else {}
    if "backend" not in given.model_fields_set and (last := own or _for_a_new_vault(latest)):
        choices |= _recipient(last)
    unset = {name: value for name, value in choices.items() if name not in given.model_fields_set}
    return {name: value for name, value in unset.items() if value != getattr(given, name)}


def as_last_sent(given: Dream, notes: Sequence[Doc]) -> Dream:
    return given.overridden(inherited_choices(given, notes))


def _for_a_new_vault(latest: dict[str, _Sending]) -> _Sending | None:
    """The default backend is no default for someone whose vaults all use others."""
    real = [sending for vault, sending in latest.items() if not Ledger(vault).is_canned]
    by_default = [sending for sending in real if sending.choices["backend"] == DEFAULT_BACKEND]
    return next(reversed(by_default or real), None)


def _recipient(last: _Sending) -> dict[str, Any]:
    """A backend's address comes from the environment, which under cron or an assistant is not the shell's."""
    backend = last.choices["backend"]
    if last.destination and (now := load_backend(backend).destination) != last.destination:
        raise DaydreamError(
            f"Last time your text went to {last.destination}. Now it would go to {now}, so nothing was sent. "
            f"Set that backend's environment variables as they were, or name the backend ({backend}) to agree."
        )
    models = [] if backend == DEFAULT_BACKEND else MODEL_OPTIONS
    return {name: last.choices[name] for name in ["backend", *models]}


def _latest_by_vault() -> dict[str, _Sending]:
    """The most recent comes last."""
    with ledger_file() as db:
        rows = db.execute("SELECT vault, choices, destination FROM sending ORDER BY rowid")
        return {vault: _Sending(json.loads(choices), destination) for vault, choices, destination in rows}
