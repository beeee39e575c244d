"""The matcher as a reward for reinforcement learning, in the form that TRL's GRPO and RLOO trainers call."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from daydream_assets.corpus.export.rows import Remark
from daydream_assets.corpus.matching import nearness
from daydream_assets.evaluation.matches import match_answer

UNREADABLE = -1.0
Answer = str | Sequence[Mapping[str, Any]]
Findings = Sequence[Mapping[str, Any]]


def review_reward(
    completions: Sequence[Answer],
    accepted_findings: Sequence[Findings],
    rejected_findings: Sequence[Findings],
    **other_columns: object,
) -> list[float]:
    """For each completion, from -1 to 1. The keyword arguments are the columns of an export's `prompt` rows."""
    accepted, rejected = msgspec.convert([accepted_findings, rejected_findings], list[list[list[Remark]]])
    return [_reward(*row) for row in zip(map(answer_text, completions), accepted, rejected, strict=True)]


def answer_text(answer: Answer) -> str:
    """Of a conversation, the last thing that the assistant said."""
    if isinstance(answer, str):
        return answer
    last = next((each.get("content") for each in reversed(answer) if each.get("role") == "assistant"), None)
    return last if isinstance(last, str) else ""


def _reward(answer: str, accepted: Sequence[Remark], rejected: Sequence[Remark]) -> float:
    """F1, in which a finding counts for less away from its line, and a rejected one counts against."""
    if (matches := match_answer(answer, accepted, rejected)) is None:
        return UNREADABLE
    if not matches:
        return 0.0 if accepted else 1.0
    found = sum(nearness(each.finding, each.known) for each in matches if each.known and each.kind == "accepted")
    repeated = sum(each.known in rejected and each.known not in accepted for each in matches)
    return (2 * found - repeated) / (len(accepted) + len(matches))
