"""Assessing sessions one by one, skipping each whose inputs are those of its stored annotation."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from daydream_assets.annotation.judgements import Judgements
from daydream_assets.annotation.outcomes.session import assess
from daydream_assets.annotation.reward import REWARD_VERSION, intrinsic_reward
from daydream_assets.annotation.values import LABELER_VERSION, Annotation, Reward
from daydream_assets.archive import Archive, MinedReview, Run, RunFolder
from daydream_assets.archive.folder import FINDINGS, ITEMS, REVIEWS, VERDICTS
from daydream_assets.cache import CacheTable, short_hash
from daydream_assets.errors import DamagedRun
from daydream_assets.harvest.archived_runs import ArchivedRuns
from daydream_assets.harvest.claims import Review
from daydream_assets.harvest.evidence import DAYDREAM, Evidence, PullKey
from daydream_assets.harvest.remembered.repositories import Repositories
from daydream_assets.harvest.store import Store
from daydream_assets.times import parse_time
from daydreamd.common.progress import Progress, tracked

INPUTS = (FINDINGS, ITEMS, VERDICTS, *REVIEWS)


class StoredAnnotation(NamedTuple):
    annotation: Annotation
    observed_at: datetime


class Assessor:
    def __init__(
        self,
        archive: Archive,
        store: Store,
        runs: Mapping[str, Run],
        stored: Mapping[str, StoredAnnotation],
        known: Repositories,
        judgements: Judgements,
        archived_runs: ArchivedRuns,
    ) -> None:
        self._judgements, self._archived_runs = judgements, archived_runs
        self._archive, self._store, self._runs, self._stored = archive, store, runs, stored
        self._summaries = store.summaries.some(runs)
        self._memory = CacheTable(store.db, f"assessed_{store.suffix}", tuple[str, datetime])
        self._remembered = self._memory.some(runs)
        self._inputs: dict[str, str] = {}
        self._sharing = self._runs_sharing_a_pull(known)

    def assess(self, sessions: Collection[str], progress: Progress) -> tuple[dict[str, Annotation], dict[str, str]]:
        failed, asked, assessed, errors = self._store.errors.all(), set(sessions), {}, dict[str, str]()
        rivals = {rival.session_id for key in asked for rival in self._sharing.get(key, ())}
        for key in tracked(sorted(asked | rivals), "Annotating", progress):
            try:
                if key in failed or key not in self._summaries or key not in self._runs:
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
            pull = run.pull or (self._summaries[key].pull if key in self._summaries else None)
            if pull and not isinstance(run, MinedReview):
                groups[known.current_name(pull[0]), pull[1]].append(run)
        return {run.session_id: group for group in groups.values() if len(group) > 1 for run in group}

    def _annotation(self, run: Run) -> Annotation:
        key, folder = run.session_id, None if isinstance(run, MinedReview) else self._archive.folder(run)
        rivals, files = self._rivals(run), folder and folder.stamp(INPUTS)
        inputs = short_hash(LABELER_VERSION, REWARD_VERSION, run, self._summaries[key].looked_at, files, rivals)
        stored, remembered = self._stored.get(key), self._remembered.get(key)
        unchanged = stored and remembered and remembered[0] == inputs and remembered[1] <= stored.observed_at
        if stored and unchanged and not self._judgements.could_change(stored.annotation):
            return stored.annotation
        annotation = self._assess_afresh(run, folder, rivals)
        self._inputs[key] = inputs
        return annotation

    def _assess_afresh(self, run: Run, folder: RunFolder | None, rivals: Sequence[Review]) -> Annotation:
        """A mined review has no files to read, and so no reward."""
        review, reward = (self._review(run, folder), _reward(run, folder)) if folder else (Review(run, []), None)
        stored = self._stored.get(run.session_id)
        earlier = stored.annotation if stored else None
        return assess(review, rivals, self._evidence(run), reward, earlier, self._judgements)

    def _evidence(self, run: Run) -> Evidence:
        if (evidence := self._store.evidence.get(run.session_id)) is None:
            raise DamagedRun("it has no evidence yet: harvest it first")
        return evidence

    def _rivals(self, run: Run) -> list[Review]:
        """The other runs that may have posted its threads."""
        if not isinstance(run, MinedReview):
            return [self._rival(each) for each in self._sharing.get(run.session_id, ()) if each is not run]
        pull = self._evidence(run).pull if run.reviewer == DAYDREAM else None
        return self._archived_runs.on(pull) if pull else []

    def _review(self, run: Run, folder: RunFolder) -> Review:
        summary = self._summaries.get(run.session_id)
        return Review.read(run, folder, summary.reviewed if summary else None)

    def _rival(self, run: Run) -> Review:
        try:
            return self._review(run, self._archive.folder(run))
        except DamagedRun:
            return Review(run, [])


def _reward(run: Run, folder: RunFolder) -> Reward:
    verdicts, review = folder.verdicts, folder.review()
    _, records_parse = folder.findings_by_stack()
    words, characters = [each.word for each in verdicts or []], None if review is None else len(review)
    return intrinsic_reward(words, run.grounding_rate, characters, format_valid=verdicts is not None and records_parse)
