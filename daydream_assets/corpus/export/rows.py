"""The shape of each format's rows. Every key is in every row, since loaders guess types from the first ones."""

from typing import Any, Literal

from msgspec import Struct

Json = dict[str, Any]


class Message(Struct, forbid_unknown_fields=True):
    role: str
    content: str


class Remark(Struct, forbid_unknown_fields=True):
    path: str | None
    line: int | None
    title: str
    body: str


class Row(Struct, kw_only=True, forbid_unknown_fields=True):
    session_id: str
    repository: str | None
    licence: str | None
    pull_request: int | None
    stack: str | None
    model_labelled: bool


class FindingRow(Row, kw_only=True):
    """One finding: its place, text, outcome and the evidence for it."""

    path: str | None
    line: int | None
    diff_hunk: str | None
    title: str
    body: str
    severity: str | None
    verdict: str | None
    outcome: str | None
    evidence: str
    evidence_url: str | None
    example: Literal["positive", "negative"] | None
    persons_label: str | None
    valid_at: str | None
    reviewer: str
    url: str | None
    reviewed_commit: str | None
    suggestion: str | None
    first_line: int | None
    on_removed_lines: bool


class AgentRow(Row, kw_only=True):
    """An accepted run's trajectory, or a subagent's, as chat messages with tool calls that end on the review."""

    trajectory: str
    messages: list[Json]
    tools: list[Json]


class DiffRow(Row, kw_only=True):
    id: str  # of its prompt, in every format
    session_ids: list[str]  # of every review that it draws on; `session_id` is the first


class SftRow(DiffRow, kw_only=True):
    """A diff as prompt, and its accepted findings as completion, or the word that there are none."""

    prompt: list[Message]
    completion: list[Message]


class MessagesRow(DiffRow, kw_only=True):
    """A row of `sft` as one conversation."""

    messages: list[Message]


class KtoRow(DiffRow, kw_only=True):
    """A diff as prompt, one finding as completion, and whether it was accepted."""

    prompt: list[Message]
    completion: list[Message]
    label: bool


class DpoRow(DiffRow, kw_only=True):
    """An accepted and a rejected finding on the same diff."""

    prompt: list[Message]
    chosen: list[Message]
    rejected: list[Message]


class PromptRow(DiffRow, kw_only=True):
    """A diff as prompt, with the findings that a reward function compares an answer to."""

    prompt: list[Message]
    accepted_findings: list[Remark]
    rejected_findings: list[Remark]
    clean: bool


ROWS: dict[str, type[Row]] = {
    "findings": FindingRow,
    "sft": SftRow,
    "messages": MessagesRow,
    "agent": AgentRow,
    "kto": KtoRow,
    "dpo": DpoRow,
    "prompt": PromptRow,
}
