"""One sweep's work on the cache: which sessions need a look, and keeping their evidence a round at a time."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from daydream_assets.archive import Archive, Listing, Run, RunFolder
from daydream_assets.archive.folder import DIFF, FIX
from daydream_assets.archive.patches import Hunk
from daydream_assets.cache import CacheTable, short_hash
from daydream_assets.errors import DamagedRun
from daydream_assets.harvest.claims import Review
from daydream_assets.harvest.evidence import EVIDENCE_VERSION, Commits, Evidence, PullKey, PullRequest, RateLimited
from daydream_assets.harvest.gatherer import EvidenceDraft, Gatherer
from daydream_assets.harvest.github.lookups import SavedAnswer
from daydream_assets.harvest.github.server import HOW_TO_GET_A_TOKEN
from daydream_assets.harvest.github.source import Found
from daydream_assets.harvest.remembered.completion import complete_archive
from daydream_assets.harvest.remembered.repositories import keep_repositories
from daydream_assets.harvest.sources import Sources
from daydream_assets.harvest.store import EvidenceSummary, Store
from daydream_assets.harvest.updates import unsettle_updated
from daydream_assets.slugs import is_slug
from daydream_assets.times import now
from daydreamd.common.progress import Progress

RUNS_A_ROUND = 400  # bounds memory; each round costs a few requests beyond its pull requests' own
LATE_REPLIES = timedelta(days=7)


@dataclass
class Harvested:
    summaries: dict[str, EvidenceSummary] = field(default_factory=dict)  # every run that has evidence now
    errors: dict[str, str] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)  # the runs looked at this time
    unreached: list[str] = field(default_factory=list)
    stopped: str | None = None  # why some were not reached
    tokenless: int = 0
    unchecked: str | None = None  # why closed pull requests could not be checked for updates

    @property
    def not_visible(self) -> Counter[str]:
        """Runs by repository."""
        return Counter(summary.hidden for summary in self.summaries.values() if summary.hidden)

    def notices(self) -> Iterator[str]:
        if self.unchecked:
            yield f"Closed pull requests keep their labels, but were not checked for updates: {self.unchecked}."
        if self.tokenless:
            yield (
                f"With no token, {self.tokenless} runs were read from their checkouts, and their pull requests and "
                f"licences were not looked for: {HOW_TO_GET_A_TOKEN}."
            )
        if places := ", ".join(f"{slug} ({runs})" for slug, runs in sorted(self.not_visible.items())):
            yield (
                f"GitHub showed nothing for some runs in {places}. Either they were deleted, or the token cannot "
                "see them: check its repository scope, and that it is authorised for the organisation's SSO."
            )


class Rounds:
    def __init__(
        self,
        archive: Archive,
        store: Store,
        sources: Sources,
        saved: Sequence[CacheTable[SavedAnswer]],
        *,
        refresh: bool = False,
        dry_run: bool = False,
    ) -> None:
        self._archive, self._store, self._sources, self._saved = archive, store, sources, saved
        self._refresh, self._dry_run = refresh, dry_run
        self._gatherer = Gatherer(sources)
        self._subjects: dict[str, str] = {}
        self.result = Harvested()

    def plan(self, listing: Listing) -> list[Run]:
        """The runs to look at, a repository's together so that they share its fetches."""
        self.result.errors |= listing.damaged
        runs = [run for run in listing.runs.values() if self._note_subject(run)]
        summaries, swept, pending = self._store.summaries.all(), self._store.swept.all(), []
        cached = summaries.keys() & self._store.evidence.intact_keys()
        current = {
            key: run for run in runs if (key := run.session_id) in cached and self._describes(summaries[key], run)
        }
        if not self._refresh:
            self._check_settled([run for key, run in current.items() if summaries[key].settled], summaries)
        for run in runs:
            key = run.session_id
            if key in current and (swept.get(key) if self._refresh else key in swept or summaries[key].settled):
                self.result.summaries[key] = summaries[key]
            else:
                pending.append(run)
        return sorted(pending, key=lambda run: (run.repository_names[:1], run.pr_number or 0))

    def gather(self, pending: Sequence[Run], progress: Progress) -> None:
        for done in range(0, len(pending) or 1, RUNS_A_ROUND):
            progress("Gathering evidence", done, len(pending))
            drafts = [self._draft(run) for run in pending[done : done + RUNS_A_ROUND]]
            self._gatherer.gather(drafts)
            self._keep(drafts)
            if self.result.stopped:
                self.result.unreached += [run.session_id for run in pending[done + RUNS_A_ROUND :]]
                return
            for answers in self._saved:  # once a round is done, every saved answer is out of date
                answers.clear()
        progress("Gathering evidence", len(pending), len(pending))

    def read_pulls(self, keys: Collection[PullKey]) -> dict[PullKey, Found[PullRequest]]:
        self._gatherer.look_up({slug for slug, _ in keys})  # first, or a spent rate limit would waste the pull requests
        return self._gatherer.pulls(keys, set(keys))

    def gather_mined(self, listing: Listing, read: Mapping[PullKey, PullRequest]) -> Harvested:
        """A whole sweep, for sessions whose pull requests have just been read."""
        self.result.errors |= listing.damaged
        drafts = [EvidenceDraft(Review(run, []), []) for run in listing.runs.values() if self._note_subject(run)]
        self._gatherer.gather(drafts, read)
        self._keep(drafts)
        self._store.swept.discard(self.result.summaries)
        return self.finish(listing)

    def finish(self, listing: Listing) -> Harvested:
        result = self.result
        result.tokenless = self._gatherer.tokenless
        if not self._dry_run:
            result.errors |= complete_archive(self._archive, listing, result.summaries)
            result.summaries = {key: summary for key, summary in result.summaries.items() if key not in result.errors}
        self._store.errors.discard(result.summaries)
        self._store.errors.put(result.errors)
        return result

    def _note_subject(self, run: Run) -> bool:
        try:
            folder = self._archive.folder(run)
            fix = folder.has(FIX) and folder.text(FIX)
            self._subjects[run.session_id] = short_hash(
                EVIDENCE_VERSION, self._sources.server, run.head, fix, sorted(self._sources.bots)
            )
        except DamagedRun as error:
            self.result.errors[run.session_id] = str(error)
        return run.session_id in self._subjects

    def _describes(self, summary: EvidenceSummary, run: Run) -> bool:
        return summary.subject == self._subjects[run.session_id] and run.pull in (None, summary.pull)

    def _check_settled(self, runs: Sequence[Run], summaries: dict[str, EvidenceSummary]) -> None:
        """What is settled can still be reopened or edited, and its repository relicensed."""
        slugs = {pull[0] for run in runs if (pull := summaries[run.session_id].pull)}
        github, server = self._sources.github, self._sources.server
        failures = unsettle_updated(self._store, summaries, slugs, github, server, resumed=bool(self._saved[0].all()))
        self._gatherer.look_up(slugs.union(filter(is_slug, {name for run in runs for name in run.repository_names})))
        for failure in failures.values():
            if isinstance(failure, RateLimited):
                self.result.stopped = str(failure)
            else:
                self.result.unchecked = str(failure)

    def _draft(self, run: Run) -> EvidenceDraft:
        try:
            folder = self._archive.folder(run)
            folder.manifest()
            review = Review(run, []) if run.pull else Review.read(run, folder)
            return EvidenceDraft(review, folder.hunks(FIX), partial(_reviewed_change, folder))
        except DamagedRun as error:
            return EvidenceDraft(Review(run, []), [], failure=error)

    def _keep(self, drafts: Sequence[EvidenceDraft]) -> None:
        evidence, summaries, result = {}, {}, self.result
        for draft in drafts:
            session_id = draft.run.session_id
            if isinstance(draft.failure, RateLimited):
                result.unreached.append(session_id)
                result.stopped = str(draft.failure)
            elif draft.failure:
                result.errors[session_id] = str(draft.failure)
            else:
                evidence[session_id] = draft.evidence
                summaries[session_id] = _summary(draft.run, draft.evidence, self._subjects[session_id])
        if not self._dry_run:
            keep_repositories(self._archive, self._sources.server, self._gatherer.found)
        self._store.evidence.put(evidence)
        self._store.summaries.put(summaries)
        self._store.swept.put({} if self._dry_run else dict.fromkeys(summaries, self._refresh))
        result.summaries |= summaries
        result.asked += summaries


def _reviewed_change(folder: RunFolder) -> list[Hunk]:
    try:
        return folder.hunks(DIFF)
    except DamagedRun:
        return []


def _summary(run: Run, evidence: Evidence, subject: str) -> EvidenceSummary:
    pull, commits = evidence.pull, evidence.commits or Commits()
    long_closed = bool(pull and pull.closed_at and now() - pull.closed_at >= LATE_REPLIES)
    return EvidenceSummary(
        subject=subject,
        looked_at=now(),
        settled=long_closed and all(edit.landed is not None for edit in commits.edits),
        pull=run.pull or ((pull.repository, pull.number) if pull else None),
        url=pull.url if pull else None,
        state=pull.state if pull else None,
        threads=len(pull.threads) if pull else 0,
        hidden=evidence.hidden,
        base_sha=commits.base_sha,
        updated_at=pull.updated_at if pull else None,
        reviewed=commits.reviewed,
        accounts=pull.accounts if pull else [],
    )
