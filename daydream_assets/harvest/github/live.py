from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TypeVar

from daydream_assets.harvest.evidence import Candidate, CouldNotLook, PullKey, PullPage, PullRequest, Repository
from daydream_assets.harvest.github import answers as read
from daydream_assets.harvest.github import queries
from daydream_assets.harvest.github.lookups import Answer, Lookups, Node, nodes
from daydream_assets.harvest.github.source import BranchKey, Found, RefKey
from daydream_assets.reviewers import has_footer

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class LiveGitHub:
    def __init__(self, lookups: Lookups) -> None:
        self._lookups = lookups

    def repositories(self, slugs: Collection[str]) -> Mapping[str, Found[Repository]]:
        return _typed(self._lookups.ask({slug: queries.repository(slug) for slug in slugs}), read.to_repository)

    def repositories_of(self, owners: Collection[str]) -> Mapping[str, Found[list[str]]]:
        answers = self._lookups.ask({owner: queries.owned_repositories(owner) for owner in owners})
        self._lookups.complete(answers, queries.repository_lists)
        return _typed(answers, lambda _, owner: read.to_slugs(owner))

    def pulls_with_commit(self, commits: Collection[RefKey]) -> Mapping[RefKey, Found[list[Candidate]]]:
        answers = self._lookups.ask({key: queries.pulls_of_commit(*key) for key in commits})
        self._lookups.complete(answers, queries.candidate_lists)
        self._lookups.complete(answers, queries.commit_lists)
        return _typed(answers, lambda key, commit: read.to_candidates(key[1], commit, same_branch=False))

    def pulls_from_branch(self, branches: Collection[BranchKey]) -> Mapping[BranchKey, Found[list[Candidate]]]:
        answers = self._lookups.ask({key[:2]: queries.pulls_of_branch(*key[:2]) for key in branches})
        self._lookups.complete(answers, queries.commit_lists)
        by_commit = {key: answers[key[:2]] for key in branches}
        return _typed(by_commit, lambda key, repository: read.to_candidates(key[2], repository, same_branch=True))

    def pull_pages(self, cursors: Mapping[str, str | None], size: int) -> Mapping[str, Found[PullPage]]:
        answers = self._lookups.ask({slug: queries.pull_page(slug, size, after) for slug, after in cursors.items()})
        return _typed(answers, lambda _, repository: read.to_page(repository))

    def pulls(
        self, keys: Collection[PullKey], every_thread: Collection[PullKey] = ()
    ) -> Mapping[PullKey, Found[PullRequest]]:
        answers = self._lookups.ask({key: queries.pull(key) for key in keys})
        self._lookups.complete(answers, queries.pull_lists)
        found = {key: pull for key, pull in answers.items() if isinstance(pull, dict)}
        of_all_threads = {
            key: (read.only_replied(pull), len(nodes(pull["reviewThreads"]))) for key, pull in found.items()
        }
        for key, pull in found.items():
            threads = pull["reviewThreads"]
            threads["nodes"] = [each for each in nodes(threads) if _wanted(each, anyones=key in every_thread)]
        self._lookups.complete(answers, queries.comment_lists)
        self._add_reactions(answers)
        return _typed(answers, lambda key, pull: read.to_pull(pull, *of_all_threads[key]))

    def _add_reactions(self, pulls: dict[PullKey, Answer]) -> None:
        openings = {
            (key, thread["id"]): queries.opening(thread)
            for key, pull in pulls.items()
            if isinstance(pull, dict)
            for thread in nodes(pull["reviewThreads"])
            if queries.opening(thread)["reactions"]["totalCount"]
        }
        answers = self._lookups.ask({place: queries.reactions(comment) for place, comment in openings.items()})
        self._lookups.complete(answers, queries.reactor_lists)
        for place, answer in answers.items():
            if isinstance(answer, CouldNotLook):
                pulls[place[0]] = answer
            elif answer:
                openings[place].update(answer)


def _wanted(thread: Node, *, anyones: bool) -> bool:
    if not nodes(thread["comments"]) or queries.opening(thread)["state"] == "PENDING":
        return False
    return anyones or has_footer(queries.opening(thread)["body"])


def _typed(answers: Mapping[K, Answer], convert: Callable[[K, Node], T]) -> dict[K, Found[T]]:
    return {key: convert(key, answer) if isinstance(answer, dict) else answer for key, answer in answers.items()}
