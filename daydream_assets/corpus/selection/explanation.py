"""Everything that decides a run's place in a corpus."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from daydream_assets.annotation.values import Annotation
from daydream_assets.archive import Archive, MinedReview, Observation, Run
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.corpus.options import Filters
from daydream_assets.corpus.records.cache import open_record_cache
from daydream_assets.corpus.selection.rules import RULES, dropping_rules
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.errors import DamagedRun

BARS = ("excluded", "copyleft")


class Place(NamedTuple):
    dropped_by: str | None  # a key of RULES
    why: str


@dataclass
class Explanation:
    session_id: str
    repository: str | None
    label: str | None
    decided_by: str | None
    annotation: Annotation | None
    history: list[Observation]
    in_default_corpus: bool
    dropped_by: str | None
    why: str


def explain(archive: Archive, run: Run) -> Explanation:
    key, snapshot = run.session_id, Snapshot(archive, Filters(), [run.session_id])
    (_, standing), (rule, why) = next(snapshot.in_full([key])), places(snapshot, [key])[key]
    annotation = Annotation.from_row(standing.automatic) if standing.automatic else None
    history = list(archive.observations([key]))
    return Explanation(
        key, run.repo_slug, standing.label, standing.decided_by, annotation, history, not rule, rule, why
    )


@again_if_cache_cleared
def places(snapshot: Snapshot, sessions: Collection[str]) -> dict[str, Place]:
    """Why each run passes the snapshot's filters, or the first rule that drops it."""
    runs = [snapshot.runs[key] for key in sessions if key in snapshot.runs]
    rules = dropping_rules(snapshot, runs)
    rules |= {
        run.session_id: "mined" for run in runs if isinstance(run, MinedReview) and rules[run.session_id] not in BARS
    }
    with open_record_cache(snapshot.archive) as record_cache:
        prepared = record_cache.prepare([run for run in runs if not rules[run.session_id]])
        damaged = {key: str(each) for key, each in prepared if isinstance(each, DamagedRun)}
    found = {key: Place(rule, RULES[rule] if rule else _why_kept(snapshot, key)) for key, rule in rules.items()}
    return found | {key: Place("damaged", cause) for key, cause in (snapshot.damaged | damaged).items()}


def _why_kept(snapshot: Snapshot, session_id: str) -> str:
    if snapshot.filters.status == "complete" and snapshot.standings[session_id].pull_request_label == "accepted":
        return "it is complete, and its pull request shows that it was accepted"
    return "it passes every filter"
