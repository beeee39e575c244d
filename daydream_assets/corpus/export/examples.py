"""One run's rows, in each format."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import msgspec

from daydream_assets.annotation.values import Annotation, FindingOutcome
from daydream_assets.archive import MinedReview, Run, RunFolder
from daydream_assets.archive.findings import place
from daydream_assets.archive.folder import DIFF, Unparsable
from daydream_assets.archive.formats import Trajectory
from daydream_assets.archive.patches import Hunk
from daydream_assets.cache import digest
from daydream_assets.corpus.export import chat, rows
from daydream_assets.corpus.export.answers import write_answer
from daydream_assets.corpus.export.rows import Message, Remark, Row
from daydream_assets.corpus.selection.rules import reviewer_of
from daydream_assets.errors import DamagedRun
from daydream_assets.labeling.standing import Standing
from daydream_assets.privacy import Logins, Scrubber
from daydream_assets.reviewers import without_rating

INSTRUCTION = "Review this change. For each problem that you find, give its file and line, a title and an explanation."
Kind = Literal["positive", "negative"]
VETOED: dict[str | None, tuple[Kind, ...]] = {
    "rejected": ("positive",),
    "accepted": ("negative",),
    "unknown": ("positive", "negative"),
}


class Example(NamedTuple):
    finding: FindingOutcome
    remark: Remark
    kind: Kind | None


class RunRows:
    """A method for each format. Text is cleaned once, when a format first needs it."""

    def __init__(
        self,
        run: Run,
        folder: RunFolder,
        standing: Standing,
        origin: dict[str, Any],
        logins: Logins,
        evidence: Sequence[str],
    ) -> None:
        self._evidence = evidence
        self._run, self._folder, self._standing, self._origin = run, folder, standing, origin
        self._annotation = Annotation.from_row(standing.outcome) if standing.outcome else None
        self._person = standing.person.label if standing.person else None
        self.scrubber = Scrubber(logins)
        self.unreadable: list[str] = []

    def findings(self) -> Iterator[Row]:
        valid_at = self._annotation.valid_at if self._annotation else None
        hunks = self.scrubber.json([self._hunk_at(each.finding) for each in self._examples])
        for example, hunk in zip(self._examples, hunks, strict=True):
            finding = example.finding
            yield rows.FindingRow(
                **self._shared([example]),
                **msgspec.structs.asdict(example.remark),
                diff_hunk=hunk,
                severity=finding.severity,
                verdict=finding.verdict,
                outcome=finding.outcome,
                evidence=finding.evidence,
                evidence_url=finding.url,
                example=example.kind,
                persons_label=self._person,
                # Without the fraction, loaders take the text for a time and rewrite it.
                valid_at=f"{valid_at:%Y-%m-%dT%H:%M:%S.%fZ}" if valid_at else None,
                reviewer=reviewer_of(self._run),
                url=finding.comment_url,
                reviewed_commit=self._annotation.rubric.reviewed_commit if self._annotation else None,
                suggestion=self.scrubber.text(finding.suggestion) if isinstance(finding.suggestion, str) else None,
                first_line=finding.first_line or finding.line,
                on_removed_lines=bool(finding.on_removed_lines),
            )

    def sft(self) -> Iterator[Row]:
        if (good := self._of_kind("positive")) and self._prompt:
            yield rows.SftRow(**self._shared(good), id=self._id, prompt=self._prompt, completion=_answer(good))

    def kto(self) -> Iterator[Row]:
        for each in self._examples:
            if each.kind and self._prompt:
                label = each.kind == "positive"
                yield rows.KtoRow(**self._shared([each]), prompt=self._prompt, completion=_answer([each]), label=label)

    def dpo(self) -> Iterator[Row]:
        for good, bad in zip(self._of_kind("positive"), self._of_kind("negative"), strict=False):
            if self._prompt:
                shared = self._shared([good, bad])
                yield rows.DpoRow(**shared, prompt=self._prompt, chosen=_answer([good]), rejected=_answer([bad]))

    def prompt(self) -> Iterator[Row]:
        good, bad = self._of_kind("positive"), self._of_kind("negative")
        if self._prompt:
            yield rows.PromptRow(
                **self._shared(good + bad),
                id=self._id,
                prompt=self._prompt,
                accepted_findings=[each.remark for each in good],
                rejected_findings=[each.remark for each in bad],
            )

    def agent(self) -> Iterator[Row]:
        if (
            isinstance(self._run, MinedReview)
            or not self._standing.label == self._standing.pull_request_label == "accepted"
        ):
            return
        shared = self._shared(self._examples)
        for name, trajectory in self._trajectories():
            if messages := chat.messages(trajectory):
                messages, tools = self.scrubber.json([messages, (trajectory.agent or {}).get("tool_definitions") or []])
                yield rows.AgentRow(**shared, trajectory=name, messages=messages, tools=tools)

    def _trajectories(self) -> Iterator[tuple[str, Trajectory]]:
        for file in self._folder.trajectory_names():
            try:
                yield from chat.with_embedded(file, self._folder.trajectory(Trajectory, file))
            except DamagedRun as error:
                self.unreadable.append(str(error))

    def _shared(self, examples: Sequence[Example]) -> dict[str, Any]:
        return self._origin | {"model_labelled": any(each.finding.model_labelled for each in examples)}

    def _of_kind(self, kind: Kind) -> list[Example]:
        return [each for each in self._examples if each.kind == kind]

    @cached_property
    def _id(self) -> str:
        return digest(self._run.session_id)[:16]

    @cached_property
    def _prompt(self) -> list[Message]:
        diff = self._folder.text(DIFF) if self._folder.has(DIFF) else ""
        return [Message("user", f"{INSTRUCTION}\n\n{self.scrubber.text(diff)}")] if diff.strip() else []

    @cached_property
    def _examples(self) -> list[Example]:
        archived = self._folder.findings()
        by_place = {each.place: each.body for each in archived}
        by_fingerprint: dict[str | None, str] = {each.fingerprint: each.body for each in archived if each.fingerprint}

        def remark(finding: FindingOutcome) -> list[Any]:
            stored = by_fingerprint.get(finding.fingerprint) or by_place.get(place(finding.path, finding.title), "")
            return [
                finding.path,
                finding.line,
                finding.title,
                without_rating(finding.body if isinstance(finding.body, str) else stored),
            ]

        findings = self._annotation.rubric.findings if self._annotation else []
        findings = [each for each in findings if not self._evidence or each.evidence in self._evidence]
        remarks, vetoed = self.scrubber.json(list(map(remark, findings))), VETOED.get(self._person, ())
        return [
            Example(finding, Remark(*clean), None if (kind := _kind(finding)) in vetoed else kind)
            for finding, clean in zip(findings, remarks, strict=True)
        ]

    @cached_property
    def _hunks(self) -> list[Hunk]:
        try:
            return self._folder.hunks(DIFF)
        except Unparsable:
            return []

    def _hunk_at(self, finding: FindingOutcome) -> str | None:
        def lines(hunk: Hunk) -> range:
            return range(hunk.start + 1, hunk.start + 1 + len(hunk.before)) if finding.on_removed_lines else hunk.shown

        return next((h.text for h in self._hunks if h.new_path == finding.path and finding.line in lines(h)), None)


def _kind(finding: FindingOutcome) -> Kind | None:
    """A pull request is closed for many reasons, and few of them say that a finding was wrong."""
    if finding.outcome == "rejected" and finding.evidence != "closed_unmerged":
        return "negative"
    return "positive" if finding.outcome == "accepted" else None


def _answer(examples: Sequence[Example]) -> list[Message]:
    return [Message("assistant", write_answer([each.remark for each in examples]))]
