"""The vaults that have had a night, each with how its latest night read it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import home
from daydreamd.core.options import Dream
from daydreamd.core.state.ledger import Ledger
from daydreamd.core.state.ledger_file import REMEMBERED, ledger_file, store_options


class KnownVault(NamedTuple):
    ledger: Ledger
    options: Dream | None  # None when an older release had its nights, and their runs have been deleted

    @property
    def name(self) -> str:
        path = self.options.path if self.options else f"Vault {self.ledger.vault}"
        return f"{path}{' (fake backend)' * self.ledger.is_canned}"

    def require_options(self) -> Dream:
        if not self.options:
            raise DaydreamError(f"{self.name}: where its notes are is not known until it has had another night.")
        return self.options


def known_vaults(path: Path | None = None) -> list[KnownVault]:
    """All, or those at a path, which has two if it has had both canned and real nights. Real ones come first."""
    with ledger_file() as db:
        ledgers = [Ledger(vault) for (vault,) in db.execute("SELECT DISTINCT vault FROM nights ORDER BY rowid")]
    if path:
        here = {Ledger.of(path.expanduser(), backend) for backend in ("fake", Dream(path=path).backend)}
        ledgers = [ledger for ledger in ledgers if ledger in here]
    if not ledgers:
        raise DaydreamError(f"{path or 'No vault'} has had {'no' if path else 'a'} night yet. Run `daydreamd dream`.")
    return [known_vault(ledger) for ledger in sorted(ledgers, key=lambda ledger: ledger.is_canned)]


def known_vault(ledger: Ledger) -> KnownVault:
    with ledger_file() as db:
        row = db.execute("SELECT options FROM vaults WHERE vault = ?", [ledger.vault]).fetchone()
    return KnownVault(ledger, Dream(**json.loads(row[0])) if row else None)


def vault_of(dreams: Iterable[str]) -> KnownVault | None:
    with ledger_file() as db:
        vaults = dict(db.execute("SELECT id, vault FROM dreams"))
    return next((known_vault(Ledger(vaults[dream])) for dream in dreams if dream in vaults), None)


def remember(ledger: Ledger, options: Dream) -> None:
    with ledger_file() as db:
        store_options(db, ledger.vault, options.under(Path.cwd()))


def as_last_read(ledger: Ledger, given: Dream) -> Dream:
    """What was not given comes from the vault's latest night, whose other sources are read too."""
    last, chosen = known_vault(ledger).options, given.model_dump(exclude_unset=True, exclude_none=True)
    out = ledger.last_morning() or home() / "mornings" / f"{ledger.vault}.md"
    if not last:
        return Dream(**{"out": out} | chosen)
    sources = [
        source.model_dump()
        for source in [*(each for each in last.sources if each not in given.sources), *given.sources]
    ]
    return Dream(out=out, **last.model_dump(include=REMEMBERED)).overridden(chosen | {"sources": sources})
