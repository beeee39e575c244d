"""One line of the corpus: a cached body joined with the run's standing."""

from typing import Any, Literal, cast

import msgspec
from msgspec import UNSET, Raw, UnsetType

from daydream_assets.annotation.reward import without_outcome
from daydream_assets.archive import Run
from daydream_assets.archive.folder import DIFF, FIX, TRAJECTORY
from daydream_assets.corpus.bodies import Body
from daydream_assets.corpus.record import DiffRef, TrainingRecord, TrajectoryRef
from daydream_assets.labeling.standing import Standing
from daydream_assets.privacy import without_handles
from daydreamd.redaction import redact

Json = dict[str, Any]
# Legal in JSON, but many readers split lines at them.
LINE_BREAKS = {char.encode(): b"\\u%04x" % ord(char) for char in "\x85\u2028\u2029"}


def encode_record(run: Run, standing: Standing, body: Body, stack: str | None) -> tuple[bytes, int]:
    """The line, and how many secrets were taken out of it."""
    scored, outcome = standing.automatic, standing.outcome
    reward = _stored(scored.reward_json) if scored else UNSET
    rubric = _stored(outcome.rubric_json) if outcome else UNSET
    redactions = body.redactions + (_redact_findings(rubric) if rubric else 0)
    record = TrainingRecord(
        code_context=body.code_context,
        composite_reward=scored.composite_reward if scored else None,
        fix_diff_ref=DiffRef(DIFF, body.has_diff),
        grounding_score=run.grounding_rate,
        outcome_label=standing.label,
        posterior_source=(rubric and rubric.get("posterior_source")) or UNSET,
        recommended_diff_ref=DiffRef(FIX, body.has_fix),
        repo_slug=run.repo_slug,
        review_output=cast(Any, Raw(body.review_json)),
        reward=without_outcome(reward) if reward and not outcome else reward,
        rubric=rubric,
        schema_version="1",
        session_id=run.session_id,
        skill=run.skill,
        spans=cast(Any, Raw(body.spans_json)),
        stack=stack,
        trajectory_ref=TrajectoryRef(TRAJECTORY),
    )
    line = json_line(record)
    return (without_handles(line.decode(), standing.reviewers).encode() if b"@" in line else line), redactions


def json_line(value: object, order: Literal["sorted"] | None = "sorted") -> bytes:
    line = msgspec.json.encode(value, order=order)
    if b"\xc2" in line or b"\xe2" in line:  # their first bytes: a search for one byte is many times faster
        for character, escape in LINE_BREAKS.items():
            line = line.replace(character, escape)
    return line + b"\n"


def _stored(text: str | None) -> Json | UnsetType:
    try:
        return msgspec.json.decode(text, type=Json) if text else UNSET
    except ValueError:
        return UNSET


def _redact_findings(rubric: Json) -> int:
    total = 0
    for finding in rubric.get("findings", ()):
        for key in finding.keys() & ("title", "body"):
            finding[key], count = redact(finding[key])
            total += count
    return total
