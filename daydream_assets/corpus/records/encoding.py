"""The lines of a corpus: each a cached record joined with its run's standing."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeVar, cast

import msgspec
from msgspec import UNSET, Raw, Struct

from daydream_assets.annotation.reward import without_outcome
from daydream_assets.archive import Run
from daydream_assets.archive.folder import DIFF, FIX, TRAJECTORY
from daydream_assets.corpus.records.cache import UnlabelledRecord
from daydream_assets.corpus.records.record import CodeContext, DiffRef, TrainingRecord, TrajectoryRef
from daydream_assets.labeling.standing import Standing
from daydream_assets.privacy import Logins, Scrubber, unclean_texts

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

    def words(self) -> str:
        parts = [*self.findings, self.pull_request or _Words()]
        return "\n".join([f"{each.title}\n{each.body}\n{each.suggestion}" for each in parts])


class RecordSource(NamedTuple):
    run: Run
    standing: Standing
    unlabelled: UnlabelledRecord
    stack: str | None
    logins: Logins


_rubric_outline = msgspec.json.Decoder(_RubricOutline)
_json_object, _valid_json = msgspec.json.Decoder(Json), msgspec.json.Decoder(Raw)


def encode_records(sources: Sequence[RecordSource]) -> Iterator[tuple[bytes, int]]:
    """Each line, and how many secrets were taken out of it. The rubrics are scanned together."""
    outlines = [
        _parsed(row.rubric_json if (row := each.standing.outcome) else None, _rubric_outline) for each in sources
    ]
    words = [each.words() if each else "" for each in outlines]
    unclean = unclean_texts(words)
    for source, outline, its_words in zip(sources, outlines, words, strict=True):
        scrubber = Scrubber(source.logins)
        rubric = _rubric(source, scrubber, clean=its_words not in unclean) if outline else UNSET
        line = _line(source, rubric, outline.posterior_source if outline else None)
        yield line, source.unlabelled.redactions + scrubber.redactions


def _line(source: RecordSource, rubric: Any, posterior_source: str | None) -> bytes:
    run, standing, unlabelled, stack, logins = source
    scored = standing.automatic
    record = TrainingRecord(
        code_context=_context(unlabelled.code_context, logins),
        composite_reward=scored.composite_reward if scored else None,
        fix_diff_ref=DiffRef(DIFF, unlabelled.has_diff),
        grounding_score=run.grounding_rate,
        outcome_label=standing.label,
        posterior_source=posterior_source or UNSET,
        recommended_diff_ref=DiffRef(FIX, unlabelled.has_fix),
        repo_slug=run.repo_slug,
        review_output=_review(unlabelled.review_json, logins),
        reward=_reward(standing),
        rubric=rubric,
        schema_version="1",
        session_id=run.session_id,
        skill=run.skill,
        spans=cast(Any, Raw(unlabelled.spans_json)),
        stack=stack,
        trajectory_ref=TrajectoryRef(TRAJECTORY),
    )
    return json_line(record)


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
    if not (row := standing.automatic):
        return UNSET
    if standing.outcome and row.ours:  # we store it with sorted keys
        return _parsed(row.reward_json, _valid_json) or UNSET
    reward = _parsed(row.reward_json, _json_object)
    return UNSET if reward is None else reward if standing.outcome else without_outcome(reward)


def _rubric(source: RecordSource, scrubber: Scrubber, *, clean: bool) -> Any:
    row = source.standing.automatic
    stored = (row and row.rubric_json) or ""
    if row and row.ours and clean and not source.logins.found_in(stored):
        return Raw(stored)  # the usual case
    return scrubber.json(_parsed(stored, _json_object))


def _parsed(text: str | None, decoder: msgspec.json.Decoder[T]) -> T | None:
    try:
        return decoder.decode(text) if text else None
    except ValueError:
        return None
