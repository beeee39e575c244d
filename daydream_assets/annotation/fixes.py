"""Whether a fix landed, as a whole and for each finding."""

from collections import Counter
from collections.abc import Sequence
from math import inf

from daydream_assets.archive.findings import Finding
from daydream_assets.harvest.evidence import HunkFate


def fix_landed(hunks: Sequence[HunkFate]) -> bool | None:
    """Half of its hunks or more did. None when that hangs on hunks that could not be looked for."""
    fates = [hunk.landed for hunk in hunks]
    if not fates or 2 * fates.count(False) > len(fates):
        return False
    return True if 2 * fates.count(True) >= len(fates) else None


def hunks_by_finding(findings: Sequence[Finding], hunks: Sequence[HunkFate]) -> list[list[HunkFate]]:
    """A hunk goes to the nearest finding in its file. In a tie, it goes to each that is alone on a changed line."""
    owned: list[list[HunkFate]] = [[] for _ in findings]
    for hunk in hunks:
        distances = {n: _distance(each, hunk) for n, each in enumerate(findings) if each.path == hunk.path}
        least = min(distances.values(), default=None)
        nearest = [n for n, distance in distances.items() if distance == least]
        lines = Counter(findings[n].line for n in nearest)
        for n in nearest:
            if len(nearest) == 1 or (least == 0 and lines[findings[n].line] == 1):
                owned[n].append(hunk)
    return owned


def _distance(finding: Finding, hunk: HunkFate) -> float:
    return inf if finding.line is None else min(abs(line - finding.line) for line in hunk.changed)
