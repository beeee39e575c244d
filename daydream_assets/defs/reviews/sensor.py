"""The sensor. It has one request out at a time, and moves on only when that one's run has succeeded."""

import time
from collections.abc import Sequence
from typing import NamedTuple
from uuid import uuid4

import dagster as dg
from pydantic import BaseModel

from daydream_assets.archive import Archive
from daydream_assets.archive.arrivals import arrived
from daydream_assets.defs.deployment.instance import register_sessions
from daydream_assets.defs.internals import RANGE_END, RANGE_START
from daydream_assets.defs.reviews.assets.sessions import sync
from daydream_assets.defs.reviews.jobs import STAGES, automatic_run, refresh, sessions
from daydream_assets.defs.reviews.resources import ArchiveResource

SESSIONS_A_TICK = 2_000
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 60, 3600
REQUEST_TAG = "daydream/request"


class Position(BaseModel):
    last_session: str | None = None  # in the order of registration
    unfinished: list[str] = []  # passed over, since their folders were not whole
    last_label: int = 0


class OpenRequest(BaseModel):
    tag: str
    attempt: int
    leads_to: Position


class Cursor(BaseModel):
    reached: Position = Position()
    request: OpenRequest | None = None


class PendingWork(NamedTuple):
    sessions: list[str]
    is_range: bool
    leads_to: Position


@dg.sensor(jobs=[sessions, refresh], minimum_interval_seconds=30)
def new_runs_and_labels(context: dg.SensorEvaluationContext, archive: ArchiveResource) -> dg.SensorResult:
    """Harvests newly archived runs, and builds again when a person labels one. It asks again for a run that fails."""
    cursor = Cursor.model_validate_json(context.cursor or "{}")
    if (request := cursor.request) and (record := _latest_run(context.instance, request)):
        if record.dagster_run.is_success:
            cursor = Cursor(reached=request.leads_to)
        elif reason := _reason_to_wait(record, request.attempt):
            return dg.SensorResult(skip_reason=reason)
    return _ask_for(_find_work(context.instance, archive.open(), cursor.reached), cursor)


def _latest_run(instance: dg.DagsterInstance, request: OpenRequest) -> dg.RunRecord | None:
    """A retry, Dagster's or a person's, keeps the tag."""
    return next(iter(instance.get_run_records(dg.RunsFilter(tags={REQUEST_TAG: request.tag}), limit=1)), None)


def _reason_to_wait(record: dg.RunRecord, attempt: int) -> str | None:
    run = record.dagster_run
    if not run.is_finished:
        return f"Run {run.run_id[:8]} has not finished."
    pause = min(FIRST_PAUSE_SECONDS * 2 ** (attempt - 1), LONGEST_PAUSE_SECONDS)
    left = (record.end_time or 0) + pause - time.time()
    return f"Run {run.run_id[:8]} did not succeed. The next try is in {left:.0f} s." if left > 0 else None


def _find_work(instance: dg.DagsterInstance, archive: Archive, reached: Position) -> PendingWork:
    keys = register_sessions(instance, archive, SESSIONS_A_TICK)
    start = keys.index(reached.last_session) + 1 if reached.last_session in keys else 0
    new, labelled = keys[start : start + SESSIONS_A_TICK], archive.people_labelled_since(reached.last_label)
    wanted = {*reached.unfinished, *new, *labelled}.intersection(archive.session_ids())
    ready = arrived(archive, wanted)
    leads_to = Position(
        last_session=new[-1] if new else reached.last_session,
        unfinished=sorted(wanted - ready),
        last_label=max(labelled.values(), default=reached.last_label),
    )
    stretch = _stretch(keys, ready)
    return PendingWork(stretch or sorted(ready), bool(stretch), leads_to)


def _stretch(keys: list[str], chosen: set[str]) -> list[str]:
    """The chosen keys in order, if no other lies between them."""
    start = next((n for n, key in enumerate(keys) if key in chosen), 0)
    stretch = keys[start : start + len(chosen)]
    return stretch if set(stretch) == chosen else []


def _ask_for(work: PendingWork, cursor: Cursor) -> dg.SensorResult:
    if not work.sessions:
        moved = Cursor(reached=work.leads_to)
        return dg.SensorResult(skip_reason=_nothing_to_do(work.leads_to.unfinished), cursor=moved.model_dump_json())
    attempt = cursor.request.attempt + 1 if cursor.request else 1
    cursor.request = OpenRequest(tag=uuid4().hex[:12], attempt=attempt, leads_to=work.leads_to)
    run = _run_for(work, {REQUEST_TAG: cursor.request.tag})
    return dg.SensorResult(run_requests=[run], cursor=cursor.model_dump_json())


def _run_for(work: PendingWork, tags: dict[str, str]) -> dg.RunRequest:
    if work.is_range:
        ends = {RANGE_START: work.sessions[0], RANGE_END: work.sessions[-1]}
        return automatic_run(sessions.name, STAGES, {}, tags | ends)
    return automatic_run(refresh.name, [sync], {"sync": {"config": {"sessions": work.sessions}}}, tags)


def _nothing_to_do(unfinished: Sequence[str]) -> str:
    if unfinished:
        return f"Run folders that are still being written, or are damaged: {len(unfinished)}, such as {unfinished[0]}."
    return "There is no new run or label."
