"""Which findings are fit to train on."""

from typing import Literal

from daydream_assets.annotation.values import FindingOutcome

Kind = Literal["positive", "negative"]
VETOED: dict[str | None, tuple[Kind, ...]] = {
    "rejected": ("positive",),
    "accepted": ("negative",),
    "unknown": ("positive", "negative"),
}


def kind_of(finding: FindingOutcome, persons_label: str | None) -> Kind | None:
    """A pull request is closed for many reasons, and few of them say that a finding was wrong."""
    disputed = finding.outcome == "rejected" and finding.evidence != "closed_unmerged"
    kind: Kind | None = "positive" if finding.outcome == "accepted" else "negative" if disputed else None
    return None if finding.unknown_reactor or kind in VETOED.get(persons_label, ()) else kind
