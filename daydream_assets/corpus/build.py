"""The build stage."""

from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from daydream_assets.archive import Archive
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.corpus.lineage import Counts, Lineage
from daydream_assets.corpus.lines import CorpusLines
from daydream_assets.corpus.options import BuildOptions
from daydream_assets.corpus.output import Output
from daydream_assets.corpus.records.cache import open_record_cache
from daydream_assets.corpus.replay import Replay
from daydream_assets.corpus.selection.rules import over_stack_cap
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.corpus.selection.surprises import surprises
from daydreamd.common.progress import Progress, tracked, unreported

PREVIEW = 10


@dataclass
class Built:
    path: Path
    counts: Counts
    damaged: dict[str, str]
    preview: dict[str, str | None]  # the first sessions, with their labels
    lineage: Lineage | None  # none for an empty or dry build


def write_schema_only(options: BuildOptions) -> Path:
    output = Output(options.out)
    if not options.dry_run:
        output.write_schema()
    return output.schema


@again_if_cache_cleared
def build(
    archive: Archive, options: BuildOptions, progress: Progress = unreported, *, with_lineage: bool = True
) -> Built:
    replay = Replay(options) if options.from_lineage else None
    options = replay.options if replay else options
    output = Output(options.out)
    with nullcontext() if options.dry_run else output.lock(), open_record_cache(archive) as record_cache:
        with record_cache.checking_files():
            snapshot = Snapshot(archive, options)
            selection, capped = Selection(snapshot), list[str]()
        if not replay:  # which replaces nothing that differs
            snapshot.refuse_unknown_repositories()
        if options.stratify_by or options.dry_run:
            selection.admit_all(record_cache, progress)
            capped = over_stack_cap(selection.stacks, options.max_stack_share) if options.stratify_by else []
            selection.drop(capped, "stack_cap")
            sessions = tracked(selection.stacks, "Writing records", progress)
        else:
            sessions = selection.admit(record_cache, progress)  # later runs are read while the first are written
        records = CorpusLines(selection, sessions, record_cache)
        with closing(sessions):  # a failure ends the workers too
            lines = replay.checked(records, selection) if replay else records
            files = [] if options.dry_run else output.write_corpus(lines)
        counts = selection.counts(records.written, records.redactions)
        counts.warnings = surprises(selection, options, len(capped))
        lineage = selection.lineage(selection.stacks, counts, files) if records.written else None
        if lineage and with_lineage:
            output.write_lineage(lineage)
    preview = {key: snapshot.standings[key].label for key in list(selection.stacks)[:PREVIEW]}
    return Built(output.path, counts, selection.damaged, preview, lineage)
