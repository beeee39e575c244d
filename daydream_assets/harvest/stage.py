"""The harvest stage: decide which runs need a look, gather their evidence, and keep it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from daydream_assets.archive import Archive, Run
from daydream_assets.archive.folder import FIX
from daydream_assets.cache import CacheTable, again_if_cache_cleared, digest
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.harvest.claims import Review
from daydream_assets.harvest.evidence import Evidence, RateLimited, Repository
from daydream_assets.harvest.gatherer import Gatherer, Inquiry
from daydream_assets.harvest.git.remotes import Remotes
from daydream_assets.harvest.github.connection import Connection
from daydream_assets.harvest.github.live import LiveGitHub
from daydream_assets.harvest.github.lookups import Lookups, SavedAnswer
from daydream_assets.harvest.github.recording import Recording
from daydream_assets.harvest.github.server import HOW_TO_GET_A_TOKEN, Server
from daydream_assets.harvest.repositories import Repositories
from daydream_assets.harvest.sightings import SeenRepository, keep_sightings
from daydream_assets.harvest.store import Look, Store, open_store
from daydream_assets.options import CloneOptions, GitHubOptions, absolute
from daydream_assets.times import now
from daydreamd.common.batches import batched
from daydreamd.common.progress import Progress, unreported

RUNS_A_ROUND = 400  # bounds memory; each round costs a few requests beyond its pull requests' own
LATE_REPLIES = timedelta(days=7)


@dataclass
class Harvested:
    looks: dict[str, Look] = field(default_factory=dict)  # every run that has evidence now
    errors: dict[str, str] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)  # the runs looked at this time
    unreached: list[str] = field(default_factory=list)
    stopped: str | None = None  # why some were not reached
    tokenless: int = 0

    @property
    def not_visible(self) -> Counter[str]:
        """Runs by repository."""
        return Counter(look.hidden for look in self.looks.values() if look.hidden)

    def visibility_hint(self) -> Iterator[str]:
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


@dataclass(frozen=True)
class Harvester:
    archive: Archive
    github: GitHubOptions
    clones: CloneOptions
    refresh: bool = False
    dry_run: bool = False
    progress: Progress = unreported

    @again_if_cache_cleared
    def harvest(self, sessions: Collection[str] | None) -> Harvested:
        """Call `end_sweep` once the result is used: until then, a new sweep goes on from this one."""
        listing = self.archive.listing(sessions)
        result = Harvested(errors=dict(listing.damaged))
        with open_store(self.archive) as store:
            subjects = self._subjects(listing.runs.values(), result)
            pending = self._plan(store, [listing.runs[each] for each in subjects], subjects, result)
            self._gather(store, pending, subjects, result)
            if not self.dry_run:
                self._complete_archive(listing.runs, listing.unindexed, result)
                self._keep_sightings(store, [run for key, run in listing.runs.items() if key not in result.looks])
            store.errors.discard(result.looks)
            store.errors.put(result.errors)
        return result

    def end_sweep(self, result: Harvested) -> None:
        if not result.stopped and not self.dry_run:
            with open_store(self.archive) as store:
                store.swept.discard([*result.looks, *result.errors])

    def _subjects(self, runs: Iterable[Run], result: Harvested) -> dict[str, str]:
        source, subjects = self.github.github_recording or Server(self.github.github_api_url).api_url, {}
        for run in runs:
            try:
                folder = self.archive.folder(run)
                subjects[run.session_id] = digest(source, run.head, folder.has(FIX) and folder.text(FIX))
            except DamagedRun as error:
                result.errors[run.session_id] = str(error)
        return subjects

    def _plan(self, store: Store, runs: Sequence[Run], subjects: Mapping[str, str], result: Harvested) -> list[Run]:
        """The runs to look at, a repository's together so that they share its fetches."""
        looks, swept, pending = store.looks.all(), store.swept.all(), []
        with_evidence = store.evidence.intact_keys()
        for run in runs:
            look = looks.get(run.session_id) if run.session_id in with_evidence else None
            current = look and look.subject == subjects[run.session_id] and run.pull in (None, look.pull)
            done = swept.get(run.session_id) if self.refresh else run.session_id in swept or (look and look.settled)
            if look and current and done:
                result.looks[run.session_id] = look
            else:
                pending.append(run)
        return sorted(pending, key=lambda run: (run.repository_names[:1], run.pr_number or 0))

    def _gather(self, store: Store, pending: Sequence[Run], subjects: Mapping[str, str], result: Harvested) -> None:
        # A refresh goes on only from a stopped refresh. Once a round is done, every saved answer is out of date.
        saved = [CacheTable(store.db, name, SavedAnswer) for name in ("answers", "refresh_answers")]
        with self._gatherer(saved[self.refresh]) as gatherer:
            for number, runs in enumerate(batched(pending, RUNS_A_ROUND)):
                self.progress("Gathering evidence", number * RUNS_A_ROUND, len(pending))
                inquiries = [self._inquiry(run) for run in runs]
                gatherer.gather(inquiries)
                result.tokenless = gatherer.tokenless
                seen = (each for each in gatherer.repositories.values() if isinstance(each, Repository))
                store.repositories.put({each.slug: SeenRepository(each, now()) for each in seen})
                self._keep(store, inquiries, subjects, result)
                if result.stopped:
                    result.unreached += [run.session_id for run in pending[(number + 1) * RUNS_A_ROUND :]]
                    return
                for answers in saved:
                    answers.clear()
                self.progress("Gathering evidence", number * RUNS_A_ROUND + len(runs), len(pending))

    @contextmanager
    def _gatherer(self, answers: CacheTable[SavedAnswer]) -> Iterator[Gatherer]:
        server = Server(self.github.github_api_url)
        recording = absolute(self.github.github_recording) if self.github.github_recording else None
        remotes = Remotes(server, self._clone_root(), recording)
        with Connection(server, self.github.gh_spacing_sec) as connection:
            live = LiveGitHub(Lookups(connection, answers, server.api_url))
            yield Gatherer(Recording(recording) if recording else live, remotes)

    def _clone_root(self) -> Path:
        chosen = self.clones.repo_clone_root
        return absolute(chosen) if chosen else self.archive.cache_root / "repos"

    def _inquiry(self, run: Run) -> Inquiry:
        try:
            folder = self.archive.folder(run)
            folder.manifest()
            return Inquiry(Review(run, []) if run.pull else Review.read(run, folder), folder.hunks(FIX))
        except DamagedRun as error:
            return Inquiry(Review(run, []), [], failure=error)

    def _keep(self, store: Store, inquiries: Sequence[Inquiry], subjects: Mapping[str, str], result: Harvested) -> None:
        evidence, looks = {}, {}
        for inquiry in inquiries:
            session_id = inquiry.run.session_id
            if isinstance(inquiry.failure, RateLimited):
                result.unreached.append(session_id)
                result.stopped = str(inquiry.failure)
            elif inquiry.failure:
                result.errors[session_id] = str(inquiry.failure)
            else:
                evidence[session_id] = inquiry.evidence
                looks[session_id] = _look(inquiry.run, inquiry.evidence, subjects[session_id])
        store.evidence.put(evidence)
        store.looks.put(looks)
        store.swept.put({} if self.dry_run else dict.fromkeys(looks, self.refresh))
        result.looks |= looks
        result.asked += looks

    def _keep_sightings(self, store: Store, unfinished: Sequence[Run]) -> None:
        seen = store.repositories.all()
        known = Repositories((each.looked_at, each.facts) for each in seen.values())
        if family := known.family(name for run in unfinished for name in run.repository_names):
            with self.archive.lock():
                keep_sightings(self.archive, (seen[each.slug] for each in family if each.slug in seen))

    def _complete_archive(self, runs: Mapping[str, Run], unindexed: Sequence[str], result: Harvested) -> None:
        """Index new folders, and save the pull request links and base commits that were found."""
        changes: dict[str, dict[str, object]] = {}
        with self.archive.lock():
            self.archive.adopt(unindexed)
            for session_id, look in list(result.looks.items()):
                run = runs[session_id]
                if look.pull and not run.pull:
                    changes[session_id] = {"pr_repo": look.pull[0], "pr_number": look.pull[1]}
                try:
                    if look.base_sha and not run.base_sha:
                        base_sha = self.archive.folder(run).fill_base_sha(look.base_sha)
                        changes.setdefault(session_id, {})["base_sha"] = base_sha
                except DaydreamError as error:
                    result.errors[session_id] = f"its base commit cannot be saved: {error}"
                    del result.looks[session_id]
            self.archive.update_runs(changes)


def _look(run: Run, evidence: Evidence, subject: str) -> Look:
    pull, commits = evidence.pull, evidence.commits
    long_closed = bool(pull and pull.closed_at and now() - pull.closed_at >= LATE_REPLIES)
    return Look(
        subject=subject,
        looked_at=now(),
        settled=long_closed and not (commits and any(hunk.landed is None for hunk in commits.hunks)),
        pull=run.pull or ((pull.repository, pull.number) if pull else None),
        url=pull.url if pull else None,
        state=pull.state if pull else None,
        threads=len(pull.threads) if pull else 0,
        hidden=evidence.hidden,
        base_sha=commits.base_sha if commits else None,
    )
