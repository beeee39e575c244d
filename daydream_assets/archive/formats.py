"""The parts of a run's JSON files that the pipeline reads. Everything else in them is skipped unparsed."""

import json
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from daydream_assets.archive.rows import NO_VALUE

T = TypeVar("T")
Section = dict[str, Any] | None
Content = str | list[dict[str, Any]] | None


class MinedVersion(Struct):
    mined_version: int | None = None


class Manifest(MinedVersion):
    archived_at: str | None = None
    status: str | None = None
    archive_status: str | None = None
    pipeline_status: str | None = None
    phase_states: Any = None
    run: Section = None
    git: Section = None
    code_context: Section = None
    pr: Section = None
    metrics: Section = None

    def columns(self) -> dict[str, Any]:
        """The manifest flattened to the index's column names."""
        run, pull = self.run or {}, self.pr or {}
        sections = [
            self.metrics,
            run,
            self.code_context,
            self.git,
            {"run_flow": run.get("flow"), "pr_number": pull.get("number"), "pr_repo": pull.get("repo")},
            {name: getattr(self, name) for name in ("archived_at", "status", "archive_status", "pipeline_status")},
            {"phase_states": self.phase_states, "mined_version": self.mined_version},
        ]
        return {name: value for part in sections if part for name, value in part.items() if value not in NO_VALUE}


class PostedFinding(Struct):
    kind: str | None = None
    fingerprint: str | None = None
    path: str | None = None
    line: int | str | None = None
    title: str | None = None
    body: str | None = None
    severity: str | None = None


class FindingsFile(Struct):
    findings: list[PostedFinding] | None = None
    kind: str | None = None

    def of_the_review(self) -> list[PostedFinding]:
        """From version 2 on, Daydream also posts diagrams through this file."""
        return [each for each in self.findings or () if "diagram" not in (self.kind, each.kind)]


class TerminalResult(Struct):
    analysis_state: str | None = None


class FindingsEnding(Struct):
    terminal_result: TerminalResult | None = None


class MergedItem(Struct):
    id: int | str | None = None
    description: str | None = None
    file: str | None = None
    line: int | str | None = None
    severity: str | None = None
    rationale: str | None = None


class MergedItemsFile(Struct):
    items: list[MergedItem] | None = None


class Verdict(Struct):
    issue_id: Any = None
    verdict: Any = None

    @property
    def word(self) -> str:
        return str(self.verdict).strip().lower()


class VerdictsFile(Struct):
    verdicts: list[Verdict | None] | None = None


class StepOutline(Struct, gc=False):
    step_id: int | None = None
    source: str | None = None
    message: Content = None
    reasoning_content: str | None = None
    tool_calls: list[msgspec.Raw] | None = None
    is_copied_context: bool | None = None


class TrajectoryOutline(Struct):
    """Enough to place spans, and several times faster to read than all of it."""

    steps: list[StepOutline]


class ToolCall(Struct):
    function_name: str
    tool_call_id: str = ""
    arguments: Section = None


class ToolResult(Struct):
    source_call_id: str | None = None
    content: Content = None


class ToolResults(Struct):
    results: list[ToolResult] | None = None


class StepExtra(Struct, gc=False):
    daydream_phase: Any = None


class Step(StepOutline):
    tool_calls: list[ToolCall] | None = None  # type: ignore[assignment]
    observation: ToolResults | None = None
    llm_call_count: int | None = None
    extra: StepExtra | None = None

    @property
    def phase(self) -> object:
        return self.extra.daydream_phase if self.extra else None


class Trajectory(Struct):
    steps: list[Step]
    agent: Section = None
    subagent_trajectories: "list[Trajectory] | None" = None


def text_of(content: Content) -> str:
    if isinstance(content, list):
        return "\n".join("[image]" if part.get("type") == "image" else str(part.get("text") or "") for part in content)
    return content or ""


def decode(data: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind, strict=False)
    except msgspec.ValidationError:
        raise
    except ValueError:
        # A byte-order mark, a lone surrogate or NaN is no damage, though msgspec refuses them.
        tolerated = json.dumps(json.loads(data, parse_constant=lambda _: None), ensure_ascii=False)
        return msgspec.json.decode(tolerated.encode(errors="replace"), type=kind, strict=False)
