"""Holds a build or an export against its lineage and schemas."""

import json
from collections.abc import Iterator
from pathlib import Path

from daydream_assets.corpus.audit import records, schema_faults
from daydream_assets.corpus.lineage import CHECKSUM, Lineage, checksum, read_lineage, set_hash
from daydream_assets.corpus.options import LINEAGE_FILE, SCHEMA_FILE
from daydream_assets.corpus.output import changed_files
from daydream_assets.errors import DaydreamError, by_cause


def verify(folder: Path) -> tuple[int, list[str]]:
    """How many files were checked, and the faults. Every corpus in the folder that has a lineage is checked."""
    paths = sorted(folder.glob(f"*{LINEAGE_FILE}"))
    if not paths:
        raise DaydreamError(f"There is no {LINEAGE_FILE} in {folder}, so there is nothing to check it against.")
    lineages, faults = dict[str, Lineage](), []
    for path in paths:
        lineage, document = read_lineage(path), json.loads(path.read_bytes())
        lineages[checksum(document)] = lineage  # its copy is checked once
        if document.get(CHECKSUM) != checksum(document):
            faults.append(f"{path.name} has been edited")
    faults += [fault for lineage in lineages.values() for fault in _faults(folder, lineage)]
    return len({file.name for lineage in lineages.values() for file in lineage.files}), list(dict.fromkeys(faults))


def _faults(folder: Path, lineage: Lineage) -> Iterator[str]:
    changed = changed_files(folder, lineage)
    yield from (f"{name} {'has changed' if (folder / name).exists() else 'is missing'}" for name in changed)
    listed = {folder / each.name for each in lineage.files}
    present = (path for name in lineage.counts.rows for path in sorted((folder / name).glob("*")))
    yield from (f"{path.relative_to(folder)} is not in the lineage" for path in present if path not in listed)
    if not changed:
        yield from _content_faults(folder, lineage)


def _content_faults(folder: Path, lineage: Lineage) -> Iterator[str]:
    counts, sessions = lineage.counts, set[str]()
    rows = {f"{name}/{split}.jsonl": count for name, splits in counts.rows.items() for split, count in splits.items()}
    for name, count in (rows or {lineage.files[0].name: counts.emitted}).items():
        path = folder / name
        if faults := schema_faults(path, path.with_name(SCHEMA_FILE)):
            yield from (f"{name}: {line}" for line in by_cause(faults))
            return
        found = [record.get("session_ids", [record["session_id"]]) for record in records(path)]
        sessions.update(*found)
        if len(found) != count:
            yield f"{name} has {len(found)} rows, and its lineage says {count}"
    if set_hash(sessions) != lineage.trajectory_set_hash:
        yield "the sessions in the files do not give the lineage's trajectory_set_hash"
