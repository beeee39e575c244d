"""The accepted reviews of a corpus JSONL, paired across repositories to find mistakes that recur."""

import json
from pathlib import Path

from pydantic import BaseModel, Field

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc, Skipped
from daydreamd.core.ingest.exclusions import Exclusions


class Record(BaseModel):
    schema_version: str = Field(pattern="^1$")
    session_id: str
    repo_slug: str | None = None
    review_output: str | None = None
    outcome_label: str | None = None


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    if not path.is_file():
        raise DaydreamError(f"{path} is not a file. The reviews adapter reads a corpus JSONL.")
    corpus, exclusions = Corpus(across_groups=True), Exclusions.of(path, excludes)
    for record in _records(path, corpus.skipped).values():
        repository, text = record.repo_slug or "unknown", (record.review_output or "").strip()
        name = f"{repository}/{record.session_id}"
        rule = exclusions.rule(name) or (None if record.outcome_label == "accepted" else "was not accepted")
        corpus.admit(Doc(record.session_id, name, text, digest(text), name, repository.lower()), rule)
    return corpus


def _records(path: Path, skipped: list[Skipped]) -> dict[str, Record]:
    records = {}
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    record = Record.model_validate(json.loads(line))
                    records[record.session_id] = record
            except (ValueError, RecursionError):
                skipped.append(Skipped(f"line {number}", "is not a version 1 record"))
    return records
