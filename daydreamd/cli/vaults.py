"""What a vault's nights have added up to, at the terminal."""

import json
from collections.abc import Iterator
from pathlib import Path

from daydreamd.adapters import load_notes
from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import dollars, say, show
from daydreamd.core import night
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.morning.skill import skill_name, write_skill
from daydreamd.core.options import Dream
from daydreamd.core.state.ledger import Ledger
from daydreamd.core.state.search import ListedDream, Search, listed
from daydreamd.core.state.status import VaultStatus, VerdictCounts
from daydreamd.core.state.vaults import KnownVault, as_last_read, known_vaults

_COLUMNS = "{:<9}{:>7}{:>10}{:>6}{:>7}{:>5}{:>12}"


def list_dreams(path: Path | None, search: Search, as_json: bool) -> None:
    """For the owner, so it has the dreams of notes that are now private too."""
    for vault in known_vaults(path):
        night.catch_up(vault.ledger)
        found = search.among(dreams := vault.ledger.dreams())
        say(f"{vault.name}: {len(found)} of {len(dreams)} dreams.")
        for row in map(listed, found):
            show(json.dumps({"vault": vault.name} | row.model_dump()) if as_json else "\n".join(_dream_lines(row)))


def status(path: Path | None, as_json: bool) -> None:
    for vault in known_vaults(path):
        facts = night.status(vault.ledger, _notes(vault))
        if as_json:
            show(json.dumps({"vault": vault.name} | facts.model_dump()))
        else:
            show("\n  ".join([vault.name, *_status_lines(facts)]) + "\n")


def skill(given: Dream, out: Path | None) -> None:
    ledger = Ledger.of(given.path, given.backend)
    shared = night.shareable_dreams(ledger, load_notes(as_last_read(ledger, given)))
    ticked, name = [dream for dream in shared if dream.marks.ticks], skill_name(given.path)
    if withheld := sum(bool(dream.marks.ticks) for dream in ledger.dreams()) - len(ticked):
        say(f"Dreams left out, as a note is now private, gone or without the passage quoted: {withheld}.")
    out = out.expanduser() if out else Path(".claude/skills", name, "SKILL.md")
    if not ticked and not out.exists():  # an old skill is written again, to take out what is now withheld
        raise DaydreamError("There is no verdict to write. Tick a box in a morning first.")
    write_skill(ticked, name, out)
    show(f"Wrote {out}. Kept dreams in it: {sum('keep' in dream.verdicts for dream in ticked)}.")


def only_vault(path: Path | None) -> Dream:
    """Canned nights count only where there has been no other."""
    first, *others = known_vaults(path)
    if rivals := [vault.name for vault in others if vault.ledger.is_canned == first.ledger.is_canned]:
        raise DaydreamError(f"Give the path of one vault: {', '.join([first.name, *rivals])}.")
    return first.require_options()


def _notes(vault: KnownVault) -> Corpus | None:
    try:
        return load_notes(vault.require_options())
    except DaydreamError as error:
        say(str(error))
        return None


def _dream_lines(dream: ListedDream) -> Iterator[str]:
    yield f"{dream.date}  {', '.join(dream.verdicts).upper()}  {'  +  '.join(dream.notes)}"
    yield f"  {dream.connection}"
    yield from (f"  > {line}" for remark in dream.remarks for line in remark.expandtabs().splitlines())
    yield ""


def _status_lines(facts: VaultStatus) -> Iterator[str]:
    yield f"Nights:  {facts.nights}" + (f", the last on {facts.last_night}" if facts.last_night else "")
    if notes := facts.coverage:
        covered = f"{notes.with_gist} have a gist, and {notes.paired} have been in a pair"
        yield f"Notes:   {notes.notes}, of which {covered}. {notes.held_back} more are left out"
    each = "" if facts.usd_per_kept_dream is None else f", {dollars(facts.usd_per_kept_dream)} a kept dream"
    yield f"Spent:   {dollars(facts.spent_usd)}{each}. In the last 30 days, {dollars(facts.spent_last_30_days_usd)}"
    if facts.by_pairing:
        yield _COLUMNS.format("Pairing", "Dreams", "Reviewed", "KEEP", "KNOWN", "NO", "Share kept")
        yield from (_row(pairing, tally) for pairing, tally in facts.by_pairing.items())


def _row(pairing: str, tally: VerdictCounts) -> str:
    share = "-" if tally.share_kept is None else f"{tally.share_kept:.0%}"
    return _COLUMNS.format(pairing, tally.dreams, tally.reviewed, tally.keep, tally.known, tally.no, share)
