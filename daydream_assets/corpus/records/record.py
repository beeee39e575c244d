"""The training record, schema version 1. Existing readers refuse any other top-level key."""

from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType


class CodeContext(Struct, forbid_unknown_fields=True):
    base_branch: str | None
    base_sha: str | None
    branch: str | None
    changed_files: list[str]
    head_sha: str | None


class TrajectoryRef(Struct, forbid_unknown_fields=True):
    """A file in the run's folder."""

    archive_relative_path: str


class DiffRef(Struct, forbid_unknown_fields=True):
    """A file that the run's folder may have."""

    archive_relative_path: str
    available: bool


class Span(Struct, forbid_unknown_fields=True, gc=False):
    """Where the trajectory has an agent's reasoning or action."""

    content_path: str
    kind: Literal["REASON", "ACT"]
    step_id: int


class TrainingRecord(Struct, kw_only=True, forbid_unknown_fields=True):
    """One archived Daydream run."""

    code_context: CodeContext
    composite_reward: float | None
    fix_diff_ref: DiffRef
    grounding_score: float | None
    outcome_label: str | None
    posterior_source: str | UnsetType = UNSET
    recommended_diff_ref: DiffRef
    repo_slug: str | None
    review_output: str | None
    reward: dict[str, Any] | UnsetType = UNSET
    rubric: dict[str, Any] | UnsetType = UNSET
    schema_version: Literal["1"]
    session_id: str
    skill: str | None
    spans: list[Span]
    stack: str | None
    trajectory_ref: TrajectoryRef


def json_schema(kind: type[Struct]) -> dict[str, Any]:
    definitions = msgspec.json.schema(kind)["$defs"]
    root = definitions.pop(kind.__name__)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}
