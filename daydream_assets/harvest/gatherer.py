"""Gathers the evidence for a batch of runs: their repositories, then their pull requests, then their commits."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from daydream_assets.archive import MinedReview, Run
from daydream_assets.archive.patches import Hunk
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.harvest.claims import Review, threads_for
from daydream_assets.harvest.evidence import (
    Candidate,
    Commits,
    CouldNotLook,
    Evidence,
    NoToken,
    PullKey,
    PullRequest,
    Repository,
)
from daydream_assets.harvest.git.inspection import Question
from daydream_assets.harvest.git.remotes import Questions, inspect_checkout
from daydream_assets.harvest.github.source import Found
from daydream_assets.harvest.linking import branch_to_try, choose, worth_reading
from daydream_assets.harvest.remembered.bots import with_bots
from daydream_assets.harvest.remembered.repositories import Repositories, SeenRepository
from daydream_assets.harvest.sources import Sources
from daydream_assets.slugs import is_slug, parse_remote, slug_key
from daydream_assets.times import now

T = TypeVar("T")
REPOSITORIES_AT_ONCE = 6
MAX_PULL_NUMBER = 2**31 - 1  # a GraphQL Int; a larger one would fail the whole query


@dataclass
class EvidenceDraft:
    """One run's evidence, as the steps gather it. A failure at any of them skips the rest."""

    review: Review
    hunks: list[Hunk]
    change: Callable[[], list[Hunk]] = list  # what was reviewed, read only if need be
    evidence: Evidence = field(default_factory=Evidence)
    slugs: list[str] = field(default_factory=list)  # its repository's names on GitHub
    candidates: list[Candidate] = field(default_factory=list)
    failure: DaydreamError | None = None

    @property
    def run(self) -> Run:
        return self.review.run

    @property
    def question(self) -> Question:
        pull = self.evidence.pull
        return Question(self.run, [] if pull and pull.state == "open" else self.hunks, pull, self.change)

    def take(self, found: Found[T]) -> T | None:
        if isinstance(found, CouldNotLook):
            self.failure = self.failure or found
            return None
        return found

    def take_pull(self, found: Found[PullRequest]) -> PullRequest | None:
        pull = self.take(found)
        return replace(pull, threads=threads_for(self.run, pull.threads)) if pull else None


class Gatherer:
    def __init__(self, sources: Sources) -> None:
        self._github, self._remotes, self._bots = sources.github, sources.remotes, sources.bots
        self.repositories: dict[str, Found[Repository]] = {}
        self._known = Repositories([])
        self.tokenless = 0  # runs that were read from their checkout alone, for want of a token

    def gather(self, drafts: Sequence[EvidenceDraft], read: Mapping[PullKey, PullRequest] | None = None) -> None:
        """`read` has pull requests that need not be asked for again."""
        steps = (self._name_repositories, self._look_up_repositories, self._find_by_commit, self._find_by_branch)
        for step in (*steps, lambda group: self._read_pulls(group, read or {})):
            step([each for each in drafts if not each.failure])
        self._read_checkouts([each for each in drafts if not each.run.pull and not each.evidence.pull])
        self._read_remotes([each for each in drafts if not each.failure and _needs_commits(each)])

    def pulls(self, keys: Collection[PullKey], every_thread: Collection[PullKey]) -> dict[PullKey, Found[PullRequest]]:
        found = self._github.pulls(keys, every_thread).items()
        return {key: with_bots(each, self._bots) if isinstance(each, PullRequest) else each for key, each in found}

    def look_up(self, slugs: Collection[str]) -> None:
        """Those repositories and all that they were forked from, each once."""
        wanted = set(slugs)
        while wanted := wanted - self.repositories.keys():
            self.repositories |= self._github.repositories(sorted(wanted))
            wanted = {each.parent for each in self.found if each.parent}
            self._known = Repositories(SeenRepository(each, now()) for each in self.found)

    @property
    def found(self) -> list[Repository]:
        return [each for each in self.repositories.values() if isinstance(each, Repository)]

    def _name_repositories(self, drafts: Sequence[EvidenceDraft]) -> None:
        for draft in drafts:
            run, remote = draft.run, parse_remote(draft.run.remote_url or "")
            if run.pull or not remote or self._remotes.on_github(remote):
                draft.slugs = [name for name in run.repository_names if is_slug(name)]
                draft.failure = _naming_fault(run)

    def _look_up_repositories(self, drafts: Sequence[EvidenceDraft]) -> None:
        self.look_up({slug for each in drafts for slug in each.slugs})
        for draft in drafts:
            family = self._family(draft)
            draft.evidence.hidden = draft.slugs[0] if draft.slugs and not family and not draft.failure else None

    def _family(self, draft: EvidenceDraft) -> list[Repository]:
        """The run's repositories that can be seen, and those that they were forked from."""
        family = self._known.family(draft.slugs)
        for slug in (*draft.slugs, *(each.parent for each in family if each.parent)):
            draft.take(self.repositories[slug])
        return list({each.name: each for each in family}.values())

    def _find_by_commit(self, drafts: Sequence[EvidenceDraft]) -> None:
        unlinked = [(each, head) for each in drafts if not each.run.pull and (head := each.run.head)]
        places = [(each, (repository.name, head)) for each, head in unlinked for repository in self._family(each)]
        _add_candidates(places, self._github.pulls_with_commit(list(dict.fromkeys(key for _, key in places))))

    def _find_by_branch(self, drafts: Sequence[EvidenceDraft]) -> None:
        places = [
            (each, (repository.name, branch, each.run.head))
            for each in drafts
            if not each.run.pull and each.run.head and (branch := branch_to_try(each.run, each.candidates))
            for repository in self._family(each)
        ]
        _add_candidates(places, self._github.pulls_from_branch(list(dict.fromkeys(key for _, key in places))))

    def _read_pulls(self, drafts: Sequence[EvidenceDraft], read: Mapping[PullKey, PullRequest]) -> None:
        linked = [(each, key) for each in drafts if (key := each.run.pull)]
        keys = [key for each, key in linked if not each.evidence.hidden]
        keys += [candidate.key for each in drafts for candidate in each.candidates]
        mined = {key for each, key in linked if isinstance(each.run, MinedReview)}
        pulls = self.pulls([key for key in dict.fromkeys(keys) if key not in read], mined) | {**read}
        for draft, key in linked:
            draft.evidence.pull = draft.take_pull(pulls.get(key))
            draft.evidence.hidden = None if draft.evidence.pull else key[0]
        for draft in drafts:
            seen = [(each, pull) for each in draft.candidates if (pull := draft.take_pull(pulls[each.key]))]
            pull = draft.evidence.pull = draft.evidence.pull or choose(draft.review, seen)
            home = (each for each in self._family(draft) if pull and each.name == pull.repository)
            draft.evidence.private = any(each.private for each in home)

    def _read_checkouts(self, drafts: Sequence[EvidenceDraft]) -> None:
        # With no token, a checkout is all there is to go by; a later harvest that has one may find a pull request.
        readable = [each for each in drafts if each.failure is None or isinstance(each.failure, NoToken)]
        for path, group in _grouped(readable, lambda each: each.run.source_path).items():
            found = inspect_checkout(Path(path), _questions(group)) if Path(path).is_absolute() else {}
            for draft in group:
                if commits := found.get(draft.run.session_id):
                    self.tokenless += draft.failure is not None
                    draft.evidence.commits, draft.evidence.hidden, draft.failure = commits, None, None

    def _read_remotes(self, drafts: Sequence[EvidenceDraft]) -> None:
        on_github = _grouped(drafts, self._github_home).items()
        elsewhere = _grouped((each for each in drafts if not each.slugs), _http_remote).items()
        work = [
            *((group, slug, self._remotes.inspect_on_github) for slug, group in on_github),
            *((group, url, self._remotes.inspect_elsewhere) for url, group in elsewhere),
        ]
        work.sort(key=lambda each: len(each[0]), reverse=True)
        # Each thread's heap keeps the size of the largest job that it ever had, so that job stays on this one.
        # Unlike an executor's, a pool's threads do not hold up Ctrl-C.
        with ThreadPool(max(1, min(len(work), REPOSITORIES_AT_ONCE) - 1)) as pool:
            others = pool.starmap_async(_record, work[1:], chunksize=1)
            for largest in work[:1]:
                _record(*largest)
            others.get()

    def _github_home(self, draft: EvidenceDraft) -> str | None:
        if draft.evidence.pull:
            return draft.evidence.pull.repository
        return next(
            (each.name for slug in draft.slugs if isinstance(each := self.repositories[slug], Repository)), None
        )


def _add_candidates(places: Sequence[tuple[EvidenceDraft, T]], found: Mapping[T, Found[list[Candidate]]]) -> None:
    for draft, key in places:
        draft.candidates += [each for each in draft.take(found[key]) or () if worth_reading(draft.run, each)]


def _naming_fault(run: Run) -> DamagedRun | None:
    for name in (run.pr_repo, run.repo_slug):
        if name and not is_slug(slug_key(name)):
            return DamagedRun(f"{name!r} is not a repository name of the form OWNER/REPO")
    if run.pull and not (is_slug(run.pull[0]) and 0 < run.pull[1] <= MAX_PULL_NUMBER):
        return DamagedRun(f"{run.pull[0]}#{run.pull[1]} is not a pull request")
    return None


def _needs_commits(draft: EvidenceDraft) -> bool:
    pull, commits = draft.evidence.pull, draft.evidence.commits
    if draft.evidence.hidden or not (pull or draft.run.head) or (commits and commits.later is not None):
        return False
    return not draft.run.base_sha or bool(draft.question.fix or draft.question.threads)


def _http_remote(draft: EvidenceDraft) -> str | None:
    remote = parse_remote(draft.run.remote_url or "")
    return f"{remote.origin}/{remote.path}" if remote and remote.origin else None


def _grouped(
    drafts: Iterable[EvidenceDraft], key: Callable[[EvidenceDraft], str | None]
) -> dict[str, list[EvidenceDraft]]:
    groups = defaultdict(list)
    for draft in drafts:
        if place := key(draft):
            groups[place].append(draft)
    return groups


def _questions(drafts: Sequence[EvidenceDraft]) -> Questions:
    return {each.run.session_id: each.question for each in drafts}


def _record(
    group: Sequence[EvidenceDraft], place: str, inspect: Callable[[str, Questions], dict[str, Commits]]
) -> None:
    try:
        found = inspect(place, _questions(group))
    except CouldNotLook as failure:
        for draft in group:
            draft.failure = failure
        return
    for draft in group:
        if commits := found.get(draft.run.session_id):
            commits.base_sha = commits.base_sha or (draft.evidence.commits or commits).base_sha
            draft.evidence.commits = commits
