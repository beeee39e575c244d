"""Which edits of Daydream's patch speak for which finding. Harvest has already decided whether each one landed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import inf

from daydream_assets.archive.findings import Finding
from daydream_assets.harvest.evidence import EditFate


def all_landed(edits: Iterable[EditFate]) -> bool | None:
    """None when that hangs on edits that could not be looked for. With no edit, nothing landed."""
    fates = {edit.landed for edit in edits}
    return False if not fates or False in fates else None if None in fates else True


def hunks_of(edits: Sequence[EditFate]) -> list[list[EditFate]]:
    """Each hunk's edits to code or, where it has none, its others."""
    hunks = defaultdict(list)
    for edit in edits:
        hunks[edit.hunk].append(edit)
    return [_telling(hunk) for hunk in hunks.values()]


def fixes_by_finding(findings: Sequence[Finding], edits: Sequence[EditFate]) -> list[list[EditFate]]:
    """The edits that decide each finding: of those that are its own, the ones in the nearest hunk."""
    only_incidental = all(edit.incidental for edit in edits)
    fixes = []
    for finding, own in zip(findings, _owned(findings, edits), strict=True):
        telling = _telling([e for e in own if not e.incidental or only_incidental or _replaces_line(e, finding)])
        nearest = min(telling, key=lambda edit: _distance(finding, edit), default=None)
        fixes.append([edit for edit in telling if nearest and edit.hunk == nearest.hunk])
    return fixes


def parts_of_fix(findings: Sequence[Finding], edits: Sequence[EditFate]) -> list[list[EditFate]]:
    """Each finding's fix or, when none can be told from the others, each hunk."""
    return [fix for fix in fixes_by_finding(findings, edits) if fix] or hunks_of(_telling(edits))


def _telling(edits: Sequence[EditFate]) -> list[EditFate]:
    """A docstring or an import proves nothing about the code that it goes with."""
    return [edit for edit in edits if not edit.incidental] or list(edits)


def _owned(findings: Sequence[Finding], edits: Sequence[EditFate]) -> list[list[EditFate]]:
    """An edit is the nearest finding's in its file. Several share it only if it replaces a different line of each."""
    owned: list[list[EditFate]] = [[] for _ in findings]
    for edit in edits:
        distances = {n: _distance(each, edit) for n, each in enumerate(findings) if each.path == edit.path}
        least = min(distances.values(), default=None)
        nearest = [n for n, distance in distances.items() if distance == least]
        lines = Counter(findings[n].line for n in nearest)
        for n in nearest:
            if len(nearest) == 1 or (_replaces_line(edit, findings[n]) and lines[findings[n].line] == 1):
                owned[n].append(edit)
    return owned


def _replaces_line(edit: EditFate, finding: Finding) -> bool:
    return edit.replaces and _distance(finding, edit) == 0


def _distance(finding: Finding, edit: EditFate) -> float:
    return inf if finding.line is None else max(edit.first_line - finding.line, finding.line - edit.last_line, 0)
