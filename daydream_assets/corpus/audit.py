"""Checks on a written corpus. Each reads the file itself, and returns the records at fault with the reason."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from daydream_assets.archive import Archive
from daydream_assets.corpus.lineage import Lineage
from daydream_assets.corpus.options import Filters
from daydream_assets.corpus.selection.snapshot import Snapshot
from daydream_assets.errors import DaydreamError
from daydream_assets.labeling.standing import standings
from daydream_assets.slugs import slug_key
from daydream_assets.times import parse_time


def schema_faults(corpus: Path, schema: Path) -> dict[str, str]:
    from jsonschema import Draft202012Validator

    validator, faults, valid_spans = Draft202012Validator(json.loads(schema.read_bytes())), {}, set[str]()
    for number, record in enumerate(records(corpus), 1):
        # Spans are most of the work and repeat from record to record, so each is validated once.
        spans = record.get("spans") if isinstance(record, dict) else None
        unseen = (
            {key: span for span in spans if (key := repr(span)) not in valid_spans} if isinstance(spans, list) else None
        )
        if error := next(
            validator.iter_errors(record if unseen is None else record | {"spans": [*unseen.values()]}), None
        ):
            # The message would quote the record, which does not belong in a log.
            faults[f"line {number}"] = f"{next(iter(error.path), 'the record')} fails `{error.validator}`"
        else:
            valid_spans.update(unseen or ())
    return faults


def exclusion_faults(corpus: Path, archive: Archive, filters: Filters) -> dict[str, str]:
    snapshot, faults = Snapshot(archive, filters), {}
    for record in records(corpus):
        run = snapshot.runs.get(record["session_id"])
        clearance = snapshot.barred.clearance(
            [slug_key(record["repo_slug"] or ""), *(run.repository_names if run else ())]
        )
        if clearance.excluded or clearance.copyleft:
            faults[record["session_id"]] = (
                f"{record['repo_slug']} is {'excluded' if clearance.excluded else 'copyleft'}"
            )
    return faults


def time_faults(corpus: Path, archive: Archive, lineage: Lineage) -> dict[str, str]:
    as_of, any_labeler = lineage.as_of, lineage.filters().any_labeler
    then, faults = standings(archive.observations(), parse_time(as_of), any_labeler=any_labeler), {}
    for record in records(corpus):
        standing = then[record["session_id"]]
        shows_outcome = "rubric" in record or "posterior_cost" in record.get("reward", ())
        if record["outcome_label"] not in (None, standing.label) or (shows_outcome and not standing.outcome):
            faults[record["session_id"]] = f"its outcome was not known at {as_of}"
    return faults


def records(corpus: Path) -> Iterator[Any]:
    with corpus.open("rb") as lines:
        try:
            yield from map(json.loads, lines)
        except ValueError as error:
            raise DaydreamError(f"{corpus} has a line that is not JSON: {error}") from None
