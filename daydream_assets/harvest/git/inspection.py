"""Answers many runs' questions about one repository, with one round of fetches for all of them."""

from collections.abc import Mapping
from posixpath import basename, splitext
from typing import NamedTuple

from dulwich.objects import ObjectID

from daydream_assets.archive import Run
from daydream_assets.archive.patches import Hunk
from daydream_assets.harvest.evidence import Commits, HunkFate, PullRequest
from daydream_assets.harvest.git.history import History
from daydream_assets.harvest.git.landing import landed, landed_by_context


class Question(NamedTuple):
    run: Run
    hunks: list[Hunk]
    pull: PullRequest | None


class Aftermath(NamedTuple):
    head: str | None  # None when the reviewed commit is gone
    final: str | None  # the commit whose text counts
    later: list[str] | None
    rewritten: bool = False  # the branch no longer descends from the reviewed commit


class Versions(NamedTuple):
    """A file when it was reviewed, and what it had become in the end."""

    reviewed: list[ObjectID]
    final: list[ObjectID] | None  # None when it may have moved to any of too many places


MOST_SUCCESSORS = 20


def inspect(history: History, questions: Mapping[str, Question]) -> dict[str, Commits]:
    _fetch_commits(history, list(questions.values()))
    aftermaths = {key: _aftermath(history, question) for key, question in questions.items()}
    versions = {key: _versions(history, question, aftermaths[key]) for key, question in questions.items()}
    changed = (each for files in versions.values() for each in files.values())
    history.fetch_blobs({blob for reviewed, final in changed for blob in (*reviewed, *(final or ()))})
    return {
        key: Commits(
            base_sha=None if question.run.base_sha else _base_sha(history, question, aftermaths[key].head),
            later=aftermaths[key].later,
            hunks=_fates(history, question, aftermaths[key], versions[key]),
        )
        for key, question in questions.items()
    }


def _fetch_commits(history: History, questions: list[Question]) -> None:
    local = [each.run for each in questions if not each.pull]
    branches = {name for run in local for name in (run.branch, None if run.base_sha else run.base_branch) if name}
    pulls = [each.pull for each in questions if each.pull]
    history.fetch_commits(branches, {sha for pull in pulls for sha in (pull.head, pull.base, pull.merge_commit) if sha})
    # Most reviewed commits came with the above. One whose branch the remote lacks was probably never pushed.
    pushed = (run for run, _, pull in questions if pull or not run.base_sha or history.tips(run.branch or ""))
    history.fetch_commits((), {run.head for run in pushed if run.head})


def _aftermath(history: History, question: Question) -> Aftermath:
    run, pull = question.run, question.pull
    head = run.head if run.head and history.has(run.head) else None
    if pull:
        final = pull.merge_commit or pull.head
        return Aftermath(head, final if history.has(final) else None, _later_in_pull(history, head, pull))
    tips = history.tips(run.branch or "")
    for tip in tips:
        if head and (later := history.commits_after(head, tip)) is not None:
            return Aftermath(head, tip, later)
    if head and tips and history.commit(tips[0]).commit_time >= history.commit(head).commit_time:
        return Aftermath(head, tips[0], tips[:1], rewritten=True)
    return Aftermath(head, None, None)


def _later_in_pull(history: History, head: str | None, pull: PullRequest) -> list[str] | None:
    if not head or not history.has(pull.head):
        return None
    if (later := history.commits_after(head, pull.head)) is not None:
        return later
    return [pull.head] if history.commit(pull.head).commit_time >= history.commit(head).commit_time else []


def _versions(history: History, question: Question, aftermath: Aftermath) -> dict[str, Versions]:
    """Of the files that changed."""
    head, final, versions = aftermath.head, aftermath.final, dict[str, Versions]()
    if not final:
        return versions
    for path, new_path in {hunk.path: hunk.new_path for hunk in question.hunks}.items():
        before = history.blob_id(head, path) if head else None
        after = history.blob_id(final, new_path) or history.blob_id(final, path)
        if head and before and not after:
            versions[path] = Versions([before], _successors(history.added_files(head, final), path, before))
        elif before != after:
            versions[path] = Versions([before] if before else [], [after] if after else [])
    return versions


def _successors(added: Mapping[str, ObjectID], path: str, before: ObjectID) -> list[ObjectID] | None:
    """Where a file that is gone may have moved, so that a move does not read as the deletion of its lines."""
    if before in added.values():
        return [before]
    namesakes = [blob for name, blob in added.items() if basename(name) == basename(path)]
    likely = namesakes or [blob for name, blob in added.items() if splitext(name)[1] == splitext(path)[1]]
    return likely if len(likely) <= MOST_SUCCESSORS else None


def _fates(
    history: History, question: Question, aftermath: Aftermath, versions: Mapping[str, Versions]
) -> list[HunkFate]:
    texts = {path: (history.lines(old), history.lines(new)) for path, (old, new) in versions.items() if new is not None}

    def fate(hunk: Hunk) -> bool | None:
        if not aftermath.final or (hunk.path in versions and hunk.path not in texts):
            return None
        reviewed, final = texts.get(hunk.path, ([], []))
        if not aftermath.head:
            return landed_by_context(hunk, final)
        # A branch's name can be used again for other work, so a rewritten one proves only what it has.
        return landed(hunk, reviewed, final) or (None if aftermath.rewritten else False)

    return [HunkFate(hunk.path, hunk.changed, fate(hunk)) for hunk in question.hunks]


def _base_sha(history: History, question: Question, head: str | None) -> str | None:
    run, pull = question.run, question.pull
    bases = history.tips(pull.base if pull else run.base_branch or "")
    base = history.merge_base(head, bases[0]) if head and bases else None
    # Once a branch is merged, its merge base with the base branch is the reviewed commit itself.
    return None if base == head and bases[:1] != [head] and not pull else base
