"""The costly part of a record, which labels do not change: made once, and cached already encoded."""

import inspect
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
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
from daydream_assets.cores import meanwhile, on_every_core
from daydream_assets.corpus.records.record import CodeContext, Span
from daydream_assets.corpus.records.stacks import stack_of
from daydream_assets.errors import DamagedRun
from daydreamd.common import redaction
from daydreamd.common.batches import batched

RUNS_AT_ONCE, FEWEST_TO_CHECK_AHEAD = 250, 1_000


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
        self._files: dict[str, str] = {}  # the state of each run's, where that is already known
        self.lines = CacheTable(db, "lines", CachedLine)

    @contextmanager
    def checking_files(self) -> Iterator[None]:
        """While the caller selects runs, another core looks at the files of those that are cached."""
        cached = self._summaries.intact_keys()
        if len(cached) < FEWEST_TO_CHECK_AHEAD:
            yield
            return
        with meanwhile(lambda: dict(_states_of_files(self._archive, cached))) as found:
            yield
        self._files = found[0] if found else {}

    def prepare(self, runs: Collection[Run]) -> Generator[tuple[str, RecordSummary | DamagedRun], None, None]:
        """Make the records that are missing or stale, and give each run as soon as it is ready."""
        self._prepared |= {run.session_id: run for run in runs}
        self._current = self._summaries.all()
        unchanged = {run.session_id for run in runs if self._is_current(run, self._files.get(run.session_id))}
        others = (run.session_id for run in runs if run.session_id not in unchanged)
        with closing(on_every_core(self._made_if_stale, others, RUNS_AT_ONCE)) as results:
            for keys in batched((run.session_id for run in runs), RUNS_AT_ONCE):
                batch = {key: None if key in unchanged else next(results) for key in keys}
                self._keep({key: result for key, result in batch.items() if isinstance(result, tuple)})
                for key, result in batch.items():
                    yield key, result if isinstance(result, DamagedRun) else self._current[key]

    def stamp(self, session_id: str) -> str:
        """Of a run that was prepared. It changes whenever the record does."""
        return self._current[session_id].stamp

    def _is_current(self, run: Run, files: str | None) -> bool:
        cached = self._current.get(run.session_id)
        return bool(files and cached and cached.stamp == _stamp(run, files))

    def _made_if_stale(self, session_id: str) -> tuple[RecordSummary, UnlabelledRecord] | DamagedRun | None:
        run = self._prepared[session_id]
        try:
            folder = self._archive.folder(run)
            files = _state_of_files(folder)
            return None if self._is_current(run, files) else _make(run, folder, _stamp(run, files))
        except DamagedRun as error:
            return error

    def unlabelled(self, sessions: Collection[str]) -> dict[str, UnlabelledRecord]:
        """Of runs that were prepared."""
        intact = self._unlabelled.some(sessions)
        return {key: intact.get(key) or self._made_again(key) for key in sessions}

    def _made_again(self, session_id: str) -> UnlabelledRecord:
        run = self._prepared[session_id]
        folder = self._archive.folder(run)
        summary, record = _make(run, folder, _stamp(run, _state_of_files(folder)))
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


def _stamp(run: Run, files: str) -> str:
    return short_hash(_code_version(), files, run.skill, run.base_sha, run.head_sha, run.branch, run.base_branch)


def _state_of_files(folder: RunFolder) -> str:
    return short_hash(folder.stamp((MANIFEST, TRAJECTORY, *REVIEWS)), folder.has(DIFF), folder.has(FIX))


def _states_of_files(archive: Archive, sessions: Collection[str]) -> Iterator[tuple[str, str]]:
    for key in sessions:
        with suppress(DamagedRun):  # it is reported when its turn comes, if it is in this archive at all
            yield key, _state_of_files(archive.usual_folder(key))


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
