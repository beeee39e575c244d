"""The costly part of a record, which labels do not change: made once, and cached already encoded."""

import inspect
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from sqlite3 import Connection

import msgspec
from msgspec import Struct

from daydream_assets import privacy
from daydream_assets.archive import Archive, Run, RunFolder
from daydream_assets.archive.folder import DIFF, FIX, MANIFEST, REVIEWS, TRAJECTORY
from daydream_assets.archive.formats import StepOutline, TrajectoryOutline, text_of
from daydream_assets.cache import CacheTable, open_cache, short_hash
from daydream_assets.cores import on_every_core
from daydream_assets.corpus.records.record import CodeContext, Span
from daydream_assets.corpus.records.stacks import stack_of
from daydream_assets.errors import DamagedRun
from daydreamd.common import redaction
from daydreamd.common.batches import batched

RUNS_AT_ONCE = 250


class RecordSummary(Struct, gc=False):
    stamp: str
    stack: str | None
    spans: int
    size: int


class UnlabelledRecord(Struct, gc=False):
    code_context: CodeContext
    has_diff: bool
    has_fix: bool
    review_json: bytes
    spans_json: bytes
    redactions: int


class CachedLine(Struct, array_like=True, gc=False):
    inputs: str  # a digest of all that it was made from
    json: bytes
    redactions: int


class RecordCache:
    def __init__(self, archive: Archive, db: Connection) -> None:
        self._archive = archive
        self._prepared: dict[str, Run] = {}
        self._summaries = CacheTable(db, "outlines", RecordSummary)
        self._unlabelled = CacheTable(db, "bodies", UnlabelledRecord)
        self._current: dict[str, RecordSummary] = {}
        self.lines = CacheTable(db, "lines", CachedLine)

    def prepare(self, runs: Collection[Run]) -> Generator[tuple[str, RecordSummary | DamagedRun], None, None]:
        """Make the records that are missing or stale, and give each run as soon as it is ready."""
        self._prepared |= {run.session_id: run for run in runs}
        self._current = self._summaries.all()
        keys = [run.session_id for run in runs]
        with closing(on_every_core(self._made_if_stale, keys, RUNS_AT_ONCE)) as results:
            for batch in batched(zip(keys, results, strict=True), RUNS_AT_ONCE):
                self._keep({key: result for key, result in batch if isinstance(result, tuple)})
                yield from ((key, each if isinstance(each, DamagedRun) else self._current[key]) for key, each in batch)

    def stamp(self, session_id: str) -> str:
        """Of a run that was prepared. It changes whenever the record does."""
        return self._current[session_id].stamp

    def _made_if_stale(self, session_id: str) -> tuple[RecordSummary, UnlabelledRecord] | DamagedRun | None:
        run, cached = self._prepared[session_id], self._current.get(session_id)
        try:
            folder = self._archive.folder(run)
            stamp = _stamp(run, folder)
            return None if cached and cached.stamp == stamp else _make(run, folder, stamp)
        except DamagedRun as error:
            return error

    def unlabelled(self, sessions: Collection[str]) -> dict[str, UnlabelledRecord]:
        """Of runs that were prepared."""
        intact = self._unlabelled.some(sessions)
        return {key: intact.get(key) or self._made_again(key) for key in sessions}

    def _made_again(self, session_id: str) -> UnlabelledRecord:
        run = self._prepared[session_id]
        folder = self._archive.folder(run)
        summary, record = _make(run, folder, _stamp(run, folder))
        self._keep({session_id: (summary, record)})
        return record

    def _keep(self, made: Mapping[str, tuple[RecordSummary, UnlabelledRecord]]) -> None:
        if summaries := {key: summary for key, (summary, _) in made.items()}:
            self._summaries.discard(made)  # in this order, a summary never vouches for another record than its own
            self._unlabelled.put({key: record for key, (_, record) in made.items()})
            self._summaries.put(summaries)
            self._current |= summaries


@contextmanager
def open_record_cache(archive: Archive) -> Iterator[RecordCache]:
    with open_cache(archive.cache / "records-1.db") as db:
        yield RecordCache(archive, db)


def _stamp(run: Run, folder: RunFolder) -> str:
    files = folder.stamp((MANIFEST, TRAJECTORY, *REVIEWS)), folder.has(DIFF), folder.has(FIX)
    return short_hash(_code_version(), files, run.skill, run.base_sha, run.head_sha, run.branch, run.base_branch)


def version_of_code(*makers: Callable[..., object]) -> str:
    """Changes with the files that define them."""
    return short_hash([Path(inspect.getfile(maker)).read_bytes() for maker in makers])


@cache
def _code_version() -> str:
    scanners = [file for package in (privacy, redaction) for file in sorted(Path(package.__path__[0]).glob("*.py"))]
    makers = version_of_code(RecordCache, RunFolder, StepOutline, Span, stack_of)
    return short_hash(makers, [file.read_bytes() for file in scanners])


def _make(run: Run, folder: RunFolder, stamp: str) -> tuple[RecordSummary, UnlabelledRecord]:
    manifest, review = folder.manifest(), folder.review()
    context = _code_context(run, manifest)
    spans = list(_spans(folder.trajectory(TrajectoryOutline).steps))
    scrubber = privacy.Scrubber()  # logins come and go with each harvest, so they are left to the build
    clean, context.branch = scrubber.json([review, context.branch])
    encode = msgspec.json.encode
    record = UnlabelledRecord(
        context, folder.has(DIFF), folder.has(FIX), encode(clean), encode(spans), scrubber.redactions
    )
    stack = stack_of(run.skill, folder.findings_by_stack()[0], context.changed_files)
    return RecordSummary(stamp, stack, len(spans), len(record.review_json) + len(record.spans_json)), record


def _code_context(run: Run, manifest: dict[str, object]) -> CodeContext:
    fields = {name: getattr(run, name, None) or manifest.get(name) for name in CodeContext.__struct_fields__}
    try:
        return msgspec.convert(fields | {"changed_files": fields["changed_files"] or []}, CodeContext)
    except msgspec.ValidationError as error:
        raise DamagedRun(f"{MANIFEST} has a code context that is not valid: {error}") from error


def _spans(steps: Sequence[StepOutline]) -> Iterator[Span]:
    for index, step in enumerate(steps):
        if step.source != "agent" or step.is_copied_context:
            continue
        step_id = index + 1 if step.step_id is None else step.step_id
        if step.reasoning_content:
            yield Span(f"steps[{index}].reasoning_content", "REASON", step_id)
        elif text_of(step.message).strip():
            yield Span(f"steps[{index}].message", "REASON", step_id)
        if step.tool_calls:
            yield Span(f"steps[{index}].tool_calls", "ACT", step_id)
