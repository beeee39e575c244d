"""The options of a build. Each serves the command line, the Launchpad and the settings file."""

from datetime import datetime
from pathlib import PurePath
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from daydream_assets.annotation.values import EVIDENCE
from daydream_assets.corpus.export.rows import ROWS
from daydream_assets.labeling import PersonsOutcome
from daydream_assets.mining.options import ClosedSince
from daydream_assets.options import Options, among
from daydream_assets.slugs import checked_slug
from daydream_assets.times import parse_time

FORMATS = tuple(ROWS)
GROUPINGS = ("severity", "repository", "month")
STRATA = ("stack",)
SPLITS = ("train", "validation", "test")
SPLIT_RULES = ("pull_request", "repository", "time")
SCHEMA_FILE, LINEAGE_FILE = "schema.json", "lineage.json"


class Scope(Options):
    repo: list[str] = Field([], description="Keep this repository, OWNER/REPO, in any letter case. Repeatable.")
    as_of: str | None = Field(
        None, description="Use only what was known at this ISO 8601 time: UTC if it has no offset, 00:00 if a date."
    )

    @field_validator("repo", "allow_copyleft", check_fields=False)
    @classmethod
    def _repository_names(cls, names: list[str]) -> list[str]:
        return [checked_slug(name) for name in names]

    @field_validator("as_of", "validation_from", "test_from", mode="before", check_fields=False)
    @classmethod
    def _time_in_utc(cls, value: Any) -> str | None:
        try:
            return None if value is None else parse_time(str(value).strip().upper()).isoformat()
        except (ValueError, OverflowError):
            raise ValueError(f"{value!r} is not an ISO 8601 time such as 2026-08-01 or 2026-08-01T09:30:00Z") from None

    def pinned_time(self) -> datetime | None:
        return parse_time(self.as_of) if self.as_of else None


class Filters(Scope):
    label: list[str] = Field(
        [], description="Keep this outcome: accepted (a build's default), contested, rejected or unknown. Repeatable."
    )
    include_all_labels: bool = Field(False, description="Keep runs whatever their outcome, or with none.")
    min_reward: float | None = Field(
        None, ge=0, le=1, description="Also keep a run of any outcome whose intrinsic reward is at least this."
    )
    min_grounding: float | None = Field(None, ge=0, le=1, description="Keep runs with at least this grounding rate.")
    status: str = Field("complete", description="Keep runs with this status: complete, or partial if cut short.")
    pipeline_status: list[str] = Field(
        [],
        description="Keep runs with this pipeline status. Repeatable. "
        "Default: succeeded, unknown for old runs, and partial when the user only declined the fixes.",
    )
    skill: str | None = Field(None, description="Keep runs made with this skill.")
    allow_copyleft: list[str] = Field([], description="Let in this copyleft repository, OWNER/REPO. Repeatable.")
    any_labeler: bool = Field(False, description="Also trust the outcomes that Daydream's own harvest wrote.")

    @field_validator("label")
    @classmethod
    def _known_labels(cls, labels: list[str]) -> list[str]:
        return among(labels, list(PersonsOutcome))

    @model_validator(mode="after")
    def _one_way_to_choose_labels(self) -> Self:
        if self.label and self.include_all_labels:
            raise ValueError("--label and --include-all-labels conflict; give one of them")
        return self

    def labels(self) -> list[str]:
        """None at all stands for every run that has a pull request outcome."""
        return self.label or ["accepted"]

    def reviewers(self) -> list[str]:
        """None at all stands for every reviewer."""
        return []

    def pipeline_statuses(self) -> list[str]:
        """A run that did not complete did not succeed either, so another --status lifts the default."""
        return self.pipeline_status or (["succeeded", "unknown"] if self.status == "complete" else [])


class BuildOptions(Filters):
    out: str = Field("data/daydream.jsonl", description="The JSONL file. schema.json and lineage.json go beside it.")
    stratify_by: str | None = Field(
        None, description="Give `stack` to keep one language or framework from filling the corpus."
    )
    max_stack_share: float = Field(
        0.6,
        gt=0,
        le=1,
        description="When stratifying, a stack keeps at most this share of the runs that passed the filters.",
    )
    dry_run: bool = Field(False, description="Count the records and write no file.")
    emit_schema_only: bool = Field(False, description="Write only schema.json, without reading the archive.")
    from_lineage: str | None = Field(
        None, description="Make the same bytes as the build that this lineage file describes, or fail and say why not."
    )

    @model_validator(mode="after")
    def _lineage_gives_the_options(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys() - {"from_lineage", "out"}
        if self.from_lineage and given:
            raise ValueError(f"--from-lineage takes every option but --out from its file; leave out {min(given)}")
        return self

    @field_validator("stratify_by")
    @classmethod
    def _known_stratum(cls, stratum: str | None) -> str | None:
        return stratum if stratum is None else among([stratum], STRATA)[0]

    @field_validator("out")
    @classmethod
    def _a_name_of_its_own(cls, out: str) -> str:
        name = PurePath(out).name.lower()
        if name in ("", "..", SCHEMA_FILE) or name.endswith(LINEAGE_FILE) or out.endswith("/"):
            raise ValueError(f"{out!r} cannot be the corpus file; name one such as data/daydream.jsonl")
        return out


class ExportOptions(Filters):
    out: str = Field("data/export", description="The folder of the datasets and their card.")
    format: list[str] = Field([], description=f"Write this format: {', '.join(FORMATS)}. Repeatable. Default: all.")
    reviewer: list[str] = Field(
        [], description="Keep this reviewer's findings, such as daydream, coderabbit or person. Repeatable."
    )
    evidence: list[str] = Field(
        [], description="Keep findings decided by this kind of evidence, such as reply or fix_landed. Repeatable."
    )
    clean_share: float = Field(
        0.2, ge=0, le=1, description="The share of a split's sft rows that may be changes with no finding."
    )
    max_tokens: int = Field(16_000, ge=256, description="Split a change so that a prompt and its answer fit in this.")
    tokenizer: str | None = Field(
        None, description="Count tokens as this model does: its name on the Hugging Face Hub, or its folder."
    )
    max_chars: int | None = Field(
        None, gt=0, description="Drop and count rows with more text than this. Default: 1,000,000, for agent only."
    )
    split_by: str = Field("pull_request", description="What decides a run's split: pull_request, repository or time.")
    validation_from: str | None = Field(
        None, description="When splitting by time, pull requests decided from this time on go to validation."
    )
    test_from: str | None = Field(
        None, description="When splitting by time, pull requests decided from this time on go to test."
    )

    @field_validator("format")
    @classmethod
    def _known_formats(cls, formats: list[str]) -> list[str]:
        return among(formats, FORMATS)

    @field_validator("evidence")
    @classmethod
    def _known_evidence(cls, kinds: list[str]) -> list[str]:
        return among([kind.replace("-", "_") for kind in kinds], list(EVIDENCE))

    @field_validator("split_by")
    @classmethod
    def _known_split(cls, split_by: str) -> str:
        return among([split_by.replace("-", "_")], SPLIT_RULES)[0]

    @model_validator(mode="after")
    def _cut_offs_go_with_time(self) -> Self:
        if (self.split_by == "time") != bool(self.validation_from or self.test_from):
            raise ValueError("--split-by time goes with --validation-from, --test-from or both")
        if self.validation_from and self.test_from and self.validation_from >= self.test_from:
            raise ValueError("--validation-from must be before --test-from")
        return self

    def labels(self) -> list[str]:
        return self.label

    def reviewers(self) -> list[str]:
        return [name.strip().lower() for name in self.reviewer]

    def formats(self) -> list[str]:
        return [name for name in FORMATS if name in self.format or not self.format]

    def most_characters(self, name: str) -> int | None:
        return self.max_chars or (1_000_000 if name == "agent" else None)


class ReportOptions(Filters):
    out: str = Field("data/report.html", description="The HTML file.")


class ScorecardOptions(ClosedSince, Scope):
    by: str | None = Field(None, description="Break the rows down by severity, repository or month.")

    @field_validator("by")
    @classmethod
    def _known_grouping(cls, by: str | None) -> str | None:
        return by if by is None else among(["repository" if by == "repo" else by], GROUPINGS)[0]
