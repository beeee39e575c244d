"""The commands that write from the archive: build, export and report."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

from daydream_assets.cli.common import FLAT, AsJson, Where, note_failures
from daydream_assets.corpus.lineage import Counts
from daydream_assets.corpus.options import BuildOptions, ExportOptions, ReportOptions
from daydream_assets.options import ArchiveOptions
from daydreamd.common.terminal import progress_bars, say, show

if TYPE_CHECKING:
    from daydream_assets.corpus.build import Built

# What lets in the sessions that each rule drops.
SEE = {
    "archived_later": "--as-of",
    "copyleft": "--allow-copyleft",
    "repo": "--repo",
    "reviewer": "--reviewer",
    "clean_share": "--clean-share",
    "skill": "--skill",
    "status": "--status",
    "pipeline_status": "--pipeline-status",
    "grounding": "--min-grounding",
    "not_harvested": "`daydream corpus harvest`",
    "other_labeler": "`daydream corpus harvest`, or --any-labeler",
    "no_label": "--include-all-labels",
    "label": "--label",
    "no_pull_request_evidence": "--include-all-labels",
    "stack_cap": "--max-stack-share",
}
# The first count comes before the dropped ones. A build keeps the names that Daydream's own tool prints.
BUILD_COUNTS = {name: name for name in ("total_runs_in_index", "after_filters", "after_stratify", "emitted")}
EXPORT_COUNTS = {"total_runs_in_index": "sessions in the archive", "emitted": "sessions that gave rows"}


def build(
    *, options: Annotated[BuildOptions | None, FLAT] = None, where: Where = None, as_json: AsJson = False
) -> None:
    """Write the selected runs as JSONL, with its schema and lineage. Reads only the archive."""
    from daydream_assets.archive import Archive
    from daydream_assets.corpus import build as stage

    options = options or BuildOptions()
    if options.emit_schema_only:
        schema = stage.write_schema_only(options)
        print(json.dumps({"schema": str(schema)}) if as_json else schema)
        return
    with progress_bars() as progress:
        built = stage.build(Archive(where or ArchiveOptions()), options, progress)
    ending = "Dry run: no file was written." if options.dry_run else f"Wrote {built.path}"
    _report(built, BUILD_COUNTS, ending, as_json=as_json)


def export(
    *, options: Annotated[ExportOptions | None, FLAT] = None, where: Where = None, as_json: AsJson = False
) -> None:
    """Write datasets that trainers load as they are. By default every format, from every pull request outcome."""
    from daydream_assets.archive import Archive
    from daydream_assets.corpus.export import stage

    with progress_bars() as progress:
        built = stage.export(Archive(where or ArchiveOptions()), options or ExportOptions(), progress)
    if not built.lineage:
        say(f"There are no rows to export, so nothing in {built.path} was written or replaced.")
    _report(built, EXPORT_COUNTS, f"Wrote {built.path}" if built.lineage else None, as_json=as_json)


def report(
    *, options: Annotated[ReportOptions | None, FLAT] = None, where: Where = None, as_json: AsJson = False
) -> None:
    """Write one HTML page: the scorecard, outcomes, why runs were dropped, and whether the reward is of use."""
    from daydream_assets.archive import Archive
    from daydream_assets.corpus.report import stage

    with progress_bars() as progress:
        made = stage.report(Archive(where or ArchiveOptions()), options or ReportOptions(), progress)
    auc = {name: round(value, 3) for name, value in made.auc._asdict().items()} if made.auc else None
    summary = {"out": str(made.path), "runs": made.runs, "auc": auc}
    show(json.dumps(summary) if as_json else f"Wrote {made.path}")


def show_counts(counts: Counts, names: Mapping[str, str] = BUILD_COUNTS) -> None:
    from daydream_assets.corpus.selection.rules import RULES

    total, *kept = (f"{shown}: {getattr(counts, name)}" for name, shown in names.items())
    show(total)
    for rule, meaning in RULES.items():
        if rule in counts.dropped:
            show(
                f"  dropped {counts.dropped[rule]:>6}  {rule}: {meaning}"
                + (f"; see {SEE[rule]}" if rule in SEE else "")
            )
    show("\n".join(kept))
    for name, splits in counts.rows.items():
        show(f"  {name:9} {', '.join(f'{rows} {split}' for split, rows in splits.items())}")
    for name, rows in counts.too_long.items():
        show(f"  {name:9} {rows} rows dropped as too long; see --max-chars")
    for name, rows in counts.repeats.items():
        show(f"  {name:9} {rows} rows dropped, since an earlier row has the same diff or nearly")
    if counts.clean:
        show(f"prompts with no finding: {counts.clean}; see --clean-share")
    if counts.not_in_a_prompt:
        show(f"findings about code that no prompt shows: {counts.not_in_a_prompt}")
    if counts.licences:
        show(f"licences: {', '.join(f'{rows} {licence}' for licence, rows in counts.licences.items())}")
        show(f"from private repositories: {counts.private}")


def _report(built: "Built", names: Mapping[str, str], ending: str | None, *, as_json: bool) -> None:
    note_failures(built.damaged)
    _note_gaps(built.counts)
    if as_json:
        print(json.dumps(built.counts.model_dump() | {"out": str(built.path), "failures": built.damaged}))
    else:
        show_counts(built.counts, names)
        if ending:
            show(ending)


def _note_gaps(counts: Counts) -> None:
    for warning in counts.warnings:
        say(warning)
    if counts.only_other_labeler:
        say(
            f"Runs with outcomes only from Daydream's own harvest, which are ignored: {counts.only_other_labeler}. "
            "Run `daydream corpus harvest`, or take them as they are with --any-labeler."
        )
    if counts.repository_not_looked_up:
        say(f"Sessions whose repository's licence and parent were never looked up: {counts.repository_not_looked_up}.")
    if counts.redactions:
        say(f"Secrets redacted: {counts.redactions}.")
