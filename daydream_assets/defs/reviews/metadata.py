"""What a person sees on each materialization."""

from collections.abc import Collection, Mapping
from typing import Any, Literal

import dagster as dg

from daydream_assets.annotation.stage import Annotated
from daydream_assets.annotation.values import Annotation
from daydream_assets.archive import Archive, MinedReview, Run
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.corpus.build import Built
from daydream_assets.corpus.records.cache import RecordSummary, open_record_cache
from daydream_assets.corpus.scorecard import wording
from daydream_assets.corpus.scorecard.stage import Scorecard
from daydream_assets.corpus.selection.explanation import places
from daydream_assets.corpus.selection.rules import RULES
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.defs.reviews.markdown import annotation_markdown
from daydream_assets.defs.settings import load_settings
from daydream_assets.errors import DamagedRun, DaydreamError
from daydream_assets.harvest.rounds import Harvested
from daydream_assets.harvest.store import EvidenceSummary
from daydream_assets.labeling.standing import Standing, standings
from daydream_assets.mining.result import Mined

Metadata = dict[str, Any]
BySession = dict[str, Metadata]
Counted = Literal["runs", "sessions"]
SHOWN_AT_ZERO = ("considered", "annotated", "errors", "total_runs_in_index", "after_filters", "emitted")
NO_RECORD = "None: a mined session has no trajectory. Its findings go into exports, and not into the corpus."
PLAIN_NAMES = {  # a build counts runs, and the other stages count sessions
    "total_runs_in_index": "{} in the archive",
    "after_filters": "{} that pass the filters",
    "emitted": "{} written",
    "only_other_labeler": "runs labelled only by Daydream's own harvest",
    "repository_not_looked_up": "{} whose licence is not known",
    "redactions": "secrets removed",
    "considered": "{} considered",
    "annotated": "{} with a new outcome or reward",
    "skipped": "{} unchanged",
    "errors": "{} with an error",
    "not_visible": "{} that GitHub does not show",
    "others_updated": "other {} that changed with them",
}


def of_mined(result: Mined) -> Metadata:
    return {
        "repositories": len(result.repositories),
        "closed pull requests": result.pull_requests,
        "pull requests read": result.read,
        "sessions read": result.sessions,
        "errors": len(result.errors),
        **({"older pull requests": "To go further back, raise `limit` or give `since`."} if result.more else {}),
    }


def of_scorecard(card: Scorecard) -> Metadata:
    if not (rows := card.rows()):
        return {"scorecard": wording.NO_FINDINGS}
    headings, cells = wording.table(rows)
    return {
        "scorecard": dg.MetadataValue.table([dg.TableRecord(dict(zip(headings, row, strict=True))) for row in cells]),
        "reading the scorecard": " ".join([*wording.alike(rows), *wording.notes(rows)]),
    }


def of_harvest(harvested: Harvested) -> BySession:
    return {key: _summary(summary) for key, summary in harvested.summaries.items()} | _errors(harvested.errors)


def of_annotation(annotated: Annotated, errors: Mapping[str, str], sessions: Collection[str]) -> BySession:
    outcomes: BySession = {
        key: {"outcome": each.label or "no label", "why": each.rubric.reason, **_findings_and_reward(each)}
        for key in sessions
        if (each := annotated.annotations.get(key))
    }
    return outcomes | _errors(errors)


def of_label(archive: Archive, sessions: Collection[str]) -> BySession:
    found, in_corpus = standings(archive.observations(sessions)), _in_corpus(archive, sessions)
    return {key: _standing(found[key], in_corpus.get(key)) for key in sessions}


def _standing(standing: Standing, in_corpus: str | None) -> Metadata:
    shown = {"outcome": standing.label or "no label", "decided_by": standing.decided_by, "in the corpus": in_corpus}
    annotation = _annotation(standing)
    return shown | (_findings_and_reward(annotation) if annotation else {})


def _annotation(standing: Standing) -> Annotation | None:
    return Annotation.from_row(standing.automatic) if standing.automatic else None


def _findings_and_reward(annotation: Annotation) -> Metadata:
    findings, reward = map(dg.MetadataValue.md, annotation_markdown(annotation))
    return {
        "findings": findings,
        "reward": annotation.reward and annotation.reward.composite,
        "reward in detail": reward,
    }


def _in_corpus(archive: Archive, sessions: Collection[str]) -> dict[str, str]:
    """Of the corpus that the settings describe."""
    options = load_settings().build
    try:
        found = places(Snapshot(archive, options, sessions), sessions) if sessions else {}
    except DaydreamError as error:  # it will stop a build, but need not stop a label
        return dict.fromkeys(sessions, f"Not known: {error}")
    yes = "Yes, unless its stack is full" if options.stratify_by else "Yes"
    return {key: f"{'No' if place.dropped_by else yes}: {place.why}." for key, place in found.items()}


@again_if_cache_cleared
def of_training_record(archive: Archive, sessions: Collection[str]) -> BySession:
    listing = archive.listing(sessions)
    mined = {key: {"record": NO_RECORD} for key, run in listing.runs.items() if isinstance(run, MinedReview)}
    with open_record_cache(archive) as record_cache:
        found = record_cache.prepare([run for key, run in listing.runs.items() if key not in mined])
        return {key: _record(each) for key, each in found} | mined | _errors(listing.damaged)


def _record(made: RecordSummary | DamagedRun) -> Metadata:
    if isinstance(made, DamagedRun):
        return {"error": str(made)}
    return {"stack": made.stack, "spans": made.spans, "bytes": made.size}


def of_build(archive: Archive, built: Built, counted: Counted) -> Metadata:
    counts = built.counts
    tables: dict[str, list[dict[str, Any]]] = {
        "dropped": [{counted: number, "why": RULES[rule]} for rule, number in counts.dropped.items()],
        "preview": _preview(archive, built.preview),
        "rows": [
            {"format": name, "split": s, "rows": n} for name, splits in counts.rows.items() for s, n in splits.items()
        ],
        "licences": [{"licence": name, "rows": rows} for name, rows in counts.licences.items()],
        "too_long": [{"format": name, "rows": rows} for name, rows in counts.too_long.items()],
        "repeats": [{"format": name, "rows": rows} for name, rows in counts.repeats.items()],
        "warnings": [{"warning": text} for text in counts.warnings],
    }
    return {
        **of_counts(counts.model_dump(exclude={*tables, "after_stratify"}), counted),
        **{
            name: dg.MetadataValue.table([dg.TableRecord(row) for row in rows]) for name, rows in tables.items() if rows
        },
        **({"damaged": dg.MetadataValue.json(built.damaged)} if built.damaged else {}),
        **({"lineage": dg.MetadataValue.json(built.lineage.model_dump())} if built.lineage else {}),
    }


def of_counts(counts: Mapping[str, int], counted: Counted) -> Metadata:
    shown = (name for name, count in counts.items() if count or name in SHOWN_AT_ZERO)
    return {PLAIN_NAMES.get(name, name.replace("_", " ")).format(counted): counts[name] for name in shown}


def _preview(archive: Archive, labels: Mapping[str, str | None]) -> list[Metadata]:
    runs, found = archive.listing(labels).runs, standings(archive.observations(labels))
    return [_preview_row(runs[key], label, _annotation(found[key])) for key, label in labels.items()]


def _preview_row(run: Run, label: str | None, annotation: Annotation | None) -> Metadata:
    findings = annotation.rubric.findings if annotation else []
    return {
        "run": run.session_id[:8],
        "reviewed": "{}#{}".format(*run.pull) if run.pull else run.repo_slug or "",
        "outcome": label or "no label",
        "findings": len(findings),
        "first finding": findings[0].title if findings else "",
    }


def _summary(summary: EvidenceSummary) -> Metadata:
    if summary.url:
        return {"pull_request": dg.MetadataValue.url(summary.url), "state": summary.state, "threads": summary.threads}
    return {"state": f"not visible in {summary.hidden}" if summary.hidden else "no pull request"}


def _errors(errors: Mapping[str, str]) -> BySession:
    return {key: {"error": cause} for key, cause in errors.items()}
