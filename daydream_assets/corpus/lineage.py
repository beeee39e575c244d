"""What a build made, and from what. The command line and Dagster write lineage.json from this one model."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from daydream_assets.corpus.options import Filters
from daydream_assets.errors import DaydreamError
from daydreamd.common.config_files import problems

CHECKSUM = "lineage_sha256"


class Counts(BaseModel):
    model_config = ConfigDict(defer_build=True)

    total_runs_in_index: int
    after_filters: int
    after_stratify: int
    emitted: int = Field(description="Runs written; 0 in a dry run.")
    dropped: dict[str, int] = Field(description="Runs by the first rule that dropped them.")
    only_other_labeler: int = Field(description="Runs whose only automatic outcome is another tool's, and was ignored.")
    repository_not_looked_up: int = Field(description="Records whose licence and fork parent are not known.")
    redactions: int = Field(description="Secrets taken out of the text.")
    licences: dict[str, int] = Field({}, description="A build's records or an export's rows, by licence.")
    private: int = Field(0, description="How many of them come from private repositories.")
    rows: dict[str, dict[str, int]] = Field({}, description="An export's rows, by format and split.")
    too_long: dict[str, int] = Field({}, description="An export's rows that were dropped for their length, by format.")
    repeats: dict[str, int] = Field({}, description="Those that were dropped for repeating another's diff, by format.")
    clean: int = Field(0, description="An export's prompts whose right answer is that there is no finding.")
    not_in_a_prompt: int = Field(0, description="Accepted or rejected findings about code that no prompt shows.")
    warnings: list[str] = Field([], description="What to know before training on it.")


class FileHash(BaseModel):
    name: str
    sha256: str


class Lineage(BaseModel):
    """Where a corpus came from."""

    model_config = ConfigDict(defer_build=True)

    trajectory_set_hash: str = Field(description="SHA-256 of the sorted session ids, joined by newlines.")
    labeler_version: str | list[str] | None
    reward_version: str | list[str] | None
    as_of: str
    created_at: str
    options: dict[str, Any]
    counts: Counts
    files: list[FileHash] = Field(min_length=1, description="For a build, the corpus comes first.")

    def document(self) -> dict[str, Any]:
        return (content := self.model_dump()) | {CHECKSUM: checksum(content)}

    def filters(self) -> Filters:
        return Filters.model_validate({name: self.options[name] for name in self.options.keys() & Filters.model_fields})


def checksum(document: dict[str, Any]) -> str:
    """It shows an edit to the lineage itself, though not one made with the will to hide it."""
    content = {key: value for key, value in document.items() if key != CHECKSUM}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def read_lineage(path: Path) -> Lineage:
    try:
        return Lineage.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise DaydreamError(f"{path} is not one of our lineage files: {problems(error)}") from None


def set_hash(sessions: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(sessions)).encode()).hexdigest()


def one_or_many(versions: Iterable[str | None]) -> str | list[str] | None:
    distinct = sorted({version for version in versions if version})
    return distinct if len(distinct) > 1 else next(iter(distinct), None)
