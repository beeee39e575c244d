"""Pinning arXiv abstracts on disk, for an adapter that never touches the network."""

import logging
import time
from pathlib import Path
from xml.etree import ElementTree

import tenacity

from daydreamd.adapters.arxiv import Manifest, Paper
from daydreamd.adapters.manifest import MANIFEST
from daydreamd.backends import Transient
from daydreamd.backends.caller import asked_wait
from daydreamd.backends.transport import request
from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import write_text

log = logging.getLogger(__name__)

PAUSE_SECONDS = 3.0  # arXiv's terms, retries included
_PAGE = 200
_NAMESPACES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}


def fetch_arxiv(out: Path, query: str, n: int, url: str) -> int:
    """Pins the newest `n` papers, or all that match if those are fewer, or nothing."""
    if (out / MANIFEST).exists():
        raise DaydreamError(f"{out / MANIFEST} already pins a corpus. Choose another folder.")
    papers: dict[str, Paper] = {}
    start, total = 0, n
    while len(papers) < n and start < total:
        time.sleep(PAUSE_SECONDS if start else 0)
        page, total = _page(url, query, start, min(_PAGE, n - len(papers)))
        papers |= {paper.id: paper for paper in page}
        start += len(page)
    if not papers or len(papers) < min(n, total):
        raise DaydreamError(f"arXiv gave {len(papers)} papers for {query!r}, of {total} that match. Nothing was saved.")
    write_text(out / MANIFEST, Manifest(query=query, papers=list(papers.values())[:n]).model_dump_json(indent=2) + "\n")
    return min(n, len(papers))


def _pause(state: tenacity.RetryCallState) -> float:
    return max(PAUSE_SECONDS * state.attempt_number, asked_wait(state))


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(Transient),
    stop=tenacity.stop_after_attempt(5),
    wait=_pause,
    before_sleep=tenacity.before_sleep_log(log, logging.WARNING),
    reraise=True,
)
def _page(url: str, query: str, start: int, size: int) -> tuple[list[Paper], int]:
    params = {"search_query": query, "start": start, "max_results": size, "sortBy": "submittedDate"}
    response = request("GET", url, params=params | {"sortOrder": "descending"}, follow_redirects=True)
    try:
        feed = ElementTree.fromstring(response.content)
    except ElementTree.ParseError as error:
        raise Transient(f"arXiv's answer is not a feed: {error}") from error
    papers, total = list(map(_paper, feed.iterfind("entry", _NAMESPACES))), int(feed.findtext("{*}totalResults") or 0)
    if not papers and (start or total):
        raise Transient(f"arXiv gave an empty page at {start}, before the end")
    return papers, total


def _paper(entry: ElementTree.Element) -> Paper:
    url, title, abstract = (
        " ".join(entry.findtext(tag, "", _NAMESPACES).split()) for tag in ("id", "title", "summary")
    )
    if "/api/errors" in url:
        raise DaydreamError(f"arXiv refused the query: {abstract}")
    categories = [*entry.iterfind("arxiv:primary_category", _NAMESPACES), *entry.iterfind("category", _NAMESPACES)]
    category = categories[0].get("term", "") if categories else ""
    return Paper(id=url.partition("/abs/")[2], title=title, abstract=abstract, category=category)
