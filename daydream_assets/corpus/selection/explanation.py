"""Everything that decides one run's place in the default corpus."""

from dataclasses import dataclass

from daydream_assets.annotation.values import Annotation
from daydream_assets.archive import Archive, Observation, Run
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.corpus.options import Filters
from daydream_assets.corpus.records.bodies import open_bodies
from daydream_assets.corpus.selection.rules import RULES, dropping_rules
from daydream_assets.corpus.selection.snapshot import Snapshot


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


@again_if_cache_cleared
def explain(archive: Archive, run: Run) -> Explanation:
    key, snapshot = run.session_id, Snapshot(archive, Filters())
    (_, standing), rule = next(snapshot.in_full([key])), dropping_rules(snapshot, [run])[key]
    why = RULES[rule] if rule else "it is complete, and its pull request shows that it was accepted"
    with open_bodies(archive) as bodies:
        if not rule and (damage := bodies.prepare([run])[1].get(key)):
            rule, why = "damaged", damage
    annotation = Annotation.from_row(standing.automatic) if standing.automatic else None
    history = list(archive.observations([key]))
    return Explanation(
        key, run.repo_slug, standing.label, standing.decided_by, annotation, history, not rule, rule, why
    )
