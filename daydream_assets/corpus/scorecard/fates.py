"""The one column of the scorecard that each finding counts in."""

from typing import Literal

from daydream_assets.annotation.values import EvidenceKind, FindingOutcome

Fate = Literal[
    "accepted",
    "lines_changed",
    "rejected",
    "mixed_replies",
    "ignored",
    "unclear",
    "abandoned",
    "commits_gone",
    "overruled",
    "too_late",
]
ACTED_ON: tuple[Fate, ...] = ("accepted", "lines_changed")
RATED: tuple[Fate, ...] = (*ACTED_ON, "rejected", "mixed_replies", "ignored")
IN_TIME: tuple[Fate, ...] = (*RATED, "unclear", "abandoned", "commits_gone", "overruled")
FATES: tuple[Fate, ...] = (*IN_TIME, "too_late")
# As in an export, a person's label on a session sets aside the findings that it contradicts, and turns none around.
OVERRULED: dict[str | None, tuple[Fate, ...]] = {"rejected": ACTED_ON, "accepted": ("rejected",), "unknown": RATED}
_UNDECIDED: dict[EvidenceKind, Fate] = {
    "lines_changed": "lines_changed",
    "reply": "mixed_replies",
    "judged_reply": "mixed_replies",
}


def fate_of(finding: FindingOutcome, persons_label: str | None, *, merged: bool) -> Fate:
    """A late finding stays out of the rates even when answered, or they would count only the answered ones."""
    if finding.late or finding.evidence == "too_late":
        return "too_late"
    if not merged:
        return "abandoned"
    fate = _once_merged(finding)
    return "overruled" if fate in OVERRULED.get(persons_label, ()) else fate


def _once_merged(finding: FindingOutcome) -> Fate:
    match finding.outcome:
        case "accepted" | "rejected":
            return finding.outcome
        case "contested":
            return _UNDECIDED.get(finding.evidence, "unclear" if finding.unclear else "ignored")
    return "commits_gone"
