from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from daydream_assets.annotation.values import EVIDENCE, Annotation
from daydream_assets.archive import Archive, MinedReview
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.corpus.options import ReportOptions
from daydream_assets.corpus.output import folder_lock
from daydream_assets.corpus.records.cache import open_record_cache
from daydream_assets.corpus.report import figures, reviewers
from daydream_assets.corpus.scorecard import wording
from daydream_assets.corpus.scorecard.stage import Scorecard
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
    scorecard: Scorecard


@again_if_cache_cleared
def report(archive: Archive, options: ReportOptions, progress: Progress = unreported) -> Reported:
    runs, path = Snapshot(archive, options), absolute(options.out)
    sessions = Snapshot(archive, options, archive.session_ids()) if archive.mined_ids() else runs
    sessions.refuse_unknown_repositories()
    with open_record_cache(archive) as record_cache:
        counts = Selection(runs).admit_all(record_cache, progress).counts(0, 0)
        every_outcome = Selection(sessions, ignoring=LABEL_RULES)
        every_outcome.admit_all(record_cache if sessions is runs else None, progress)
    card, values = reviewers.scorecard_of(sessions, progress), _outcome_figures(every_outcome, progress)
    page = _template().render(
        counts=counts, rules=RULES, card=reviewers.laid_out(card, sessions), **_origin(sessions), **values
    )
    with folder_lock(path.parent):
        write_whole(path, page.encode())
    return Reported(path, values["runs"], values["auc"], card)


def _origin(snapshot: Snapshot) -> dict[str, Any]:
    """The archive goes by its last two folders, since a whole path often holds its owner's name."""
    given = snapshot.filters.model_dump(exclude_defaults=True, exclude={"out"})
    return {
        "archive": "/".join(snapshot.archive.root.parts[1:][-2:]),
        "as_of": snapshot.as_of,
        "mined": sum(isinstance(run, MinedReview) for run in snapshot.runs.values()),
        "filters": " ".join(chain.from_iterable(starmap(_as_flags, given.items()))),
    }


def _as_flags(name: str, value: object) -> list[str]:
    flag = f"--{name.replace('_', '-')}"
    return [flag if each is True else f"{flag} {each}" for each in (value if isinstance(value, list) else [value])]


def _outcome_figures(selection: Selection, progress: Progress) -> dict[str, Any]:
    findings: list[tuple[str | None, ...]] = []
    runs = pl.DataFrame(list(_run_rows(selection, findings, progress)), schema=RUN_COLUMNS, orient="row")
    return _figures(runs, pl.DataFrame(findings, schema=FINDING_COLUMNS, orient="row"))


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
            "Reviews by the time of their outcome": figures.outcomes_by(
                runs.with_columns(period), "day", in_order=True
            ),
            "Reviews by repository": figures.outcomes_by(runs, "repository"),
            "Reviews by stack": figures.outcomes_by(runs, "stack"),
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
    pages = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(loader=pages, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {
        "redact": lambda text: redact_code(text).text,
        "cell": wording.cell,
        "percent": "{:.0%}".format,
        "number": "{:,}".format,
    }
    return environment.get_template("page.html")
