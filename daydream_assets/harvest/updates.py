"""Which pull requests GitHub has updated since they were read. One request usually answers for every repository."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from msgspec.structs import replace

from daydream_assets.cache import digest
from daydream_assets.harvest.evidence import CouldNotLook, ListedPull, PullPage
from daydream_assets.harvest.github.lookups import ANSWERS_LAST
from daydream_assets.harvest.github.source import Found, GitHubSource
from daydream_assets.harvest.store import Look, Store

PAGE, SMALLEST_PAGE = 100, 2


def list_since(github: GitHubSource, since: Mapping[str, datetime | None]) -> dict[str, Found[PullPage]]:
    """Each repository's pull requests back to that time or a little further, or else its first page."""
    size = max(SMALLEST_PAGE, PAGE // max(1, len(since)))
    listed = dict(github.pull_pages(dict.fromkeys(since), size))
    while cursors := {
        slug: page.cursor
        for slug, page in listed.items()
        if isinstance(page, PullPage) and page.cursor and (time := since[slug]) and page.pulls[-1].updated_at >= time
    }:
        for slug, page in github.pull_pages(cursors, PAGE).items():
            earlier = listed[slug]
            both = isinstance(page, PullPage) and isinstance(earlier, PullPage)
            listed[slug] = PullPage(earlier.pulls + page.pulls, page.cursor) if both else page  # type: ignore[union-attr]
    return listed


def unsettle_updated(
    store: Store, looks: dict[str, Look], slugs: Collection[str], github: GitHubSource, server: str, *, resumed: bool
) -> dict[str, CouldNotLook]:
    """Mark the looks at those repositories' updated pull requests, in place too. Returns why some cannot be listed."""
    by_repository = defaultdict[str, dict[str, Look]](dict)
    for key, look in looks.items():
        if look.pull and look.pull[0] in slugs:
            by_repository[look.pull[0]][key] = look
    marks = {slug: digest(server, slug) for slug in by_repository}
    since = {
        slug: store.listed_until.get(mark) or _first_read(by_repository[slug].values()) for slug, mark in marks.items()
    }
    listed = list_since(github, since)
    pages = {slug: page for slug, page in listed.items() if isinstance(page, PullPage) and page.pulls}
    stale = {
        key: look for slug, page in pages.items() for key, look in _updated(by_repository[slug], page.pulls).items()
    }
    store.looks.put(stale)
    looks |= stale
    if not resumed:  # a sweep that goes on uses saved answers, which are older than this list
        store.listed_until.put({marks[slug]: page.pulls[0].updated_at for slug, page in pages.items()})
    return {slug: page for slug, page in listed.items() if isinstance(page, CouldNotLook)}


def _first_read(looks: Collection[Look]) -> datetime:
    """Before any of them was read. GitHub's own times bound it, since this machine's clock may have been ahead."""
    by_our_clock = min(look.looked_at for look in looks) - ANSWERS_LAST
    return min(by_our_clock, max(look.updated_at or by_our_clock for look in looks))


def _updated(looks: Mapping[str, Look], pulls: Collection[ListedPull]) -> dict[str, Look]:
    times = {each.number: each.updated_at for each in pulls}
    return {
        key: replace(look, settled=False)
        for key, look in looks.items()
        if look.settled and look.pull and times.get(look.pull[1], look.updated_at) != look.updated_at
    }
