"""The annotation stage: assess sessions from their cached evidence, and append what has changed."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec.structs import replace

from daydream_assets.annotation.assessor import Assessor, StoredAnnotation
from daydream_assets.annotation.judgements import Judgements
from daydream_assets.annotation.prior import Outcome, priors
from daydream_assets.annotation.reward import with_outcome
from daydream_assets.annotation.values import Annotation, Judgement
from daydream_assets.archive import Archive, Run
from daydream_assets.harvest.archived_runs import ArchivedRuns
from daydream_assets.harvest.remembered.repositories import Repositories
from daydream_assets.harvest.store import Store, open_store
from daydream_assets.mining.sessions import mined_id
from daydream_assets.times import parse_time
from daydreamd.common.batches import batched
from daydreamd.common.progress import Progress, unreported

if TYPE_CHECKING:
    from daydream_assets.annotation.judge import Judge

MINED_AT_ONCE = 1_000  # mined reviews do not bear on each other, so they need not all be in memory


@dataclass
class Annotated:
    annotations: dict[str, Annotation] = field(default_factory=dict)  # of those asked for, and any that changed
    changed: list[str] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)
    threads_to_judge: int = 0


def annotate(
    archive: Archive,
    sessions: Collection[str],
    judge: "Judge | None" = None,
    *,
    dry_run: bool = False,
    progress: Progress = unreported,
) -> Annotated:
    """Other runs change too when these bear on them: through their prior, a shared pull request or a licence."""
    mined = {key for key in sessions if archive.is_mined(key)}
    with open_store(archive) as store, archive.lock(unless=dry_run):
        annotator = _Annotator(archive, store, judge, dry_run, progress)
        if len(mined) < len(sessions) or not sessions:
            annotator.annotate([key for key in sessions if key not in mined], archive.listing().runs)
            mined |= _mined_earlier(store, annotator.result.changed, archive.mined_ids() - mined)
        for batch in batched(sorted(mined), MINED_AT_ONCE):
            annotator.annotate(batch, archive.listing(batch).runs)
    return annotator.result


def _mined_earlier(store: Store, runs: Collection[str], among: set[str]) -> set[str]:
    """The mined sessions that may hold these runs' threads, and must now give them back."""
    pulls = (each.pull for key in runs if among and (each := store.evidence.get(key)) and each.pull)
    sessions = {mined_id(pull, thread.reviewer, thread.commit) for pull in pulls for thread in pull.threads}
    return set(store.summaries.some(sessions & among))


class _Annotator:
    def __init__(
        self, archive: Archive, store: Store, judge: "Judge | None", dry_run: bool, progress: Progress
    ) -> None:
        self._archive, self._store, self._judge = archive, store, judge
        self._dry_run, self._progress = dry_run, progress
        self._archived_runs = ArchivedRuns(archive, store)
        self.result = Annotated()

    def annotate(self, sessions: Collection[str], runs: Mapping[str, Run]) -> None:
        """`runs` are the sessions and all that they can bear on."""
        judge, stored = self._judge, _stored(self._archive, runs)
        known = _known_repositories(self._archive, stored)
        judgements = Judgements(_stored_judgements(stored), judge.backend if judge else None)
        assessor = Assessor(self._archive, self._store, runs, stored, known, judgements, self._archived_runs)
        assessed, errors = assessor.assess(sessions, self._progress)
        if judge and judgements.wanted and not self._dry_run:
            judgements.add(judge.rule(judgements.wanted, self._progress))
            assessed, errors = assessor.assess(sessions, self._progress)
        current = {key: each.annotation for key, each in stored.items()} | assessed
        final = dict(_with_shared_parts(current, runs, known))
        changed = sorted(key for key, each in final.items() if key not in stored or stored[key].annotation != each)
        if not self._dry_run:
            assessor.remember(self._archive.append(final[key].to_row(key) for key in changed))
        self.result.annotations |= {k: final[k] for k in (*sessions, *changed) if k not in errors and k in final}
        self.result.changed += changed
        self.result.errors |= errors
        self.result.threads_to_judge += len(judgements.wanted)


def _stored(archive: Archive, sessions: Collection[str]) -> dict[str, StoredAnnotation]:
    annotations = ((row, Annotation.from_row(row)) for row in archive.observations(sessions))
    return {row.session_id: StoredAnnotation(each, parse_time(row.observed_at)) for row, each in annotations if each}


def _stored_judgements(stored: Mapping[str, StoredAnnotation]) -> Iterator[Judgement]:
    findings = (finding for each in stored.values() for finding in each.annotation.rubric.findings)
    return (each for f in findings for each in (f.judgement, f.change_judgement) if isinstance(each, Judgement))


def _known_repositories(archive: Archive, stored: Mapping[str, StoredAnnotation]) -> Repositories:
    observed = [(each.observed_at, facts) for each in stored.values() for facts in each.annotation.rubric.repositories]
    return Repositories.of(archive, observed)


def _with_shared_parts(
    annotations: Mapping[str, Annotation], runs: Mapping[str, Run], known: Repositories
) -> Iterator[tuple[str, Annotation]]:
    """Add what depends on other runs. It is worked out over all of them, so order and batches change nothing."""
    prior = priors(
        Outcome(key, known.current_name(pull.repository), each.valid_at, each.reviewers, each.label)
        for key, each in annotations.items()
        if each.reward and each.label and each.valid_at and (pull := each.rubric.pull_request)
    )
    for key, each in annotations.items():
        pull, reward = each.rubric.pull_request, each.reward
        family = known.family([*([pull.repository] if pull else []), *runs[key].repository_names])
        if reward and each.label and key in prior:
            reward = with_outcome(reward, each.label, *prior[key])
        yield key, replace(each, reward=reward, rubric=replace(each.rubric, repositories=family))
