from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TypeVar

from daydream_assets.harvest.evidence import Candidate, CouldNotLook, PullKey, PullRequest, Repository
from daydream_assets.harvest.github import queries
from daydream_assets.harvest.github.lookups import Answer, Lookups, Node
from daydream_assets.harvest.github.source import CommitKey, Found

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class LiveGitHub:
    def __init__(self, lookups: Lookups) -> None:
        self._lookups = lookups

    def repositories(self, slugs: Collection[str]) -> Mapping[str, Found[Repository]]:
        return _typed(self._lookups.ask({slug: queries.repository(slug) for slug in slugs}), queries.to_repository)

    def candidates(self, commits: Collection[CommitKey]) -> Mapping[CommitKey, Found[list[Candidate]]]:
        answers = self._lookups.ask({key: queries.pulls_of_commit(*key) for key in commits})
        self._lookups.complete(answers, queries.candidate_lists)
        self._lookups.complete(answers, queries.commit_lists)
        return _typed(answers, lambda key, commit: queries.to_candidates(key[1], commit))

    def pulls(self, keys: Collection[PullKey]) -> Mapping[PullKey, Found[PullRequest]]:
        answers = self._lookups.ask({key: queries.pull(key) for key in keys})
        self._lookups.complete(answers, queries.pull_lists)
        self._lookups.complete(answers, queries.comment_lists)
        self._add_reactions(answers)
        return _typed(answers, lambda _, pull: queries.to_pull(pull))

    def _add_reactions(self, pulls: dict[PullKey, Answer]) -> None:
        openings = {
            (key, thread["id"]): queries.opening(thread)
            for key, pull in pulls.items()
            if isinstance(pull, dict)
            for thread in queries.daydream_threads(pull)
            if queries.opening(thread)["reactions"]["totalCount"]
        }
        answers = self._lookups.ask({place: queries.reactions(comment) for place, comment in openings.items()})
        self._lookups.complete(answers, queries.reactor_lists)
        for place, answer in answers.items():
            if isinstance(answer, CouldNotLook):
                pulls[place[0]] = answer
            elif answer:
                openings[place].update(answer)


def _typed(answers: Mapping[K, Answer], convert: Callable[[K, Node], T]) -> dict[K, Found[T]]:
    return {key: convert(key, answer) if isinstance(answer, dict) else answer for key, answer in answers.items()}
