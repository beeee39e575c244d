from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from daydream_assets.annotation.values import EVIDENCE, Annotation
from daydream_assets.archive import Archive
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.corpus.options import ReportOptions
from daydream_assets.corpus.output import folder_lock
from daydream_assets.corpus.records.bodies import open_bodies
from daydream_assets.corpus.report import figures
from daydream_assets.corpus.selection.rules import LABEL_RULES, RULES
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.corpus.selection.stage import Selection
from daydream_assets.options import absolute
from daydreamd.common.files import write_whole
from daydreamd.common.intervals import Estimate
from daydreamd.common.progress import Progress, tracked, unreported
from daydreamd.common.redaction import redact_code

FEWEST_TO_JUDGE = 10  # on either side; below it, the interval of the AUC means little
RUN_COLUMNS = {**dict.fromkeys(("day", "repository", "stack", "outcome"), pl.String), "reward": pl.Float64}
FINDING_COLUMNS = dict.fromkeys(("severity", "evidence", "outcome"), pl.String)


@dataclass
class Reported:
    path: Path
    runs: int
    auc: Estimate | None


@again_if_cache_cleared
def report(archive: Archive, options: ReportOptions, progress: Progress = unreported) -> Reported:
    snapshot, path = Snapshot(archive, options), absolute(options.out)
    snapshot.refuse_unknown_repositories()
    with open_bodies(archive) as bodies:
        counts = Selection(snapshot, bodies, progress).counts(0, 0)
        every_outcome = Selection(snapshot, bodies, progress, ignoring=LABEL_RULES)
    findings: list[tuple[str | None, ...]] = []
    runs = pl.DataFrame(list(_run_rows(every_outcome, findings, progress)), schema=RUN_COLUMNS, orient="row")
    values = _figures(runs, pl.DataFrame(findings, schema=FINDING_COLUMNS, orient="row"))
    page = _template().render(counts=counts, rules=RULES, as_of=snapshot.as_of, **values)
    with folder_lock(path.parent):
        write_whole(path, page.encode())
    return Reported(path, len(runs), values["auc"])


def _run_rows(
    selection: Selection, findings: list[tuple[str | None, ...]], progress: Progress
) -> Iterator[tuple[Any, ...]]:
    """Of the runs with a pull request outcome, adding their findings' rows to `findings`."""
    snapshot = selection.snapshot
    for run, standing in snapshot.in_full(tracked(selection.stacks, "Counting", progress)):
        row, pull = standing.outcome, snapshot.linked_pull(run)
        if not row or not standing.pull_request_label or standing.label not in figures.OUTCOMES:
            continue
        repository = snapshot.known.current_name(pull[0]) if pull else run.repo_slug
        yield (
            (row.valid_at or row.observed_at)[:10],
            repository,
            selection.stacks[run.session_id],
            standing.label,
            row.composite_reward,
        )
        if annotation := Annotation.from_row(row):
            decided = (each for each in annotation.rubric.findings if each.outcome in figures.OUTCOMES)
            findings += [
                (each.severity and each.severity.lower(), EVIDENCE[each.evidence], each.outcome) for each in decided
            ]


def _figures(runs: pl.DataFrame, findings: pl.DataFrame) -> dict[str, Any]:
    period = pl.col("day") if runs["day"].n_unique() <= 31 else pl.col("day").str.head(len("2026-01"))
    scored = runs.drop_nulls("reward")
    accepted = len(scored.filter(figures.ACCEPTED))
    return {
        "runs": len(runs),
        "breakdowns": {
            "Runs by the time of their outcome": figures.outcomes_by(runs.with_columns(period), "day", in_order=True),
            "Runs by repository": figures.outcomes_by(runs, "repository"),
            "Runs by stack": figures.outcomes_by(runs, "stack"),
            "Findings by severity": figures.outcomes_by(findings, "severity"),
            "Findings by the evidence that decided them": figures.outcomes_by(findings, "evidence"),
        },
        "outcomes": figures.OUTCOMES,
        "enough": min(accepted, len(scored) - accepted) >= FEWEST_TO_JUDGE,
        "auc": figures.auc(scored),
        "calibration": figures.calibration(scored),
        "thresholds": figures.thresholds(scored),
    }


def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {
        "redact": lambda text: redact_code(text).text,
        "percent": "{:.0%}".format,
        "number": "{:,}".format,
    }
    return environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
