"""A run's findings, joined across the three files that each hold a part of them."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from daydream_assets.archive.formats import MergedItem, PostedFinding, Verdict

Place = tuple[str | None, str]


class Finding(Struct, kw_only=True):
    path: str | None
    line: int | None
    title: str
    body: str
    severity: str | None = None
    fingerprint: str | None = None
    verdict: str | None = None

    @property
    def place(self) -> Place:
        return place(self.path, self.title)


def place(path: str | None, title: str | None) -> Place:
    """What identifies a finding that has no fingerprint."""
    return path, " ".join((title or "").split()).casefold()


def join_findings(
    posted: Sequence[PostedFinding], items: Sequence[MergedItem], verdicts: Sequence[Verdict]
) -> list[Finding]:
    words = {str(verdict.issue_id): verdict.word for verdict in verdicts}
    merged = [_from_item(item, words.get(str(item.id))) for item in items]
    counts = Counter(finding.place for finding in merged)
    unambiguous = {finding.place: finding.verdict for finding in merged if counts[finding.place] == 1}
    fingerprinted = [_from_posted(each, unambiguous.get(place(each.path, each.title))) for each in posted]
    return fingerprinted + others(merged, fingerprinted)


def others(findings: Sequence[Finding], known: Sequence[Finding]) -> list[Finding]:
    """Those that are none of `known`, under the same title or reworded on the same line."""
    places, lines = {each.place for each in known}, {(each.path, each.line) for each in known}
    return [each for each in findings if each.place not in places and (each.path, each.line) not in lines]


def _first_line(line: int | str | None) -> int | None:
    """A model may write a range, such as "12-14"."""
    return int(number[0]) if (number := re.search(r"\d{1,9}", str(line))) else None


def _from_item(item: MergedItem, verdict: str | None) -> Finding:
    return Finding(
        path=item.file,
        line=_first_line(item.line),
        title=item.description or "",
        body=item.rationale or "",
        severity=item.severity,
        verdict=verdict,
    )


def _from_posted(posted: PostedFinding, verdict: str | None) -> Finding:
    return Finding(
        path=posted.path,
        line=_first_line(posted.line),
        title=posted.title or "",
        body=posted.body or "",
        severity=posted.severity,
        fingerprint=posted.fingerprint,
        verdict=verdict,
    )
