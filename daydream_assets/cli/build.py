import json
from contextlib import nullcontext
from typing import Annotated

from daydream_assets.cli.terminal import FLAT, AsJson, Where, note, note_failures, progress_bars, show
from daydream_assets.corpus.lineage import Counts
from daydream_assets.corpus.options import BuildOptions
from daydream_assets.options import ArchiveOptions


def build(
    *, options: Annotated[BuildOptions | None, FLAT] = None, where: Where = None, as_json: AsJson = False
) -> None:
    """Write the selected runs as JSONL, with its schema and lineage. Reads only the archive."""
    from daydream_assets.archive import Archive
    from daydream_assets.corpus import build as stage
    from daydream_assets.corpus.output import Output

    options = options or BuildOptions()
    output = Output(options.out)
    if options.emit_schema_only:
        if not options.dry_run:
            output.write_schema()
        print(json.dumps({"schema": str(output.schema)}) if as_json else output.schema)
        return
    archive = Archive(where or ArchiveOptions())
    with progress_bars() as progress, nullcontext() if options.dry_run else output.lock():
        built = stage.build(archive, options, progress)
        if built.lineage:
            output.write_lineage(built.lineage)
    note_failures(built.damaged)
    note_gaps(built.counts)
    if as_json:
        print(json.dumps(built.counts.model_dump() | {"out": str(output.path), "failures": built.damaged}))
    else:
        show_counts(built.counts)
        show("Dry run: no file was written." if options.dry_run else f"Wrote {output.path}")


def show_counts(counts: Counts) -> None:
    from daydream_assets.corpus.selection import RULES

    show(f"total_runs_in_index: {counts.total_runs_in_index}")
    for rule, meaning in RULES.items():
        if rule in counts.dropped:
            show(f"  dropped {counts.dropped[rule]:>6}  {rule}: {meaning}")
    for name in ("after_filters", "after_stratify", "emitted"):
        show(f"{name}: {getattr(counts, name)}")


def note_gaps(counts: Counts) -> None:
    if counts.only_other_labeler:
        note(
            f"Runs with outcomes only from Daydream's own harvest, which are ignored: {counts.only_other_labeler}. "
            "Run `daydream corpus harvest`, or take them as they are with --any-labeler."
        )
    if counts.repository_not_looked_up:
        note(f"Records whose repository's licence and parent were never looked up: {counts.repository_not_looked_up}.")
    if counts.redactions:
        note(f"Secrets redacted: {counts.redactions}.")
