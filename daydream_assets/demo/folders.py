"""A sample review's files, as Daydream archives them."""

import json
from pathlib import Path
from typing import Any

from daydream_assets.archive.folder import DIFF, FINDINGS, FIX, ITEMS, MANIFEST, REVIEWS, TRAJECTORY, VERDICTS
from daydream_assets.corpus.records.stacks import SKILLS
from daydream_assets.demo.review import SampleReview
from daydream_assets.demo.scenes import patch


def write_folder(review: SampleReview, folder: Path) -> None:
    scene, items = review.scene, _items(review)
    verdicts = [{"issue_id": n, "verdict": word} for n, word in enumerate(review.verdicts, 1)]
    documents = {
        MANIFEST: _manifest(review),
        TRAJECTORY: _trajectory(review),
        FINDINGS: {"schema_version": 1, "findings": _findings(review)},
        ITEMS: {"items": items},
        VERDICTS: {"verdicts": verdicts},
        f"deep/stack-{SKILLS[scene.skill]}-records.json": {"issues": items, "verdicts": []},
    }
    texts = {
        DIFF: patch(review.path, "", scene.text),
        FIX: patch(review.path, scene.text, scene.fixed(scene.findings)),
        REVIEWS[0]: _review_text(review),
    }
    (folder / "deep").mkdir(parents=True)
    for name, text in (texts | {name: json.dumps(value, indent=2) for name, value in documents.items()}).items():
        (folder / name).write_text(text, encoding="utf-8")


def _manifest(review: SampleReview) -> dict[str, Any]:
    slug = review.repository.slug
    branches = {"branch": review.branch, "base_branch": "main", "head_sha": review.head}
    usual: dict[str, Any] = {
        "schema_version": "1.0",
        "session_id": review.session_id,
        "archived_at": review.archived_at.isoformat(),
        "status": "complete",
        "pipeline_status": "succeeded",
        "phase_states": {"merge": {"ran": True, "status": "succeeded"}},
        "run": {"flow": "deep", "skill": None, "backend": "claude", "deep": True},
        "git": {"source_path": None, "remote_url": f"{review.origin}/{slug}.git", "repo_slug": slug, **branches},
        "code_context": {**branches, "base_sha": review.base, "changed_files": [review.path]},
        "pr": {"number": None, "repo": None},
        "metrics": {"total_findings": len(review.scene.findings), "grounding_rate": review.grounding},
    }
    return usual | {key: usual[key] | new if isinstance(new, dict) else new for key, new in review.manifest.items()}


def _findings(review: SampleReview) -> list[dict[str, Any]]:
    return [
        {"fingerprint": review.fingerprint(flaw), "path": review.path, "line": review.scene.line_of(flaw)}
        | {"placement": "inline", "title": flaw.title, "body": flaw.body, "severity": flaw.severity}
        for flaw in review.scene.findings
    ]


def _items(review: SampleReview) -> list[dict[str, Any]]:
    return [
        {"id": n, "description": each["title"], "file": each["path"], "line": each["line"]}
        | {"severity": each["severity"], "rationale": each["body"]}
        for n, each in enumerate(_findings(review), 1)
    ]


def _review_text(review: SampleReview) -> str:
    issues = (
        f"{n}. [{f['path']}:{f['line']}] {f['title']}\n   {f['body']}\n" for n, f in enumerate(_findings(review), 1)
    )
    return "# Review\n\n## Issues\n" + "".join(issues)


def _trajectory(review: SampleReview) -> dict[str, Any]:
    steps = [
        {"source": "user", "message": f"Review the changes on {review.branch}."},
        *(_reading(review, f"call_{n}") for n in range(review.steps - 2)),
        {"source": "agent", "message": _review_text(review)},
    ]
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": review.session_id,
        "agent": {"name": "daydream", "version": "0.27.0", "model_name": "sample-model"},
        "steps": [{"step_id": n, **step} for n, step in enumerate(steps, 1)],
    }


def _reading(review: SampleReview, call: str) -> dict[str, Any]:
    return {
        "source": "agent",
        "message": "",
        "reasoning_content": f"The diff alone does not show how {review.path} fails, so I will read all of it.",
        "tool_calls": [{"tool_call_id": call, "function_name": "Read", "arguments": {"file_path": review.path}}],
        "observation": {"results": [{"source_call_id": call, "content": review.scene.text}]},
    }
