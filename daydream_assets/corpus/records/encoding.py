"""One line of the corpus: a cached body joined with the run's standing."""

from typing import Any, Literal, NamedTuple, TypeVar, cast

import msgspec
from msgspec import UNSET, Raw, Struct

from daydream_assets.annotation.reward import without_outcome
from daydream_assets.archive import Observation, Run
from daydream_assets.archive.folder import DIFF, FIX, TRAJECTORY
from daydream_assets.corpus.records.cache import Body
from daydream_assets.corpus.records.record import CodeContext, DiffRef, TrainingRecord, TrajectoryRef
from daydream_assets.labeling.standing import Standing
from daydream_assets.privacy import Logins, Scrubber

T = TypeVar("T")
Json = dict[str, Any]
# Legal in JSON, but many readers split lines at them.
LINE_BREAKS = {char.encode(): b"\\u%04x" % ord(char) for char in "\x85\u2028\u2029"}


class _Words(Struct, gc=False):
    title: str = ""
    body: str = ""
    suggestion: str = ""


class _RubricOutline(Struct, gc=False):
    posterior_source: str | None = None
    findings: list[_Words] = []
    pull_request: _Words | None = None


class _Rubric(NamedTuple):
    json: Any = UNSET
    posterior_source: str | None = None
    redactions: int = 0


def encode_record(run: Run, standing: Standing, body: Body, stack: str | None, logins: Logins) -> tuple[bytes, int]:
    """The line, and how many secrets were taken out of it."""
    scored, rubric = standing.automatic, _rubric(standing.outcome, logins)
    record = TrainingRecord(
        code_context=_context(body.code_context, logins),
        composite_reward=scored.composite_reward if scored else None,
        fix_diff_ref=DiffRef(DIFF, body.has_diff),
        grounding_score=run.grounding_rate,
        outcome_label=standing.label,
        posterior_source=rubric.posterior_source or UNSET,
        recommended_diff_ref=DiffRef(FIX, body.has_fix),
        repo_slug=run.repo_slug,
        review_output=_review(body.review_json, logins),
        reward=_reward(standing),
        rubric=rubric.json,
        schema_version="1",
        session_id=run.session_id,
        skill=run.skill,
        spans=cast(Any, Raw(body.spans_json)),
        stack=stack,
        trajectory_ref=TrajectoryRef(TRAJECTORY),
    )
    return json_line(record), body.redactions + rubric.redactions


def json_line(value: object, order: Literal["sorted"] | None = "sorted") -> bytes:
    line = msgspec.json.encode(value, order=order)
    if b"\xc2" in line or b"\xe2" in line:  # their first bytes: a search for one byte is many times faster
        for character, escape in LINE_BREAKS.items():
            line = line.replace(character, escape)
    return line + b"\n"


def _context(context: CodeContext, logins: Logins) -> CodeContext:
    if not logins.found_in(msgspec.json.encode(context)):
        return context
    return msgspec.convert(Scrubber(logins).json(msgspec.to_builtins(context)), CodeContext)


def _review(encoded: bytes, logins: Logins) -> Any:
    review = msgspec.json.decode(encoded) if logins.found_in(encoded) else None
    return logins.hidden(review) if review else Raw(encoded)


def _reward(standing: Standing) -> Any:
    row = standing.automatic
    reward = _parsed(row.reward_json, Json) if row else None
    return UNSET if reward is None else reward if standing.outcome else without_outcome(reward)


def _rubric(row: Observation | None, logins: Logins) -> _Rubric:
    if not row or not (outline := _parsed(row.rubric_json, _RubricOutline)):
        return _Rubric()
    parts = filter(None, [*outline.findings, outline.pull_request])
    words = "\n".join(text for each in parts for text in (each.title, each.body, each.suggestion))
    stored = row.rubric_json or ""
    if row.ours and Scrubber().text(words) == words and not logins.found_in(stored):
        return _Rubric(Raw(stored), outline.posterior_source)  # the usual case: clean, and stored with sorted keys
    scrubber = Scrubber(logins)
    return _Rubric(scrubber.json(_parsed(row.rubric_json, Json)), outline.posterior_source, scrubber.redactions)


def _parsed(text: str | None, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(text, type=kind) if text else None
    except ValueError:
        return None
