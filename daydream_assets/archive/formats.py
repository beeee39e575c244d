"""The parts of a run's JSON files that the pipeline reads. Everything else in them is skipped unparsed."""

import json
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from daydream_assets.archive.rows import NO_VALUE

T = TypeVar("T")
Section = dict[str, Any] | None


class Manifest(Struct):
    archived_at: str | None = None
    status: str | None = None
    archive_status: str | None = None
    pipeline_status: str | None = None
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
        ]
        return {name: value for part in sections if part for name, value in part.items() if value not in NO_VALUE}


class PostedFinding(Struct):
    fingerprint: str | None = None
    path: str | None = None
    line: int | None = None
    title: str | None = None
    body: str | None = None
    severity: str | None = None


class FindingsFile(Struct):
    findings: list[PostedFinding] | None = None


class MergedItem(Struct):
    id: int | str | None = None
    description: str | None = None
    file: str | None = None
    line: int | None = None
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
    verdicts: list[Verdict] | None = None


class StepOutline(Struct, gc=False):
    step_id: int | None = None
    source: str | None = None
    message: str | list[dict[str, Any]] | None = None
    reasoning_content: str | None = None
    tool_calls: list[msgspec.Raw] | None = None
    is_copied_context: bool | None = None

    @property
    def has_message(self) -> bool:
        if isinstance(self.message, list):
            return any(part.get("source") or str(part.get("text") or "").strip() for part in self.message)
        return bool(self.message and not self.message.isspace())


class TrajectoryOutline(Struct):
    steps: list[StepOutline]


def decode(data: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind, strict=False)
    except msgspec.ValidationError:
        raise
    except ValueError:
        # A byte-order mark, a lone surrogate or NaN is no damage, though msgspec refuses them.
        tolerated = json.dumps(json.loads(data, parse_constant=lambda _: None), ensure_ascii=False)
        return msgspec.json.decode(tolerated.encode(errors="replace"), type=kind, strict=False)
