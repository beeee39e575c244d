"""Answers many sessions' questions about one repository, with one round of fetches for all of them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from daydream_assets.archive import Run
from daydream_assets.archive.patches import Hunk
from daydream_assets.harvest.evidence import Commits, EditFate, PullRequest, Thread
from daydream_assets.harvest.git.aftermath import Aftermath, FollowsReview, base_before_merge, in_pull, without_pull
from daydream_assets.harvest.git.fix_search import FixSearch
from daydream_assets.harvest.git.repository.history import History
from daydream_assets.harvest.git.thread_search import ThreadSearch


class Question(NamedTuple):
    run: Run
    fix: list[Hunk]
    pull: PullRequest | None
    change: Callable[[], list[Hunk]]  # what was reviewed; seldom needed, and costly to parse

    @property
    def threads(self) -> list[Thread]:
        return self.pull.threads if self.pull and self.pull.state != "open" else []


class _Lead(NamedTuple):
    """One place where a fix may have landed."""

    aftermath: Aftermath
    search: FixSearch


def inspect(history: History, questions: Mapping[str, Question]) -> dict[str, Commits]:
    _fetch_commits(history, questions.values())
    before_fix = _before_own_fixes(history, questions)
    heads = {key: before_fix.get(key) or _present(history, each.run.head) for key, each in questions.items()}
    leads = {key: _leads(history, each, heads[key]) for key, each in questions.items()}
    threads = dict(_thread_searches(history, questions.values()))
    searches: list[FixSearch | ThreadSearch] = [*threads.values(), *(x.search for each in leads.values() for x in each)]
    history.fetch_blobs({blob for search in searches for blob in search.blobs()})
    fate_of = cache(lambda url: threads[url].fate())  # beside its run's fix, while the files of both are still cached
    return {
        key: replace(
            _follow(leads[key], question),
            base_sha=None if question.run.base_sha else _base_sha(history, question, heads[key]),
            reviewed=before_fix.get(key),
            threads={url: fate_of(url) for thread in question.threads if (url := thread.opening.url) in threads},
        )
        for key, question in questions.items()
    }


def _present(history: History, sha: str | None) -> str | None:
    return sha if sha and history.has(sha) else None


def _fetch_commits(history: History, questions: Collection[Question]) -> None:
    local = [each.run for each in questions if not each.pull]
    branches = {name for run in local for name in (run.branch, run.base_branch) if name}
    pulls = [each.pull for each in questions if each.pull]
    history.fetch_commits(branches, {sha for pull in pulls for sha in (pull.head, pull.base, pull.merge_commit) if sha})
    # Most reviewed commits came with the above. One whose branch the remote lacks was probably never pushed.
    pushed = (q.run for q in questions if q.pull or not q.run.base_sha or history.tips(q.run.branch or ""))
    commented = {thread.commit for each in questions for thread in each.threads}
    history.fetch_commits((), {sha for sha in (*commented, *(run.head for run in pushed)) if sha})


def _before_own_fixes(history: History, questions: Mapping[str, Question]) -> dict[str, str]:
    """What was reviewed, for each run that committed its fix and so names the commit after it.

    The trailer does not say which run made a commit, and a later run may have reviewed it. The patch does.
    """
    heads = {key: head for key, each in questions.items() if each.fix and (head := _present(history, each.run.head))}
    parents = {key: parent for key, head in heads.items() if (parent := history.before_daydreams_commit(head))}
    searches = {key: FixSearch(history, questions[key].fix, parent, heads[key]) for key, parent in parents.items()}
    history.fetch_blobs({blob for search in searches.values() for blob in search.blobs()})
    return {key: parents[key] for key, search in searches.items() if any(edit.landed for edit in search.fates())}


def _leads(history: History, question: Question, reviewed: str | None) -> list[_Lead]:
    if not question.fix:
        return []
    if question.pull:
        aftermaths = [in_pull(history, reviewed, question.pull)]
    else:
        aftermaths = without_pull(history, reviewed, question.run) or [Aftermath(None, None, None)]
    return [_Lead(each, FixSearch(history, question.fix, reviewed, each.merged)) for each in aftermaths]


def _follow(leads: list[_Lead], question: Question) -> Commits:
    """The first lead that tells anything."""
    edits: list[EditFate] = []
    for lead in leads:
        edits = _proven(lead, question)
        needs_proof = lead.aftermath.follows_review is FollowsReview.IF_WORK_IS_THERE
        if not needs_proof or any(each.landed is not None for each in edits):
            return Commits(later=lead.aftermath.later, edits=edits)
    return Commits(edits=edits)


def _proven(lead: _Lead, question: Question) -> list[EditFate]:
    """A commit that may not descend from the reviewed work proves only what it has."""
    follows_review, fates = lead.aftermath.follows_review, lead.search.fates()
    if follows_review is FollowsReview.CERTAINLY or (
        follows_review is FollowsReview.IF_WORK_IS_THERE and lead.search.holds(question.change())
    ):
        return fates
    return [replace(each, landed=each.landed or None) for each in fates]


def _thread_searches(history: History, questions: Collection[Question]) -> Iterator[tuple[str, ThreadSearch]]:
    threads = {thread.opening.url: (thread, each.pull) for each in questions if each.pull for thread in each.threads}
    for url, (thread, pull) in threads.items():
        last, merged, *_ = in_pull(history, None, pull)
        if last and merged and (reviewed := _present(history, thread.commit)):
            yield url, ThreadSearch(history, thread, reviewed, last, merged, pull)


def _base_sha(history: History, question: Question, head: str | None) -> str | None:
    run, pull = question.run, question.pull
    if pull and head:
        before_merge = base_before_merge(history, head, pull)
        return history.merge_base(head, before_merge) if before_merge else None
    bases = history.tips(run.base_branch or "")
    base = history.merge_base(head, bases[0]) if head and bases else None
    # Once a branch is merged, its merge base with the base branch is the reviewed commit itself.
    return None if base == head and bases[:1] != [head] else base
