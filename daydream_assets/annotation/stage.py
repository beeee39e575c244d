"""The annotation stage: assess runs from their cached evidence, and append what has changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from daydream_assets.annotation.judgements import Judgements
from daydream_assets.annotation.outcome import assess
from daydream_assets.annotation.prior import Outcome, priors
from daydream_assets.annotation.reward import REWARD_VERSION, intrinsic_reward, with_outcome
from daydream_assets.annotation.values import LABELER_VERSION, Annotation, Judgement, Reward
from daydream_assets.archive import Archive, Run, RunFolder
from daydream_assets.archive.folder import FINDINGS, ITEMS, REVIEWS, VERDICTS
from daydream_assets.cache import CacheTable, digest
from daydream_assets.errors import DamagedRun
from daydream_assets.harvest.claims import Review
from daydream_assets.harvest.evidence import PullKey
from daydream_assets.harvest.repositories import Repositories
from daydream_assets.harvest.store import Store, open_store
from daydream_assets.times import parse_time
from daydreamd.common.progress import Progress, tracked, unreported

if TYPE_CHECKING:
    from daydream_assets.annotation.judge import Judge

INPUTS = (FINDINGS, ITEMS, VERDICTS, *REVIEWS)


@dataclass
class Annotated:
    annotations: dict[str, Annotation] = field(default_factory=dict)  # of the runs asked for, and any that changed
    changed: list[str] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)
    threads_to_judge: int = 0


class Stored(NamedTuple):
    annotation: Annotation
    observed_at: datetime


def annotate(
    archive: Archive,
    sessions: Collection[str],
    judge: "Judge | None" = None,
    *,
    dry_run: bool = False,
    progress: Progress = unreported,
) -> Annotated:
    """Other runs change too when these bear on them: through their prior, a shared pull request or a licence."""
    with open_store(archive) as store, archive.lock(unless=dry_run):
        runs, stored = archive.listing().runs, _stored(archive)
        known = _known_repositories(archive, stored)
        judgements = Judgements(_stored_judgements(stored), judge.backend if judge else None)
        assessor = _Assessor(archive, store, runs, stored, known, judgements)
        assessed, errors = assessor.assess(sessions, progress)
        if judge and judgements.wanted and not dry_run:
            judgements.add(judge.rule(judgements.wanted, progress))
            assessed, errors = assessor.assess(sessions, progress)
        current = {key: each.annotation for key, each in stored.items() if key in runs} | assessed
        final = dict(_with_shared_parts(current, runs, known))
        changed = sorted(key for key, each in final.items() if key not in stored or stored[key].annotation != each)
        if not dry_run:
            appended = archive.append(final[key].to_row(key) for key in changed)
            assessor.remember(appended)
    wanted = [key for key in (*sessions, *changed) if key not in errors and key in final]
    return Annotated({key: final[key] for key in wanted}, changed, errors, len(judgements.wanted))


def _stored(archive: Archive) -> dict[str, Stored]:
    annotations = ((row, Annotation.from_row(row)) for row in archive.observations())
    return {row.session_id: Stored(each, parse_time(row.observed_at)) for row, each in annotations if each}


def _stored_judgements(stored: Mapping[str, Stored]) -> Iterator[Judgement]:
    findings = (finding for each in stored.values() for finding in each.annotation.rubric.findings)
    return (finding.judgement for finding in findings if isinstance(finding.judgement, Judgement))


def _known_repositories(archive: Archive, stored: Mapping[str, Stored]) -> Repositories:
    in_index = [(each.observed_at, facts) for each in stored.values() for facts in each.annotation.rubric.repositories]
    return Repositories.of(archive, in_index)


def _with_shared_parts(
    annotations: Mapping[str, Annotation], runs: Mapping[str, Run], known: Repositories
) -> Iterator[tuple[str, Annotation]]:
    """Add what depends on other runs. It is worked out over all of them, so order and batches change nothing."""
    prior = priors(
        Outcome(key, known.current_name(pull.repository), each.valid_at, each.reviewers, each.label)
        for key, each in annotations.items()
        if each.label and each.valid_at and (pull := each.rubric.pull_request)
    )
    for key, each in annotations.items():
        pull = each.rubric.pull_request
        family = known.family([*([pull.repository] if pull else []), *runs[key].repository_names])
        reward = with_outcome(each.reward, each.label, *prior[key]) if each.label and key in prior else each.reward
        yield key, replace(each, reward=reward, rubric=replace(each.rubric, repositories=family))


class _Assessor:
    """Skips a run whose inputs are those of its stored annotation."""

    def __init__(
        self,
        archive: Archive,
        store: Store,
        runs: Mapping[str, Run],
        stored: Mapping[str, Stored],
        known: Repositories,
        judgements: Judgements,
    ) -> None:
        self._judgements = judgements
        self._archive, self._store, self._runs, self._stored = archive, store, runs, stored
        self._looks = store.looks.all()
        self._memory = CacheTable(store.db, f"assessed_{store.suffix}", tuple[str, datetime])
        self._remembered = self._memory.all()
        self._inputs: dict[str, str] = {}
        self._sharing = self._runs_sharing_a_pull(known)

    def assess(self, sessions: Collection[str], progress: Progress) -> tuple[dict[str, Annotation], dict[str, str]]:
        failed, asked, assessed, errors = self._store.errors.all(), set(sessions), {}, dict[str, str]()
        rivals = {rival.session_id for key in asked for rival in self._sharing.get(key, ())}
        for key in tracked(sorted(asked | rivals), "Annotating", progress):
            try:
                if key in failed or key not in self._looks or key not in self._runs:
                    raise DamagedRun(failed.get(key, "it has no evidence yet: harvest it first"))
                assessed[key] = self._annotation(self._runs[key])
            except DamagedRun as error:
                errors |= {key: str(error)} if key in asked else {}
        self._store.annotation_errors.discard(assessed)
        self._store.annotation_errors.put(errors)
        return assessed, errors

    def remember(self, appended: Mapping[str, str]) -> None:
        def observed_at(key: str) -> datetime:
            return parse_time(appended[key]) if key in appended else self._stored[key].observed_at

        self._memory.put({key: (inputs, observed_at(key)) for key, inputs in self._inputs.items()})

    def _runs_sharing_a_pull(self, known: Repositories) -> dict[str, list[Run]]:
        groups = defaultdict[PullKey, list[Run]](list)
        for key, run in self._runs.items():
            if pull := run.pull or (self._looks[key].pull if key in self._looks else None):
                groups[known.current_name(pull[0]), pull[1]].append(run)
        return {run.session_id: group for group in groups.values() if len(group) > 1 for run in group}

    def _annotation(self, run: Run) -> Annotation:
        key, folder = run.session_id, self._archive.folder(run)
        rivals = [self._rival(each) for each in self._sharing.get(key, ()) if each is not run]
        inputs = digest(LABELER_VERSION, REWARD_VERSION, run, self._looks[key].looked_at, folder.stamp(INPUTS), rivals)
        stored, remembered = self._stored.get(key), self._remembered.get(key)
        unchanged = stored and remembered and remembered[0] == inputs and remembered[1] <= stored.observed_at
        if stored and unchanged and not self._judgements.could_change(stored.annotation):
            return stored.annotation
        annotation = self._assess_afresh(run, folder, rivals)
        self._inputs[key] = inputs
        return annotation

    def _assess_afresh(self, run: Run, folder: RunFolder, rivals: Sequence[Review]) -> Annotation:
        evidence, stored = self._store.evidence.get(run.session_id), self._stored.get(run.session_id)
        if evidence is None:
            raise DamagedRun("it has no evidence yet: harvest it first")
        earlier = stored.annotation if stored else None
        return assess(self._review(run, folder), rivals, evidence, _reward(run, folder), earlier, self._judgements)

    def _review(self, run: Run, folder: RunFolder) -> Review:
        look = self._looks.get(run.session_id)
        return Review.read(run, folder, look.reviewed if look else None)

    def _rival(self, run: Run) -> Review:
        try:
            return self._review(run, self._archive.folder(run))
        except DamagedRun:
            return Review(run, [])


def _reward(run: Run, folder: RunFolder) -> Reward:
    verdicts, review = folder.verdicts(), folder.review()
    _, records_parse = folder.findings_by_stack()
    words, characters = [each.word for each in verdicts or []], None if review is None else len(review)
    return intrinsic_reward(words, run.grounding_rate, characters, format_valid=verdicts is not None and records_parse)
