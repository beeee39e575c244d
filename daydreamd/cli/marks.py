"""A morning's ticks and remarks, at the terminal."""

from collections import Counter
from pathlib import Path

from daydreamd.adapters import load_notes
from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import say, show
from daydreamd.core import night
from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.morning import ticks
from daydreamd.core.records import Marks
from daydreamd.core.state.ledger import latest_mornings
from daydreamd.core.state.marks import recorded_marks
from daydreamd.core.state.vaults import KnownVault, vault_of


def latest_morning() -> Path:
    """The one in this folder, unless its vault has since had a morning elsewhere."""
    here, written = Path("morning.md"), latest_mornings()
    if here.is_file() and written.get(here.resolve(), True):
        return here
    if not (latest := next(iter(written), None)):
        raise DaydreamError("There is no morning yet. Run `daydreamd dream`, or name the file that you ticked.")
    say(f"The latest morning is {latest}.")
    return latest


def review(morning: Path, keep_in: Path | None) -> None:
    if not morning.exists():
        raise DaydreamError(f"{morning} does not exist. Name the file that you ticked: daydreamd review FILE")
    if not (found := ticks.review(morning)):
        raise DaydreamError(f"{morning} has no dreams to review.")
    ledger = recorded_marks()
    recorded = {dream: ledger.get(dream, Marks()).ticks for dream in found}
    if others := sum(recorded[dream] != marks.ticks for dream, marks in found.items()):
        say(f"The ticks of {others} of these dreams were changed in another copy of this morning, and stay so.")
    counts = Counter(box for ticked in recorded.values() for box in ticked)
    reviewed = sum(map(bool, recorded.values()))
    verdicts = f"{counts['KEEP']} kept, {counts['KNOWN']} known, {counts['NO']} rejected"
    show(f"{reviewed} reviewed: {verdicts}. {len(found) - reviewed} unreviewed.")
    for note in _keep(vault_of(found), keep_in):
        show(f"Kept: {note}")


def _keep(vault: KnownVault | None, folder: Path | None) -> list[Path]:
    """In the folder that is given, else in that of the vault's latest night."""
    if not vault:
        if folder:
            raise DaydreamError("These dreams are not in the ledger. Were they dreamt with another DAYDREAMD_HOME?")
        return []
    remembered = vault.options.keep_in if vault.options else None
    folder = folder.expanduser() if folder else remembered
    return night.keep(vault.ledger, folder, lambda: load_notes(vault.options) if vault.options else Corpus())
