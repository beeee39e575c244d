"""Which pull requests to mine. Each repository's list is cached, so that only its new end is asked for again."""

import heapq
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import islice, takewhile
from typing import NamedTuple, TypeVar

from daydream_assets.cache import CacheTable, short_hash
from daydream_assets.harvest.evidence import CouldNotLook, PullKey, PullPage, RateLimited
from daydream_assets.harvest.github.source import Found
from daydream_assets.harvest.sources import Sources
from daydream_assets.harvest.updates import PAGE, list_since
from daydream_assets.mining.options import MiningWindow

T = TypeVar("T")
NOT_VISIBLE = (
    "GitHub shows no such repository or account. Check its spelling, the token's repository scope, and that the "
    "token is authorised for the organisation's SSO"
)


class Listed(NamedTuple):
    updated_at: datetime
    key: PullKey
    closed_at: datetime | None


class Chosen(NamedTuple):
    pulls: list[Listed]
    reopened: list[Listed]  # open ones in the same window, which matter only if they were mined while closed
    more: bool  # the limit left some out


class PullLists:
    def __init__(self, sources: Sources, cached: CacheTable[PullPage]) -> None:
        self._github, self._server, self._cached = sources.github, sources.server, cached
        self.errors: dict[str, str] = {}

    def repositories(self, names: Collection[str]) -> list[str]:
        """By their present names, with each account's repositories in its place."""
        owned = self._github.repositories_of([name for name in names if "/" not in name])
        named = self._github.repositories([name for name in names if "/" in name])
        slugs = [each.name for name, answer in named.items() if (each := self._found(name, answer))]
        slugs += [slug for name, answer in owned.items() for slug in self._found(name, answer) or ()]
        return list(dict.fromkeys(slugs))

    def choose(self, slugs: Collection[str], window: MiningWindow) -> Chosen:
        earliest, most, still_open = window.earliest(), window.most(), list[Listed]()

        def closed_in_time(pull: Listed) -> bool:
            still_open.extend([] if pull.closed_at else [pull])
            return pull.closed_at is not None and (not earliest or pull.closed_at >= earliest)

        lists = (self._newest_first(slug, page) for slug, page in self._refreshed(slugs).items())
        recent = takewhile(lambda pull: not earliest or pull.updated_at >= earliest, heapq.merge(*lists, reverse=True))
        pulls = list(islice(filter(closed_in_time, recent), most and most + 1))
        return Chosen(pulls[:most], still_open, more=len(pulls) > (most or len(pulls)))

    def _refreshed(self, slugs: Collection[str]) -> dict[str, PullPage]:
        known = {slug: page for slug in slugs if (page := self._cached.get(self._key(slug))) and page.pulls}
        fresh = list_since(self._github, {s: known[s].pulls[0].updated_at if s in known else None for s in slugs})
        pages = {slug: page for slug, answer in fresh.items() if (page := self._found(slug, answer))}
        pages |= {slug: _joined(page, known[slug]) for slug, page in pages.items() if page.cursor and slug in known}
        self._cached.put({self._key(slug): page for slug, page in pages.items()})
        return pages

    def _newest_first(self, slug: str, page: PullPage) -> Iterator[Listed]:
        """Further pages are asked for only as they are reached."""
        given = 0
        while True:
            yield from (Listed(each.updated_at, (slug, each.number), each.closed_at) for each in page.pulls[given:])
            given = len(page.pulls)
            older = page.cursor and self._found(slug, self._github.pull_pages({slug: page.cursor}, PAGE)[slug])
            if not older:
                return
            page = _joined(page, older)
            self._cached.put({self._key(slug): page})

    def _found(self, name: str, answer: Found[T]) -> T | None:
        if isinstance(answer, RateLimited):
            raise answer
        if answer is None or isinstance(answer, CouldNotLook):
            self.errors[name] = str(answer or NOT_VISIBLE)
            return None
        return answer

    def _key(self, slug: str) -> str:
        return short_hash(self._server, slug)


def _joined(newer: PullPage, older: PullPage) -> PullPage:
    numbers = {each.number for each in newer.pulls}
    rest = [each for each in older.pulls if each.number not in numbers]
    return PullPage(newer.pulls + rest, older.cursor)
