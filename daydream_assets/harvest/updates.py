"""Which pull requests GitHub has updated since they were read. One request usually answers for every repository."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from msgspec.structs import replace

from daydream_assets.cache import short_hash
from daydream_assets.harvest.evidence import CouldNotLook, ListedPull, PullPage
from daydream_assets.harvest.github.lookups import ANSWERS_LAST
from daydream_assets.harvest.github.source import Found, GitHubSource
from daydream_assets.harvest.store import EvidenceSummary, Store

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
    store: Store,
    summaries: dict[str, EvidenceSummary],
    slugs: Collection[str],
    github: GitHubSource,
    server: str,
    *,
    resumed: bool,
) -> dict[str, CouldNotLook]:
    """Unsettle the summaries of updated pull requests, in place too. Returns why some cannot be listed."""
    by_repository = defaultdict[str, dict[str, EvidenceSummary]](dict)
    for key, summary in summaries.items():
        if summary.pull and summary.pull[0] in slugs:
            by_repository[summary.pull[0]][key] = summary
    marks = {slug: short_hash(server, slug) for slug in by_repository}
    since = {
        slug: store.listed_until.get(mark) or _first_read(by_repository[slug].values()) for slug, mark in marks.items()
    }
    listed = list_since(github, since)
    pages = {slug: page for slug, page in listed.items() if isinstance(page, PullPage) and page.pulls}
    stale = {
        key: summary
        for slug, page in pages.items()
        for key, summary in _updated(by_repository[slug], page.pulls).items()
    }
    store.summaries.put(stale)
    summaries |= stale
    if not resumed:  # a sweep that goes on uses saved answers, which are older than this list
        store.listed_until.put({marks[slug]: page.pulls[0].updated_at for slug, page in pages.items()})
    return {slug: page for slug, page in listed.items() if isinstance(page, CouldNotLook)}


def _first_read(summaries: Collection[EvidenceSummary]) -> datetime:
    """Before any of them was read. GitHub's own times bound it, since this machine's clock may have been ahead."""
    by_our_clock = min(summary.looked_at for summary in summaries) - ANSWERS_LAST
    return min(by_our_clock, max(summary.updated_at or by_our_clock for summary in summaries))


def _updated(summaries: Mapping[str, EvidenceSummary], pulls: Collection[ListedPull]) -> dict[str, EvidenceSummary]:
    times = {each.number: each.updated_at for each in pulls}
    return {
        key: replace(summary, settled=False)
        for key, summary in summaries.items()
        if summary.settled and summary.pull and times.get(summary.pull[1], summary.updated_at) != summary.updated_at
    }
