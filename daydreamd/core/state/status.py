"""What a vault's nights have covered, cost and given."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel

from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.state.dreams import RecordedDream
from daydreamd.core.state.ledger import Ledger

_RECENT = timedelta(days=30)


class Coverage(BaseModel):
    notes: int
    held_back: int
    with_gist: int
    paired: int  # as they now read


class VerdictCounts(BaseModel):
    """Of the dreams that survived, and those that were ticked although they did not."""

    dreams: int
    reviewed: int
    keep: int
    known: int
    no: int
    share_kept: float | None  # of those reviewed


class VaultStatus(BaseModel):
    nights: int
    last_night: str | None
    coverage: Coverage | None  # None when the notes cannot be read
    spent_usd: float
    spent_last_30_days_usd: float
    usd_per_kept_dream: float | None
    by_pairing: dict[str, VerdictCounts]


def coverage_of(ledger: Ledger, corpus: Corpus, with_gist: int) -> Coverage:
    asked = ledger.asked_texts()
    paired = sum(not asked.isdisjoint(doc.digests) for doc in corpus)
    return Coverage(notes=len(corpus), held_back=len(corpus.skipped), with_gist=with_gist, paired=paired)


def status_of(ledger: Ledger, coverage: Coverage | None) -> VaultStatus:
    """What a failed night spent counts too."""
    nights, tallies = ledger.nights(), _by_pairing(dreams := ledger.dreams())
    spent, kept = sum(night.cost_usd for night in nights), sum(tally.keep for tally in tallies.values())
    recently = str((datetime.now().astimezone() - _RECENT).date())
    with_dreams = {dream.run for dream in dreams}  # an older release did not always say where its morning went
    had = [night.date for night in nights if night.morning or night.cost_usd or night.run in with_dreams]
    return VaultStatus(
        nights=len(had),
        last_night=max(had, default=None),
        coverage=coverage,
        spent_usd=round(spent, 6),
        spent_last_30_days_usd=round(sum(night.cost_usd for night in nights if night.date > recently), 6),
        usd_per_kept_dream=round(spent / kept, 6) if kept else None,
        by_pairing=tallies,
    )


def _by_pairing(dreams: Iterable[RecordedDream]) -> dict[str, VerdictCounts]:
    groups = defaultdict(list)
    for dream in dreams:
        if "killed" not in dream.verdicts:  # before the scout, the local ranking had another name
            groups["scout" if dream.finding and dream.finding.pairing == "scout" else "local"].append(dream)
    return {pairing: _tally(groups[pairing]) for pairing in sorted(groups, reverse=True)}


def _tally(dreams: Sequence[RecordedDream]) -> VerdictCounts:
    counts = Counter(verdict for dream in dreams for verdict in dream.verdicts)
    reviewed = len(dreams) - counts["unread"]
    ticks = {box: counts[box] for box in ("keep", "known", "no")}
    return VerdictCounts(
        dreams=len(dreams), reviewed=reviewed, share_kept=counts["keep"] / reviewed if reviewed else None, **ticks
    )
