"""What a person sees on each materialization."""

from collections.abc import Collection, Mapping
from typing import Any

import dagster as dg

from daydream_assets.annotation.stage import Annotated
from daydream_assets.archive import Archive
from daydream_assets.cache import again_if_cache_cleared
from daydream_assets.corpus.build import Built
from daydream_assets.corpus.records.bodies import open_bodies
from daydream_assets.corpus.selection.rules import RULES
from daydream_assets.harvest.stage import Harvested
from daydream_assets.harvest.store import Look
from daydream_assets.labeling.standing import standings

Metadata = dict[str, Any]
BySession = dict[str, Metadata]
SHOWN_AT_ZERO = ("considered", "annotated", "errors", "total_runs_in_index", "after_filters", "emitted")


def of_harvest(harvested: Harvested) -> BySession:
    return {key: _look(look) for key, look in harvested.looks.items()} | _errors(harvested.errors)


def of_annotation(annotated: Annotated, errors: Mapping[str, str]) -> BySession:
    outcomes: BySession = {
        key: {"outcome": each.label or "no label", "why": each.rubric.reason, "reward": each.reward.composite}
        for key, each in annotated.annotations.items()
    }
    return outcomes | _errors(errors)


def of_label(archive: Archive, sessions: Collection[str]) -> BySession:
    found = standings(archive.observations(sessions))
    return {key: {"outcome": found[key].label or "no label", "decided_by": found[key].decided_by} for key in sessions}


@again_if_cache_cleared
def of_training_record(archive: Archive, sessions: Collection[str]) -> BySession:
    listing = archive.listing(sessions)
    with open_bodies(archive) as bodies:
        outlines, errors = bodies.prepare(listing.runs.values())
    made: BySession = {key: {"stack": o.stack, "spans": o.spans, "bytes": o.size} for key, o in outlines.items()}
    return made | _errors(listing.damaged | errors)


def of_build(built: Built) -> Metadata:
    counts = built.counts
    tables: dict[str, list[dict[str, Any]]] = {
        "dropped": [{"runs": runs, "rule": rule, "meaning": RULES[rule]} for rule, runs in counts.dropped.items()],
        "preview": [{"session_id": key, "label": label} for key, label in built.preview.items()],
        "rows": [
            {"format": name, "split": s, "rows": n} for name, splits in counts.rows.items() for s, n in splits.items()
        ],
        "licences": [{"licence": name, "rows": rows} for name, rows in counts.licences.items()],
        "too_long": [{"format": name, "rows": rows} for name, rows in counts.too_long.items()],
    }
    return {
        **of_counts(counts.model_dump(exclude=set(tables))),
        **{
            name: dg.MetadataValue.table([dg.TableRecord(row) for row in rows]) for name, rows in tables.items() if rows
        },
        **({"damaged": dg.MetadataValue.json(built.damaged)} if built.damaged else {}),
        **({"lineage": dg.MetadataValue.json(built.lineage.model_dump())} if built.lineage else {}),
    }


def of_counts(counts: Mapping[str, int]) -> Metadata:
    return {name: count for name, count in counts.items() if count or name in SHOWN_AT_ZERO}


def _look(look: Look) -> Metadata:
    if look.url:
        return {"pull_request": dg.MetadataValue.url(look.url), "state": look.state, "threads": look.threads}
    return {"state": f"not visible in {look.hidden}" if look.hidden else "no pull request"}


def _errors(errors: Mapping[str, str]) -> BySession:
    return {key: {"error": cause} for key, cause in errors.items()}
