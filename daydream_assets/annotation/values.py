"""An automatic annotation, and its form as a row of the index. Stored rows outlive releases: only add fields."""

import json
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from daydream_assets.archive import Observation
from daydream_assets.archive.rows import OUR_LABELER
from daydream_assets.harvest.evidence import DAYDREAM, Repository
from daydream_assets.times import parse_time, utc

LABELER_VERSION = f"{OUR_LABELER}3"  # raise it with any change to how an outcome is decided, replies included
Label = Literal["accepted", "contested", "rejected"]
FixVerdict = Literal["applied", "not_applied", "unknown"]
EvidenceKind = Literal[
    "reply",
    "judged_reply",
    "too_late",
    "fix_landed",
    "reaction",
    "resolved",
    "change_matches",
    "judged_change",
    "answered_unchanged",
    "lines_changed",
    "merged_unanswered",
    "closed_unmerged",
    "still_open",
    "commits_gone",
    "not_posted",
]
EVIDENCE: dict[EvidenceKind, str] = {
    "reply": "by people's replies",
    "judged_reply": "by people's replies, model-labelled",
    "fix_landed": "its fix landed",
    "reaction": "by people's reactions",
    "resolved": "its lines changed, and a person resolved the thread",
    "change_matches": "its lines changed, in the words of the finding",
    "judged_change": "its lines changed in a way that answers it, model-labelled",
    "answered_unchanged": "a person answered it, and the file was merged unchanged",
    "lines_changed": "its lines changed, with no clear answer",
    "too_late": "it was made after the pull request closed",
    "merged_unanswered": "merged with no clear answer",
    "closed_unmerged": "closed unmerged with no clear answer",
    "still_open": "the pull request is still open",
    "commits_gone": "the commits that would show what became of it are gone",
    "not_posted": "it has no thread, and does not vote",
}
_sorted_json = msgspec.json.Encoder(order="sorted").encode


class Judgement(Struct, gc=False):
    thread_hash: str
    sides: list[Literal["agree", "dispute"] | None]  # for each person's reply, or the one change; None abstains
    backend: str
    model_id: str
    prompt_sha256: str
    labelled_by: Literal["model"] = "model"


class FindingOutcome(Struct, kw_only=True, gc=False):
    path: str | None
    line: int | None
    title: str
    body: str | UnsetType = UNSET  # only when the run's folder lacks it
    suggestion: str | UnsetType = UNSET  # code to put in place of its lines, from `first_line`
    first_line: int | UnsetType = UNSET
    on_removed_lines: bool | UnsetType = UNSET  # its line is then numbered as in the base
    fingerprint: str | None
    severity: str | None
    verdict: str | None
    outcome: Label | Literal["not_posted"] | None
    evidence: EvidenceKind
    url: str | None  # of the evidence
    comment_url: str | None = None  # of the finding itself
    late: bool | UnsetType = UNSET  # it was made after the pull request closed, whatever its evidence
    unclear: bool | UnsetType = UNSET  # of `merged_unanswered`: it may have been acted on in a way that cannot be seen
    unknown_reactor: bool | UnsetType = UNSET  # of `reaction`: those who reacted may all be passers-by
    undecided_replies: int = 0
    judgement: Judgement | UnsetType = UNSET  # of its replies
    change_judgement: Judgement | UnsetType = UNSET

    @property
    def model_labelled(self) -> bool:
        return self.evidence in ("judged_reply", "judged_change")

    @property
    def awaits_judge(self) -> bool:
        replies = self.undecided_replies and not self.judgement
        return bool(replies or (self.evidence == "lines_changed" and not self.change_judgement))


class PullLink(Struct, gc=False):
    repository: str
    number: int
    url: str
    title: str = ""


class Merge(Struct, gc=False):
    merged: bool = False
    merged_at: str | None = None


class FixApplied(Struct, gc=False):
    verdict: FixVerdict = "unknown"
    hunks_applied: int = 0
    hunks_total: int = 0
    window_commits: list[str] = []


class CommentResolution(Struct, gc=False):
    total: int = 0
    replied: int = 0
    unresolved: int = 0


class LocalCommit(Struct, gc=False):
    verdict: Literal["applied", "rejected", "unknown"]


class Rubric(Struct, kw_only=True, gc=False):
    posterior_source: Literal["pr_review", "local_branch", "none"]
    pr_merge: Merge
    fix_applied: FixApplied
    comment_resolution: CommentResolution
    local_commit_applied: LocalCommit | None
    per_finding_outcomes: list[Label]
    reason: str
    findings: list[FindingOutcome]
    pull_request: PullLink | None
    repositories: list[Repository] = []
    reviewed_commit: str | None = None
    reviewer: str = DAYDREAM
    clean: bool = False  # it was reviewed and merged, and nobody left a finding or a thread


class Reward(Struct, kw_only=True, gc=False):
    correctness_per_finding: list[float] | None
    grounding: float | None
    format_valid: bool
    length_penalty: float | None
    composite: float | None
    axes_present: dict[str, bool]
    reward_version: str
    false_positive_penalty: float | UnsetType = UNSET
    posterior_cost: float | UnsetType = UNSET
    outcome_prior: float | UnsetType | None = UNSET
    outcome_prior_n: int | UnsetType = UNSET


class Annotation(Struct, kw_only=True, gc=False):
    label: Label | None
    pr_state: str | None
    valid_at: datetime | None  # only a pull request's outcome has a time of its own
    reviewers: list[str]
    rubric: Rubric
    reward: Reward | None  # a mined review has none
    evidence_sha: str | None
    labeler_version: str = LABELER_VERSION

    @property
    def has_posterior(self) -> bool:
        return self.label is not None and self.rubric.posterior_source == "pr_review"

    def to_row(self, session_id: str) -> Observation:
        return Observation(
            session_id=session_id,
            labels=json.dumps([self.label] if self.label else []),
            pr_state=self.pr_state,
            labeler_version=self.labeler_version,
            evidence_sha=self.evidence_sha,
            rubric_json=_sorted_json(self.rubric).decode(),
            valid_at=utc(self.valid_at).isoformat() if self.valid_at else None,
            reward_version=self.reward.reward_version if self.reward else None,
            reward_json=_sorted_json(self.reward).decode() if self.reward else None,
            composite_reward=self.reward.composite if self.reward else None,
            reviewer_logins=json.dumps(self.reviewers),
            has_posterior=self.has_posterior,
        )

    @classmethod
    def from_row(cls, row: Observation) -> "Annotation | None":
        """None for a row that another tool wrote, or changed beyond reading."""
        if not row.ours or row.by_person:
            return None
        try:
            label: Any = row.label
            return cls(
                label=label,
                pr_state=row.pr_state,
                valid_at=parse_time(row.valid_at) if row.has_posterior and row.valid_at else None,
                reviewers=msgspec.json.decode(row.reviewer_logins or "[]", type=list[str]),
                rubric=msgspec.json.decode(row.rubric_json or "", type=Rubric),
                reward=msgspec.json.decode(row.reward_json, type=Reward) if row.reward_json else None,
                evidence_sha=row.evidence_sha,
                labeler_version=row.labeler_version,
            )
        except ValueError:
            return None
