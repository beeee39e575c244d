"""The export stage. It streams: only a few commits' text is in memory at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from daydream_assets.archive import Archive, Run
from daydream_assets.cores import on_every_core
from daydream_assets.corpus.build import Built
from daydream_assets.corpus.export import card
from daydream_assets.corpus.export.rendering.commits import Line, Prompts, RenderedCommit, Renderer
from daydream_assets.corpus.export.rendering.examples import diff_of
from daydream_assets.corpus.export.rendering.prompts import TokenBudget
from daydream_assets.corpus.export.rendering.tokens import token_counter
from daydream_assets.corpus.export.repeats import Fingerprint, Repeats, sample_of
from daydream_assets.corpus.export.splits import Commit, Splitter
from daydream_assets.corpus.export.writer import POSSIBLE_FILES, Writer
from daydream_assets.corpus.lineage import FileHash
from daydream_assets.corpus.options import LINEAGE_FILE, SPLITS, ExportOptions
from daydream_assets.corpus.output import LineageFiles, folder_lock
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.labeling.standing import Standing
from daydream_assets.options import absolute
from daydreamd.common.progress import Progress, tracked, unreported

COMMITS_AT_ONCE = 24


def export(archive: Archive, options: ExportOptions, progress: Progress = unreported) -> Built:
    folder = absolute(options.out)
    _refuse_others_files(folder)
    budget = TokenBudget(options.max_tokens, token_counter(options.tokenizer))
    snapshot, lineages = Snapshot(archive, options, archive.session_ids()), LineageFiles(folder, None)
    lineages.refuse_others()
    snapshot.refuse_unknown_repositories()
    snapshot.refuse_unknown_reviewers()
    selection = Selection(snapshot).admit_all(None, progress)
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
        files = [FileHash(name=name, sha256=writer.sha256(name)) for name in sorted(writer.files)]
        lineage = selection.lineage(writer.sessions, counts, files)
        lineages.write(lineage)
    return Built(folder, counts, selection.damaged, {}, lineage)


class _Export:
    """Decides which commits give rows."""

    def __init__(self, selection: Selection, options: ExportOptions, budget: TokenBudget, writer: Writer) -> None:
        self._selection, self._snapshot, self._options, self._writer = selection, selection.snapshot, options, writer
        self._renderer = Renderer(selection, options, budget)
        self._commits = Splitter(self._snapshot, selection.stacks, options).commits()
        held_out = [each for each in self._commits if each.split != SPLITS[0]]
        self._repeats = Repeats(zip(held_out, on_every_core(self._sample, held_out, COMMITS_AT_ONCE), strict=True))
        self._answered, self._clean = Counter[str](), Counter[str]()  # prompts, by split
        self._ids: set[str] = set()

    def write_all(self, progress: Progress) -> None:
        """Whether a clean commit is wanted depends on those before it, so only the others are rendered ahead."""
        clean, others = self._sessions(clean=True), self._sessions(clean=False)
        with closing(on_every_core(self._renderer.render, others, COMMITS_AT_ONCE)) as rendered:
            for commit in tracked(self._commits, "Exporting", progress):
                if not commit.clean:
                    self._write(commit, next(rendered))
                elif (known := next(clean)) and self._wants_clean(commit.split):
                    self._write(commit, self._renderer.render(known, clean=True))
                else:
                    self._selection.drop(commit.sessions, "clean_share")

    def _sessions(self, *, clean: bool) -> Iterator[list[tuple[Run, Standing]]]:
        commits = [each for each in self._commits if each.clean == clean]
        in_full = self._snapshot.in_full(key for commit in commits for key in commit.sessions)
        return (list(islice(in_full, len(commit.sessions))) for commit in commits)

    def _wants_clean(self, split: str) -> bool:
        share, clean = self._options.clean_share, self._clean[split]
        return share > 0 and (not clean or clean + 1 <= share * (self._answered[split] + clean + 1))

    def _write(self, commit: Commit, made: RenderedCommit) -> None:
        repeats, kept = self._repeats.is_repeat(commit, made.diff), list[Line]()
        for line in made.lines:
            # A part of a large change may stay the same from one commit to the next.
            if line.format != "findings" and (repeats or line.prompt_id in self._ids):
                self._writer.repeats[line.format] += 1
            else:
                kept.append(line)
        if made.prompts and not repeats:
            self._note_used(commit, made.diff, made.prompts)
        self._writer.write(commit.split, kept)
        self._writer.tally["redactions"] += made.redactions if kept else 0
        self._selection.damaged |= made.damaged | made.incomplete
        self._selection.drop(made.damaged, "damaged")

    def _note_used(self, commit: Commit, diff: Fingerprint | None, prompts: Prompts) -> None:
        if diff:
            self._repeats.note_used(commit, diff)
        answered = sum(each not in self._ids for each in prompts.answered)
        self._ids.update(prompts.ids)
        (self._clean if commit.clean else self._answered)[commit.split] += answered
        self._writer.tally.update(clean=commit.clean * answered, not_in_a_prompt=prompts.unshown)

    def _sample(self, commit: Commit) -> Sequence[int]:
        with suppress(DamagedRun):  # it is reported when its turn comes
            folders = (self._snapshot.archive.folder(self._snapshot.runs[key]) for key in commit.sessions)
            return sample_of(next(filter(None, map(diff_of, folders)), ""))
        return ()


def _refuse_others_files(folder: Path) -> None:
    readme = folder / card.FILE
    if readme.is_file() and card.MARKER.encode() in readme.read_bytes():
        return
    if taken := [name for name in (card.FILE, LINEAGE_FILE, *POSSIBLE_FILES) if (folder / name).exists()]:
        raise DaydreamError(f"{folder / taken[0]} is not from an export and would be replaced; name another folder.")
