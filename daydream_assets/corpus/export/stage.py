"""The export stage. It streams: one commit's text is in memory at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from daydream_assets.archive import Archive, Run
from daydream_assets.corpus.build import Built
from daydream_assets.corpus.export import card
from daydream_assets.corpus.export.examples import Example, Session, diff_of
from daydream_assets.corpus.export.formats import CommitRows
from daydream_assets.corpus.export.prompts import TokenBudget
from daydream_assets.corpus.export.repeats import Repeats
from daydream_assets.corpus.export.rows import ROWS, DiffRow, FindingRow, Row
from daydream_assets.corpus.export.splits import Commit, Splitter
from daydream_assets.corpus.export.tokens import token_counter
from daydream_assets.corpus.export.writer import POSSIBLE_FILES, Writer
from daydream_assets.corpus.lineage import FileHash
from daydream_assets.corpus.options import LINEAGE_FILE, SPLITS, ExportOptions
from daydream_assets.corpus.output import LineageFiles, folder_lock
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.labeling.standing import Standing
from daydream_assets.options import absolute
from daydream_assets.privacy import Scrubber
from daydreamd.common.files import sha256_of
from daydreamd.common.progress import Progress, tracked, unreported


def export(archive: Archive, options: ExportOptions, progress: Progress = unreported) -> Built:
    folder = absolute(options.out)
    _refuse_others_files(folder)
    budget = TokenBudget(options.max_tokens, token_counter(options.tokenizer))
    snapshot, lineages = Snapshot(archive, options, archive.session_ids()), LineageFiles(folder, None)
    lineages.refuse_others()
    snapshot.refuse_unknown_repositories()
    snapshot.refuse_unknown_reviewers()
    selection = Selection(snapshot, None, progress)
    with folder_lock(folder):
        with Writer(folder, options) as writer:
            _Export(selection, options, budget, writer).write_all(progress)
            counts = writer.counts(selection)
            if not writer.sessions:  # the last export stands
                return Built(folder, counts, selection.damaged, {}, None)
            writer.finish(counts, snapshot.as_of.isoformat())
            lineages.remove()
        for stale in set(POSSIBLE_FILES) - writer.files.keys():
            (folder / stale).unlink(missing_ok=True)
        files = [FileHash(name=name, sha256=sha256_of(folder / name)) for name in sorted(writer.files)]
        lineage = selection.lineage(writer.sessions, counts, files)
        lineages.write(lineage)
    return Built(folder, counts, selection.damaged, {}, lineage)


class _Export:
    """Decides which commits give rows."""

    def __init__(self, selection: Selection, options: ExportOptions, budget: TokenBudget, writer: Writer) -> None:
        self._selection, self._options, self._budget, self._writer = selection, options, budget, writer
        self._snapshot, self._formats = selection.snapshot, options.formats()
        self._commits = Splitter(self._snapshot, selection.stacks, options).commits()
        self._repeats = Repeats(self._diffs(each for each in self._commits if each.split != SPLITS[0]))
        self._answered, self._clean = Counter[str](), Counter[str]()  # prompts, by split
        self._ids: set[str] = set()

    def write_all(self, progress: Progress) -> None:
        in_full = self._snapshot.in_full(key for commit in self._commits for key in commit.sessions)
        for commit in tracked(self._commits, "Exporting", progress):
            known = list(islice(in_full, len(commit.sessions)))
            if commit.clean and not self._wants_clean(commit.split):
                self._selection.drop(commit.sessions, "clean_share")
                continue
            source = self._read(commit, known)
            with self._dropping_if_damaged([each.run.session_id for each in source.sessions]):
                self._write(commit, source)

    def _wants_clean(self, split: str) -> bool:
        share, clean = self._options.clean_share, self._clean[split]
        return share > 0 and (not clean or clean + 1 <= share * (self._answered[split] + clean + 1))

    def _read(self, commit: Commit, known: Sequence[tuple[Run, Standing]]) -> CommitRows:
        scrubber, sessions = Scrubber(self._snapshot.logins(*known[0], known[1:])), dict[Session, list[Example]]()
        for run, standing in known:
            with self._dropping_if_damaged([run.session_id]):
                session = Session(self._selection, run, standing)
                sessions[session] = session.examples(scrubber, self._options.evidence)
        return CommitRows(sessions, scrubber, self._budget, clean=commit.clean)

    def _write(self, commit: Commit, source: CommitRows) -> None:
        made = [(name, row) for name in self._formats for row in getattr(source, name)()]
        diff = next((each.diff for each in source.sessions if each.diff), "")
        repeats = self._repeats.is_repeat(commit, diff)
        kept = [(name, row) for name, row in made if not self._is_repeat(row, whole_diff=repeats)]
        if len(kept) < len(made):
            self._writer.repeats += Counter(name for name, _ in made) - Counter(name for name, _ in kept)
        if not repeats and (source.teachable or commit.clean):
            self._repeats.note_used(commit, diff)
            self._note_prompts(commit, source)
        self._writer.write(commit.split, kept)
        self._writer.tally["redactions"] += source.scrubber.redactions if kept else 0
        self._selection.damaged |= source.unreadable

    def _is_repeat(self, row: Row, *, whole_diff: bool) -> bool:
        """A part of a large change may stay the same from one commit to the next."""
        return not isinstance(row, FindingRow) and (whole_diff or (isinstance(row, DiffRow) and row.id in self._ids))

    def _note_prompts(self, commit: Commit, source: CommitRows) -> None:
        if any(issubclass(ROWS[name], DiffRow) for name in self._formats):
            answered = sum(part.id not in self._ids for part, _ in source.answered)
            self._ids.update(part.id for part in source.parts)
            (self._clean if commit.clean else self._answered)[commit.split] += answered
            self._writer.tally.update(clean=commit.clean * answered, not_in_a_prompt=source.unshown())

    def _diffs(self, commits: Iterable[Commit]) -> Iterator[tuple[Commit, str]]:
        for commit in commits:
            with suppress(DamagedRun):  # it is reported when its turn comes
                runs = (self._snapshot.runs[key] for key in commit.sessions)
                yield commit, next(filter(None, (diff_of(self._snapshot.archive.folder(run)) for run in runs)), "")

    @contextmanager
    def _dropping_if_damaged(self, sessions: Sequence[str]) -> Iterator[None]:
        try:
            yield
        except (DamagedRun, RecursionError) as error:
            self._selection.damaged |= dict.fromkeys(sessions, str(error))
            self._selection.drop(sessions, "damaged")


def _refuse_others_files(folder: Path) -> None:
    readme = folder / card.FILE
    if readme.is_file() and card.MARKER.encode() in readme.read_bytes():
        return
    if taken := [name for name in (card.FILE, LINEAGE_FILE, *POSSIBLE_FILES) if (folder / name).exists()]:
        raise DaydreamError(f"{folder / taken[0]} is not from an export and would be replaced; name another folder.")
